import asyncio

import pytest

from homeassistant.components.repairs import repairs_flow_manager
from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er, issue_registry as ir
from homeassistant.setup import async_setup_component
from tools.callers import settle
from tools.providers import OLLAMA
from tools.standins import Reply
from tools.stubs import SILENT, OpaqueAgent, Tasker

from .common import BROKEN, LOCKED, UNABLE, ask, ask_often, causes, pool_of, repairs, restart
from .flow.dialogs import configure, stored


async def start_fix(hass):
    """Open the repair of the pool named Pool, and return a function that submits it."""
    assert await async_setup_component(hass, "repairs", {})
    (issue,) = [i for i in await repairs(hass) if i.translation_placeholders["pool"] == "Pool"]
    flows = repairs_flow_manager(hass)
    form = await flows.async_init("ai_pool", data={"issue_id": issue.issue_id})
    assert form["description_placeholders"]["pool"] == "Pool"
    return lambda **typed: flows.async_configure(form["flow_id"], typed)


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
    pool = await pool_of(hass, Tasker("a"), Tasker("b"))
    hass.set_state(CoreState.starting)
    er.async_get(hass).async_remove("ai_task.a")
    await pool.reload()
    assert await causes(hass) == []
    hass.set_state(CoreState.running)
    hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    assert await causes(hass) == ["member_missing"]

    await (await start_fix(hass))()
    assert await causes(hass) == ["member_missing"], "it is still in the list"
    confirm = await start_fix(hass)
    assert (await confirm(members=[]))["errors"] == {"base": "no_members"}
    await confirm(members=["ai_task.b"])
    assert (await causes(hass), pool.statuses()) == ([], ["healthy"])


async def test_a_retired_model_is_reported_until_it_answers(hass):
    retired = Tasker("a", *[UNABLE] * 4, BROKEN, *[UNABLE] * 8, "a")
    pool = await pool_of(hass, retired, Tasker("b", *["b"] * 9, *[UNABLE] * 3, "b"))
    await ask_often(pool, 12)
    assert await causes(hass) == [], "a break in the row, and calls that nobody could do"
    await ask(pool)
    assert await causes(hass) == ["member_retired"]
    await ask(pool)
    assert await causes(hass) == []


async def test_a_retired_member_that_is_kept_gets_another_chance(hass):
    await ask_often(pool := await pool_of(hass, Tasker("a", UNABLE), Tasker("b")), 5)
    assert (await (await start_fix(hass))())["type"] == "create_entry"
    await ask(pool)
    assert (await causes(hass), len(pool.statuses())) == ([], 2)


async def test_the_fix_says_so_while_the_key_is_still_refused(hass):
    member = Tasker("a", LOCKED, HomeAssistantError("Error code: 401 <b>Expired</b>"), "a")
    await ask(pool := await pool_of(hass, member))
    confirm = await start_fix(hass)

    form = await confirm()
    assert (form["errors"], pool.statuses()) == ({"base": "still_refused"}, ["disabled"])
    error = form["description_placeholders"]["error"]
    assert ("Expired" in error, "<" in error) == (True, False)

    assert (await confirm())["type"] == "create_entry"
    assert (await causes(hass), pool.statuses(), len(member.asked)) == ([], ["healthy"], 3)


async def test_the_fix_readmits_a_member_that_cannot_be_tested(hass):
    await ask(pool := await pool_of(hass, agent := OpaqueAgent("a", LOCKED)))
    assert (await (await start_fix(hass))())["type"] == "create_entry"
    assert (await causes(hass), pool.statuses(), len(agent.asked)) == ([], ["healthy"], 1)


async def test_the_fix_ends_when_its_pool_is_stopped_during_the_test(hass):
    await ask(pool := await pool_of(hass, member := Tasker("a", LOCKED, SILENT)))
    fix = asyncio.ensure_future((await start_fix(hass))())
    await settle()
    assert member.running
    await hass.config_entries.async_unload(pool.entry.entry_id)
    assert ((await fix)["type"], member.running) == ("create_entry", 0)


async def test_one_fix_readmits_a_key_in_every_pool_and_no_other_key(hass, providers):
    mine = await providers.add(OLLAMA, "Mine", ["ai_task", "conversation"])
    large = await providers.add_model(mine, "ai_task", "large")
    other = await providers.add(OLLAMA, "Other", ["ai_task"])
    for account in (mine, large, other):
        account.script.script(Reply(refusal="auth"))
    members = [*mine.entities.values(), large.entities["ai_task"], other.entities["ai_task"]]
    names = "Pool", "Second", "Third", "Fourth"
    pools = [await pool_of(hass, m, name=name) for m, name in zip(members, names, strict=True)]
    for pool in pools:
        await ask(pool)
    assert await causes(hass) == ["member_disabled"] * 4

    mine.script.script(Reply())
    await (await start_fix(hass))()

    assert await causes(hass) == ["member_disabled"]
    assert [pool.statuses()[0] for pool in pools] == ["healthy"] * 3 + ["disabled"]


@pytest.mark.parametrize("fate", ["removed", "disabled"])
async def test_an_only_when_entity_that_is_gone_is_reported_until_it_is_back(hass, fate):
    registry = er.async_get(hass)
    switch = registry.async_get_or_create("switch", "test", "box").entity_id
    pool = await pool_of(hass, Tasker("a"), Tasker("b"), limits=[{"only_when": switch}])
    assert await causes(hass) == [], "it is only not loaded"

    if fate == "removed":
        registry.async_remove(switch)
    else:
        registry.async_update_entity(switch, disabled_by=er.RegistryEntryDisabler.USER)
    (issue,) = await repairs(hass)
    assert (issue.translation_placeholders["only_when"], await ask(pool)) == (switch, "b")

    hass.states.async_set(switch, "off")
    assert await causes(hass) == []


@pytest.mark.parametrize("typed", [{}, {"only_when": "switch.new"}])
async def test_its_fix_chooses_another_entity_or_none(hass, typed):
    hass.states.async_set("switch.new", "on")
    pool = await pool_of(hass, Tasker("a"), limits=[{"only_when": "switch.old", "weight": 3}])
    confirm = await start_fix(hass)
    assert (await confirm(only_when=pool.problem.entity_id))["errors"] == {"base": "own_entity"}

    await confirm(**typed)

    assert (await causes(hass), await ask(pool)) == ([], "a")
    assert (stored(pool, "only_when"), stored(pool, "weight")) == ([typed.get("only_when")], [3])


async def test_an_ignored_repair_stays_ignored_through_a_reload_and_goes_with_its_cause(hass):
    pool = await pool_of(hass, Tasker("a"), Tasker("b"), limits=[{"only_when": "switch.old"}])
    (issue,) = await repairs(hass)
    ir.async_ignore_issue(hass, "ai_pool", issue.issue_id, True)
    await pool.reload()
    assert [bool(issue.dismissed_version) for issue in await repairs(hass)] == [True]

    await configure(pool, "members", members=["ai_task.b"])
    assert await causes(hass) == [], "its member was dropped"


async def test_a_disabled_pool_has_no_repairs(hass):
    await ask(pool := await pool_of(hass, Tasker("a", LOCKED)))
    assert await causes(hass) == ["member_disabled"]
    await hass.config_entries.async_set_disabled_by(pool.entry.entry_id, ConfigEntryDisabler.USER)
    assert await causes(hass) == []
