"""The pools' events, as triggers in the automation editor."""

from datetime import timedelta
from typing import Any, ClassVar, cast, override

import voluptuous as vol

from homeassistant.const import CONF_OPTIONS, CONF_TARGET
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids
from homeassistant.helpers.trigger import Trigger, TriggerActionRunner, TriggerConfig
from homeassistant.helpers.typing import ConfigType

from .const import EVENT_EXHAUSTED, EVENT_FAILOVER, EVENT_STANDBY

CONF_QUIET_PERIOD = "quiet_period"
_SCHEMA = vol.Schema(
    {
        vol.Optional(CONF_TARGET): cv.TARGET_FIELDS,
        vol.Optional(CONF_OPTIONS): {vol.Optional(CONF_QUIET_PERIOD): cv.positive_time_period},
    }
)


class _PoolTrigger(Trigger):
    """Fires with the event's fields, for the pools that it targets, or else for all."""

    event_type: ClassVar[str]

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        super().__init__(hass, config)
        self._target = TargetSelection(config.target) if config.target else None
        self._quiet_period = (config.options or {}).get(CONF_QUIET_PERIOD, timedelta())

    @classmethod
    @override
    async def async_validate_config(cls, hass: HomeAssistant, config: ConfigType) -> ConfigType:
        """Take a target and a quiet period. Both are optional."""
        return cast(ConfigType, _SCHEMA(config))

    @override
    async def async_attach_runner(
        self, run_action: TriggerActionRunner, *args: Any, **kwargs: Any
    ) -> CALLBACK_TYPE:
        """Listen. Each pool has its own quiet period."""
        quiet_until: dict[str, float] = {}

        @callback
        def fire(event: Event) -> None:
            data, now = event.data, self._hass.loop.time()
            if self._targets(data["entity_id"]) and now >= quiet_until.get(data["entry_id"], now):
                quiet_until[data["entry_id"]] = now + self._quiet_period.total_seconds()
                run_action({**data, "event": event}, data["description"], event.context)

        return self._hass.bus.async_listen(self.event_type, fire)

    def _targets(self, entity_id: str) -> bool:
        """Resolve the target for each event, since areas and labels may change."""
        if self._target is None:
            return True
        pools = async_extract_referenced_entity_ids(self._hass, self._target)
        return entity_id in pools.referenced | pools.indirectly_referenced


class FailoverTrigger(_PoolTrigger):
    """A member failed, and the pool moved on."""

    event_type = EVENT_FAILOVER


class ExhaustedTrigger(_PoolTrigger):
    """A call got no answer."""

    event_type = EVENT_EXHAUSTED


class StandbyTrigger(_PoolTrigger):
    """A standby answered."""

    event_type = EVENT_STANDBY


async def async_get_triggers(hass: HomeAssistant) -> dict[str, type[Trigger]]:
    """Return the triggers."""
    return {"failover": FailoverTrigger, "exhausted": ExhaustedTrigger, "standby": StandbyTrigger}
