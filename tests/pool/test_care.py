"""A pool that looks after itself: switches, renames, repairs and new keys."""

import pytest

from homeassistant.components.repairs import repairs_flow_manager
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er, issue_registry as ir
from homeassistant.setup import async_setup_component
from tests.common import BROKEN, LOCKED, UNABLE, ask, ask_often, pool_of, restart
from tools.providers import OLLAMA
from tools.standins import Reply
from tools.stubs import Tasker


async def repairs(hass):
    await hass.async_block_till_done()
    return [issue for issue in ir.async_get(hass).issues.values() if issue.domain == "ai_pool"]


async def causes(hass):
    return [issue.translation_key for issue in await repairs(hass)]


async def start_fix(hass):
    assert await async_setup_component(hass, "repairs", {})
    (issue,) = await repairs(hass)
    flows = repairs_flow_manager(hass)
    form = await flows.async_init("ai_pool", data={"issue_id": issue.issue_id})
    assert form["description_placeholders"]["pool"] == "Pool"
    return lambda: flows.async_configure(form["flow_id"], {})


async def test_a_member_is_out_only_while_its_switch_is_off_even_if_that_is_renamed(hass):
    registry = er.async_get(hass)
    switch = registry.async_get_or_create("switch", "test", "box").entity_id
    pool = await pool_of(hass, Tasker("a"), Tasker("b"), limits=[{"only_when": switch}])
    registry.async_update_entity(switch, new_entity_id="switch.attic")
    for state, status, answer in (("off", "unavailable", "b"), ("unavailable", "healthy", "a")):
        hass.states.async_set("switch.attic", state)
        await hass.async_block_till_done()
        assert (pool.statuses()[0], await ask(pool)) == (status, answer)


@pytest.mark.parametrize("loaded", [True, False])
async def test_a_renamed_member_keeps_everything(hass, loaded):
    await ask(pool := await pool_of(hass, Tasker("a"), Tasker("b"), limits=[{"daily_limit": 20}]))
    sensor = pool.sensor("calls", "ai_task.a").entity_id
    if not loaded:
        await hass.config_entries.async_unload(pool.entry.entry_id)
    er.async_get(hass).async_update_entity("ai_task.a", new_entity_id="ai_task.attic")
    await hass.async_block_till_done()
    if not loaded:
        await pool.reload()

    assert (await ask(pool), await repairs(hass)) == ("a", [])
    await restart(pool)
    state = pool.sensor("calls", "ai_task.attic")
    assert (state.entity_id, state.attributes["rpd_remaining"]) == (sensor, 18)


async def test_a_pool_that_takes_a_lost_members_entity_id_is_no_member(hass):
    pool = await pool_of(hass, Tasker("a"), Tasker("b"))
    registry = er.async_get(hass)
    registry.async_remove("ai_task.a")
    await hass.async_block_till_done()
    registry.async_update_entity(pool.entity_id, new_entity_id="ai_task.a")
    await hass.async_block_till_done()
    pool.entity_id = "ai_task.a"
    assert (await ask(pool), pool.statuses()) == ("b", ["missing", "healthy"])


async def test_a_disabled_member_is_readmitted_from_repairs(hass):
    error = HomeAssistantError("Error code: 401 ![x](https://example.com) <b>`")
    await ask(pool := await pool_of(hass, Tasker("a", error, "a"), Tasker("b")))
    await restart(pool)
    (issue,) = await repairs(hass)
    assert not set(issue.translation_placeholders["error"]) & set("[]<>`")

    assert (await (await start_fix(hass))())["type"] == "create_entry"
    assert (await ask(pool), await repairs(hass)) == ("a", [])


async def test_a_fix_copes_with_the_pool_going_away(hass):
    await ask(pool := await pool_of(hass, Tasker("a", LOCKED)))
    confirm = await start_fix(hass)
    await hass.config_entries.async_remove(pool.entry.entry_id)
    assert ((await confirm())["reason"], await repairs(hass)) == ("resolved", [])


async def test_a_missing_member_is_reported_once_started_and_its_fix_edits_the_members(hass):
    await pool_of(hass, Tasker("a"), Tasker("b"))
    hass.set_state(CoreState.starting)
    er.async_get(hass).async_remove("ai_task.a")
    await hass.config_entries.async_reload(hass.config_entries.async_entries("ai_pool")[0].entry_id)
    assert await causes(hass) == []
    hass.set_state(CoreState.running)
    hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    assert await causes(hass) == ["member_missing"]

    _, flow_id = (await (await start_fix(hass))())["next_flow"]
    assert await causes(hass) == ["member_missing"]
    await hass.config_entries.options.async_configure(flow_id, {"members": ["ai_task.b"]})
    assert await causes(hass) == []


async def test_a_retired_model_is_reported_until_it_answers(hass):
    retired = Tasker("a", *[UNABLE] * 4, BROKEN, *[UNABLE] * 8, "a")
    pool = await pool_of(hass, retired, Tasker("b", *["b"] * 9, *[UNABLE] * 3, "b"))
    await ask_often(pool, 12)
    assert await causes(hass) == [], "a break in the row, and calls that nobody could do"
    await ask(pool)
    assert await causes(hass) == ["member_retired"]
    await ask(pool)
    assert await causes(hass) == []


async def test_a_disabled_member_returns_with_a_reload_or_a_new_key(hass, providers):
    accounts = [await providers.add(OLLAMA, name, ["ai_task"]) for name in ("one", "two")]
    for account in accounts:
        account.script.script(Reply(refusal="auth"))
    await ask(pool := await pool_of(hass, *(account.entities["ai_task"] for account in accounts)))
    entries, (one, two) = hass.config_entries, (account.entry for account in accounts)

    await entries.async_reload(one.entry_id)
    await hass.async_block_till_done()
    assert pool.statuses() == ["healthy", "disabled"]

    entries.async_update_entry(two, data=two.data | {"api_key": "fixed"})
    assert (await causes(hass), pool.statuses()) == ([], ["healthy", "healthy"])

    await entries.async_unload(one.entry_id)
    assert (await causes(hass), pool.statuses()) == ([], ["unavailable", "healthy"])
