"""The pools' events, as triggers in the automation editor."""

from typing import Any, ClassVar, cast, override

import voluptuous as vol

from homeassistant.const import CONF_OPTIONS, CONF_TARGET
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids
from homeassistant.helpers.trigger import Trigger, TriggerActionRunner, TriggerConfig
from homeassistant.helpers.typing import ConfigType

from .const import EVENT_EXHAUSTED, EVENT_FAILOVER, EVENT_STANDBY

_SCHEMA = vol.Schema({vol.Required(CONF_TARGET): cv.TARGET_FIELDS, vol.Optional(CONF_OPTIONS): {}})


class _PoolTrigger(Trigger):
    """Fires with the event's fields, for the pools that it targets."""

    event_type: ClassVar[str]

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        super().__init__(hass, config)
        self._target = TargetSelection(config.target or {})

    @classmethod
    @override
    async def async_validate_config(cls, hass: HomeAssistant, config: ConfigType) -> ConfigType:
        """Take a target, and no options."""
        return cast(ConfigType, _SCHEMA(config))

    @override
    async def async_attach_runner(
        self, run_action: TriggerActionRunner, *args: Any, **kwargs: Any
    ) -> CALLBACK_TYPE:
        """Listen. The target is resolved for each event, so areas and labels may change."""

        @callback
        def fire(event: Event) -> None:
            pools = async_extract_referenced_entity_ids(self._hass, self._target)
            if event.data.get("entity_id") in pools.referenced | pools.indirectly_referenced:
                run_action(dict(event.data), event.data["description"], event.context)

        return self._hass.bus.async_listen(self.event_type, fire)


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
