from homeassistant.exceptions import HomeAssistantError
from tests.common import ask, pool_of
from tools.stubs import Tasker


async def test_a_button_that_fails_costs_no_call_and_is_tried_again_later(clock, hass, caplog):
    async def press(call):
        raise HomeAssistantError("No network")

    hass.services.async_register("input_button", "press", press)
    asleep = Tasker("a", _attr_available=False)
    pool = await pool_of(hass, asleep, Tasker("b"), limits=[{"wake": "input_button.box"}])
    for seconds, warnings in ((299, 1), (2, 1), (0, 2)):
        assert await ask(pool) == "b"
        await clock.advance(seconds)
        assert caplog.text.count("Could not wake a member with input_button.box") == warnings
