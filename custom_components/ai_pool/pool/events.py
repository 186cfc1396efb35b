"""The events of one pool."""

from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

from ..const import CONF_POOL_TYPE, DOMAIN, EVENT_EXHAUSTED, EVENT_FAILOVER, EVENT_STANDBY, LOGGER
from ..failures.redaction import one_line, redact
from ..routing.attempt import Attempt
from ..routing.call import Call
from ..routing.member import Member
from ..routing.recorder import failures_of
from .texts import name_failures, sentence

_LONGEST_TASK_NAME = 80


class Events:
    """Each event has one sentence for a notification. It names the task, and quotes no prompt."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.hass, self.entry = hass, entry

    @property
    def entity_id(self) -> str | None:
        """Return the id of the entity that callers use."""
        entry = self.entry
        return er.async_get(self.hass).async_get_entity_id(
            entry.data[CONF_POOL_TYPE], DOMAIN, entry.entry_id
        )

    @callback
    def report_failover(self, call: Call[Any], attempt: Attempt[Any], *, late: bool) -> None:
        """Tell of a failure that did not end the call."""
        member, verdict = attempt.member, attempt.verdict
        assert verdict is not None
        kind = sentence(self.hass, f"kind_{verdict.kind}")
        self._fire(
            EVENT_FAILOVER,
            call,
            self._describe("late" if late else "failover", call, member=member.label, kind=kind),
            member=member.entity_id,
            model=member.model,
            kind=verdict.kind.value,
            message=verdict.message,
            attempt=attempt.number,
            late=late,
        )

    @callback
    def report_exhausted(self, call: Call[Any], attempts: list[Attempt[Any]]) -> None:
        """Tell of a call that got no answer."""
        failures = failures_of(attempts)
        named = name_failures(self.hass, ((m.label, kind) for m, kind in failures.items()))
        description = self._describe("exhausted" if named else "nobody_asked", call, failures=named)
        LOGGER.warning("%s", description)
        self._fire(
            EVENT_EXHAUSTED,
            call,
            description,
            attempts=len(attempts),
            members=list(dict.fromkeys(attempt.member.entity_id for attempt in attempts)),
            kinds={member.entity_id: kind.value for member, kind in failures.items()},
        )

    @callback
    def report_standby(self, call: Call[Any], member: Member) -> None:
        """Tell that a standby has answered."""
        description = self._describe("standby", call, member=member.label)
        self._fire(EVENT_STANDBY, call, description, member=member.entity_id, model=member.model)

    def _describe(self, key: str, call: Call[Any], **details: str) -> str:
        if call.task_name:
            name = redact(one_line(call.task_name, _LONGEST_TASK_NAME))
            request = sentence(self.hass, "task", name=name)
        else:
            request = sentence(self.hass, "request")
        return sentence(self.hass, key, pool=self.entry.title, request=request, **details)

    def _fire(self, event_type: str, call: Call[Any], description: str, **data: Any) -> None:
        entry = self.entry
        data |= {
            "entry_id": entry.entry_id,
            "entity_id": self.entity_id,  # The logbook finds an entity's events by this.
            "pool": entry.title,
            "pool_type": entry.data[CONF_POOL_TYPE],
            "description": description,
        }
        self.hass.bus.async_fire(event_type, data, context=call.context)
