"""A pool that looks after itself: switches, new names, new keys and new accounts."""

import pytest

from homeassistant.helpers import device_registry as dr, entity_registry as er
from tests.common import LOCKED, UNABLE, ask, ask_often, causes, pool_of, repairs, restart
from tests.flow.dialogs import stored
from tools.callers import settle
from tools.providers import GEMINI, OLLAMA
from tools.standins import Reply
from tools.stubs import STUBS, Tasker


async def test_a_member_is_asked_only_while_its_switch_is_on_even_if_that_is_renamed(hass):
    registry = er.async_get(hass)
    switch = registry.async_get_or_create("switch", "test", "box").entity_id
    pool = await pool_of(hass, Tasker("a"), Tasker("b"), limits=[{"only_when": switch}])
    registry.async_update_entity(switch, new_entity_id="switch.attic")
    for state in ("off", "on", "unavailable", "on", "unknown"):
        hass.states.async_set("switch.attic", state)  # The very next call sees it.
        expected = ("a", "healthy") if state == "on" else ("b", "unavailable")
        assert (await ask(pool), pool.statuses()[0]) == expected
        assert await repairs(hass) == []
    assert stored(pool, "only_when") == ["switch.attic", None]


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


@pytest.mark.parametrize("loaded", [True, False])
async def test_a_member_whose_integration_is_added_again_starts_afresh(hass, providers, loaded):
    old = await providers.add(GEMINI, "Free", ["ai_task"])
    old.script.script(Reply(), Reply(refusal="quota"), Reply(refusal="auth"))
    pool = await pool_of(hass, member := old.entities["ai_task"], limits=[{"daily_limit": 20}])
    await ask_often(pool, 3)
    sensor = pool.sensor("calls", member).entity_id
    assert (pool.statuses(), pool.about(member)["rpd_remaining"]) == (["disabled"], 17)

    if not loaded:
        await hass.config_entries.async_unload(pool.entry.entry_id)
    await hass.config_entries.async_remove(old.entry.entry_id)
    new = await providers.add(GEMINI, "Free", ["ai_task"])
    new.script.script(Reply(text="Back"))
    if not loaded:
        await hass.config_entries.async_setup(pool.entry.entry_id)

    assert (await causes(hass), new.entities["ai_task"]) == ([], member)
    about = hass.states.get(sensor).attributes
    assert (about["status"], about["last_error"]) == ("healthy", None)
    assert (about["requests_today"], about["rpd_remaining"], pool.failures(member)) == (0, 20, {})
    assert await ask(pool) == "Back"


class Counted(Tasker):
    """Counts the times that it is asked what it can do."""

    reads = 0

    @property
    def supported_features(self):
        self.reads += 1
        return super().supported_features


async def test_a_members_change_is_looked_at_once_by_each_pool_that_holds_it(hass):
    shared, others = Tasker("shared"), [Counted(name) for name in "abc"]
    await pool_of(hass, shared, others[0])
    await pool_of(hass, shared, others[1])
    await pool_of(hass, others[2])

    async def reads():
        await hass.async_block_till_done()
        await settle()
        return [vars(other).pop("reads", 0) for other in others]

    await reads()
    shared._attr_available = False
    shared.async_write_ha_state()
    assert await reads() == [1, 1, 0]
    shared._attr_available = True
    shared.async_write_ha_state()
    assert await reads() == [1, 1, 0]
    await ask(shared)
    assert await reads() == [0, 0, 0], "a call is no change"


def names(pool):
    entries = [e for domain in ("sensor", "switch") for e in pool.registered(domain)]
    return {pool.hass.states.get(e.entity_id).name for e in entries if not e.disabled}


@pytest.mark.parametrize("loaded", [True, False])
async def test_names_follow_the_renamed_device_of_a_member(hass, providers, loaded):
    box = await providers.add(OLLAMA, "Box", ["ai_task"])
    box.script.script(Reply(refusal="auth"))
    await ask(pool := await pool_of(hass, "ai_task.box", limits=[{"daily_limit": 5}]))
    device_id = er.async_get(hass).async_get("ai_task.box").device_id
    if not loaded:
        await hass.config_entries.async_unload(box.entry.entry_id)

    dr.async_get(hass).async_update_device(device_id, name_by_user="Attic")

    (issue,) = await repairs(hass)
    assert issue.translation_placeholders["member"] == "Attic"
    own = {f"Pool Attic {what}" for what in ("calls", "status", "enabled", "requests left")}
    assert names(pool) == own | {"Pool Fallback rate"}
    assert pool.registered("switch")[0].original_name == "Attic enabled"


@pytest.mark.parametrize("domain", STUBS)
async def test_names_follow_a_renamed_pool_and_its_device(hass, domain):
    await ask(pool := await pool_of(hass, STUBS[domain]("a", LOCKED)))
    hass.config_entries.async_update_entry(pool.entry, title="Brain")
    (issue,) = await repairs(hass)
    assert (pool.state.name, issue.translation_placeholders["pool"]) == ("Brain", "Brain")
    assert "Brain a calls" in names(pool)

    device_id = pool.registered(domain)[0].device_id
    dr.async_get(hass).async_update_device(device_id, name_by_user="Mine")
    await settle()
    assert (pool.state.name, "Mine a enabled" in names(pool)) == ("Mine", True)


async def test_members_are_told_apart_for_as_long_as_they_have_one_name(hass):
    pool = await pool_of(hass, Tasker("a", UNABLE), Tasker("b", UNABLE))
    er.async_get(hass).async_update_entity("ai_task.b", name="A")
    await settle()
    await ask(pool)
    assert {"Pool a (ai_task.a) status", "Pool A (ai_task.b) enabled"} <= names(pool)
    assert "a (ai_task.a) (unsupported), A (ai_task.b)" in pool.exhaustions[0]["description"]

    er.async_get(hass).async_update_entity("ai_task.b", name="Cloud")
    await settle()
    assert {"Pool a status", "Pool Cloud enabled"} <= names(pool)


async def test_a_member_keeps_its_name_while_it_is_not_loaded(hass, providers):
    box = await providers.add(OLLAMA, "Box", ["ai_task"])
    pool = await pool_of(hass, "ai_task.box")
    await hass.config_entries.async_unload(box.entry.entry_id)
    await restart(pool)
    assert "Pool Box calls" in names(pool)
