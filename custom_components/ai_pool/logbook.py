"""Describe the pool's events in the logbook."""

from collections.abc import Callable, Mapping
from typing import Any

from homeassistant.components.logbook import (
    LOGBOOK_ENTRY_ENTITY_ID,
    LOGBOOK_ENTRY_MESSAGE,
    LOGBOOK_ENTRY_NAME,
)
from homeassistant.core import Event, HomeAssistant, callback

from .const import DOMAIN, EVENT_EXHAUSTED, EVENT_FAILOVER, EVENT_STANDBY
from .pool.home import HOME
from .pool.texts import name_failures, sentence


@callback
def async_describe_events(
    hass: HomeAssistant,
    async_describe_event: Callable[[str, str, Callable[[Event], dict[str, Any]]], None],
) -> None:
    """Describe the three events."""

    @callback
    def describe(event: Event) -> dict[str, Any]:
        return {
            LOGBOOK_ENTRY_NAME: event.data["pool"],
            LOGBOOK_ENTRY_MESSAGE: _message(hass, str(event.event_type), event.data),
            LOGBOOK_ENTRY_ENTITY_ID: event.data.get("entity_id"),
        }

    for event_type in (EVENT_FAILOVER, EVENT_EXHAUSTED, EVENT_STANDBY):
        async_describe_event(DOMAIN, event_type, describe)


def _message(hass: HomeAssistant, event_type: str, data: Mapping[str, Any]) -> str:
    pool = hass.data[HOME].pools.get(data["entry_id"])
    labels = {member.entity_id: member.label for member in pool.members} if pool else {}

    def name(entity_id: str) -> str:
        return labels.get(entity_id, entity_id)

    if event_type == EVENT_STANDBY:
        return sentence(hass, "logbook_standby", member=name(data["member"]))
    if event_type == EVENT_FAILOVER:
        key = "logbook_late" if data.get("late") else "logbook_failover"
        kind = sentence(hass, f"kind_{data['kind']}")
        return sentence(hass, key, member=name(data["member"]), kind=kind)
    kinds = data.get("kinds", {})
    if failures := name_failures(hass, ((name(member), kinds[member]) for member in kinds)):
        return sentence(hass, "logbook_exhausted", failures=failures)
    return sentence(hass, "logbook_no_answer")
