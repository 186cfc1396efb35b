"""Describe the pool's events in the logbook."""

from collections.abc import Callable
from typing import Any

from homeassistant.components.logbook import (
    LOGBOOK_ENTRY_ENTITY_ID,
    LOGBOOK_ENTRY_MESSAGE,
    LOGBOOK_ENTRY_NAME,
)
from homeassistant.core import Event, HomeAssistant, callback

from .const import DOMAIN, EVENT_EXHAUSTED, EVENT_FAILOVER
from .texts import sentence


@callback
def async_describe_events(
    hass: HomeAssistant,
    async_describe_event: Callable[[str, str, Callable[[Event], dict[str, Any]]], None],
) -> None:
    """Describe both events."""

    @callback
    def describe(event: Event) -> dict[str, Any]:
        data = event.data
        if event.event_type == EVENT_FAILOVER:
            state = hass.states.get(data["member"])
            member = state.name if state else data["member"]
            message = sentence(hass, "logbook_failover", member=member, kind=data["kind"])
        else:
            message = sentence(hass, "logbook_exhausted", attempts=str(data["attempts"]))
        return {
            LOGBOOK_ENTRY_NAME: data["pool"],
            LOGBOOK_ENTRY_MESSAGE: message,
            LOGBOOK_ENTRY_ENTITY_ID: data.get("entity_id"),
        }

    async_describe_event(DOMAIN, EVENT_FAILOVER, describe)
    async_describe_event(DOMAIN, EVENT_EXHAUSTED, describe)
