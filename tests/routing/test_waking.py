"""The section field `wake`."""

import asyncio

import pytest

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component
from tests.common import BROKEN, ask, pool_of
from tools.callers import settle
from tools.stubs import SILENT, Agent

POWER, BUTTON = "binary_sensor.power", "input_button.computer"
ASLEEP = {"only_when": POWER, "wake": BUTTON}


@pytest.fixture
async def pressed(clock, hass):
    """The targets of the actions that have been called."""
    hass.states.async_set(POWER, "off")
    assert await async_setup_component(hass, "input_button", {"input_button": {"computer": {}}})
    targets = []

    @callback
    def note(event):
        if event.data["service"] == "press" or event.data["domain"] == "script":
            targets.append(event.data["service_data"]["entity_id"])

    hass.bus.async_listen(EVENT_CALL_SERVICE, note)
    return targets


async def test_one_target_is_pressed_once_in_five_minutes_for_all_pools(clock, hass, pressed):
    sleeper, spare = Agent("a"), Agent("b")
    one, two = [await pool_of(hass, sleeper, spare, limits=[ASLEEP]) for _ in range(2)]
    seen = []
    for pool, pause in ((one, 0), (two, 299), (two, 2), (one, 1)):
        await clock.advance(pause)
        assert await clock.time(ask(pool)) == ("b", 0)
        seen.append(len(pressed))
    assert (seen, set(pressed)) == ([1, 1, 2, 2], {BUTTON})


async def test_the_call_does_not_wait_for_a_script(clock, hass, pressed):
    script = {"script": {"computer": {"sequence": [{"delay": 30}]}}}
    assert await async_setup_component(hass, "script", script)
    pool = await pool_of(
        hass, Agent("a"), Agent("b"), limits=[ASLEEP | {"wake": "script.computer"}]
    )
    assert await clock.time(ask(pool)) == ("b", 0)
    assert (pressed, hass.states.get("script.computer").state) == (["script.computer"], "on")
    await clock.advance(31)


async def test_a_button_that_fails_is_only_logged(clock, hass, pressed, caplog):
    async def press(call):
        await asyncio.sleep(5)
        raise HomeAssistantError("No such network")

    pool = await pool_of(hass, Agent("a"), Agent("b"), limits=[ASLEEP | {"wake": "button.lan"}])
    hass.services.async_register("button", "press", press)
    assert await clock.time(ask(pool)) == ("b", 0)
    await clock.advance(6)
    assert "Could not wake a member with button.lan" in caplog.text


@pytest.mark.parametrize("first_is_standby", [False, True])
async def test_a_member_is_woken_only_when_a_call_gets_to_it(hass, pressed, first_is_standby):
    first, sleeper = Agent("a", "a", BROKEN), Agent("b")
    pool = await pool_of(hass, first, sleeper, limits=[{"standby": first_is_standby}, ASLEEP])
    await ask(pool)
    await settle()
    assert len(pressed) == first_is_standby
    await ask(pool)
    await settle()
    assert pressed == [BUTTON]


async def test_a_sleeping_standby_is_not_woken_while_a_regular_member_answers(hass, pressed):
    pool = await pool_of(hass, Agent("a"), Agent("b"), limits=[ASLEEP | {"standby": True}])
    assert await ask(pool) == "b"
    await settle()
    assert pressed == []


@pytest.mark.parametrize(("alone", "early_start"), [(False, True), (False, False), (True, True)])
async def test_silence_wakes_a_member_when_its_head_start_has_passed(
    clock, hass, pressed, alone, early_start
):
    members = [Agent("a", (14, "a"), SILENT), Agent("b")][: 1 if alone else 2]
    pool = await pool_of(hass, *members, limits=[{"wake": BUTTON}], early_start=early_start)
    await clock.time(ask(pool))
    call = asyncio.create_task(ask(pool))
    await clock.advance(14.9)
    assert pressed == []
    await clock.advance(0.2)
    assert pressed == [BUTTON]
    await clock.time(call)
