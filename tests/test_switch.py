from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.helpers import entity_registry as er
from tools.stubs import Tasker

from .common import ask, pool_of
from .restarts import pool_named


async def test_off_holds_for_one_pool_and_needs_no_reload(hass):
    pool = await pool_of(hass, first := Tasker("a"), Tasker("b"))
    other = await pool_of(hass, first, name="Other")
    running = pool.entry.runtime_data

    await pool.switch(first, "off")

    state = hass.states.get("switch.pool_a_enabled")
    assert (state.state, state.attributes["member"]) == ("off", "ai_task.a")
    assert (pool.statuses(), other.statuses()) == (["unavailable", "healthy"], ["healthy"])
    assert (await ask(pool), await ask(other)) == ("b", "a")
    await pool.reset()
    assert await ask(pool) == "b", "a reset does not switch it on"
    await pool.switch(first, "on")
    assert (await ask(pool), pool.entry.runtime_data) == ("a", running)
    assert pool.registered("switch")[0].entity_category == "config"


async def test_a_member_that_is_off_is_not_woken(hass):
    presses = async_mock_service(hass, "input_button", "press")
    asleep = Tasker("a", _attr_available=False)
    pool = await pool_of(hass, asleep, Tasker("b"), limits=[{"wake": "input_button.box"}])
    for state, woken in (("off", 0), ("on", 1)):
        await pool.switch(asleep, state)
        await ask(pool)
        await hass.async_block_till_done(wait_background_tasks=True)
        assert len(presses) == woken


async def test_off_is_stored_at_once(clock, hass, hass_storage):
    pool = await pool_of(hass, Tasker("a"))
    await pool.switch("ai_task.a", "off")
    await clock.advance(0.01)
    (usage,) = hass_storage[f"ai_pool.{pool.entry.entry_id}"]["data"]["members"].values()
    assert (usage["switched_off"], pool.state.state) == (True, "unavailable")


async def test_off_survives_a_restart_even_if_the_switch_is_disabled(boot):
    async with boot() as (hass, _):
        pool = await pool_of(hass, Tasker("a"), Tasker("b"))
        await pool.switch("ai_task.a", "off")
        er.async_get(hass).async_update_entity(
            "switch.pool_a_enabled", disabled_by=er.RegistryEntryDisabler.USER
        )
        await pool.reload()

    async with boot(Tasker("a"), Tasker("b")) as (hass, _):
        assert await ask(pool_named(hass, "Pool")) == "b"
