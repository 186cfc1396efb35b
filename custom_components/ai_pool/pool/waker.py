"""Press the button, or start the script, that wakes a member."""

import math

from homeassistant.const import ATTR_ENTITY_ID
from homeassistant.core import HomeAssistant, callback, split_entity_id

from ..const import DOMAIN, LOGGER

WAKE_ACTIONS = {"button": "press", "input_button": "press", "script": "turn_on"}
_QUIET_SECONDS = 300


class Waker:
    """Wakes each target at most once in five minutes, for all pools together."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._last: dict[str, float] = {}

    @callback
    def wake(self, target: str) -> None:
        """Start waking. Nobody waits for it."""
        now = self._hass.loop.time()
        if now - self._last.get(target, -math.inf) >= _QUIET_SECONDS:
            self._last[target] = now
            self._hass.async_create_background_task(
                self._run(target), f"{DOMAIN} wake", eager_start=False
            )

    async def _run(self, target: str) -> None:
        domain, data = split_entity_id(target)[0], {ATTR_ENTITY_ID: target}
        try:
            await self._hass.services.async_call(domain, WAKE_ACTIONS[domain], data, blocking=True)
        except Exception as error:  # noqa: BLE001  Any integration can own the button.
            LOGGER.warning("Could not wake a member with %s: %r", target, error)
