"""Turn what happened in a call into counts, events and history."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from homeassistant.helpers import entity_registry as er

from ..const import DOMAIN, EVENT_EXHAUSTED, EVENT_FAILOVER, LOGGER
from ..failures.kinds import Kind
from ..failures.redaction import one_line, redact
from ..member import REJECTIONS, moment
from ..texts import sentence
from ..usage.counters import rolled
from .attempt import Attempt, Outcome, Trace
from .call import Call

if TYPE_CHECKING:
    from ..coordinator import PoolCoordinator

_LONGEST_NAME = 80


@dataclass(frozen=True, slots=True)
class PastCall:
    """What diagnostics keep of a call."""

    time: float
    outcome: Outcome
    attempts: list[Trace]


class Scorecard:
    """The record of one call."""

    def __init__(
        self, pool: PoolCoordinator, call: Call[Any], attempts: Sequence[Attempt[Any]]
    ) -> None:
        self._pool, self._call, self._attempts = pool, call, attempts
        self._failed: list[Attempt[Any]] = []
        self._announced = 0
        self._answered = False

    @property
    def failures(self) -> str:
        """Name each member that failed, and how."""
        return ", ".join(
            f"{one_line(attempt.member.settings.name, _LONGEST_NAME)} ({attempt.trace.kind})"
            for attempt in self._failed
        )

    def record(self, attempt: Attempt[Any]) -> None:
        """Put an ended attempt on its member's account."""
        member, verdict = attempt.member, attempt.verdict
        if verdict is not None:
            LOGGER.info("%s failed (%s): %s", attempt.trace.member, verdict.kind, verdict.message)
            member.failed(verdict)
            member.pace.failed(attempt.last_heard, transient=verdict.kind is Kind.TRANSIENT)
            if attempt.expired:
                member.pace.silent(attempt.last_heard)
            self._failed.append(attempt)
            if self._answered:
                self._count_rejection(attempt)
        elif attempt.trace.outcome is Outcome.ANSWERED:
            member.answered(attempt.trace.seconds or 0)
        elif attempt.trace.outcome is Outcome.DECLINED:
            member.usage.rejections = 0
        member.changed()

    def moved_on(self, *, except_last: bool = False) -> None:
        """Announce the failures that did not end the call."""
        while self._announced < len(self._failed) - except_last:
            attempt = self._failed[self._announced]
            self._announced += 1
            assert attempt.verdict is not None
            kind, member = attempt.verdict.kind.value, attempt.member
            self._fire(
                EVENT_FAILOVER,
                self._describe("failover", member=member.settings.name, kind=kind),
                member=member.settings.entity_id,
                model=member.identity.model,
                kind=kind,
                message=attempt.verdict.message,
                attempt=attempt.number,
            )

    def finish(self, winner: Attempt[Any] | None, source: Attempt[Any] | None) -> None:
        """Count the call. `source` is the attempt whose reply the caller gets, if any."""
        pool, attempts = self._pool, self._attempts
        day = pool.ledger.day = rolled(pool.ledger.day, moment())
        day.calls += 1
        day.fallbacks += len(attempts) > 1 and winner is not attempts[0]
        if source is not None:
            pool.ledger.last_member = source.member.settings.key
        self.moved_on(except_last=winner is None)
        if winner is not None:
            self._answered = True
            for attempt in self._failed:
                self._count_rejection(attempt)
            self._remember(Outcome.ANSWERED)
        elif self._failed or source is None:
            day.unanswered += 1
            self._announce_exhausted()
            self._remember(Outcome.FAILED)
        else:
            self._remember(Outcome.DECLINED)
        pool.ledger.save_soon()
        pool.show()

    def abandon(self) -> None:
        """Note a call that its caller ended."""
        self._remember(Outcome.CANCELLED)

    def _count_rejection(self, attempt: Attempt[Any]) -> None:
        if attempt.trace.kind in REJECTIONS:
            attempt.member.usage.rejections += 1

    def _remember(self, outcome: Outcome) -> None:
        for attempt in self._attempts:  # Those without a verdict have sent a request too.
            attempt.member.changed()
        traces = [attempt.trace for attempt in self._attempts]
        self._pool.history.append(PastCall(moment().time, outcome, traces))

    def _announce_exhausted(self) -> None:
        self._announced = len(self._failed)
        key = "exhausted" if self._failed else "nobody_asked"
        description = self._describe(key, failures=self.failures)
        LOGGER.warning("%s", description)
        members = [attempt.member.settings.entity_id for attempt in self._attempts]
        self._fire(EVENT_EXHAUSTED, description, attempts=len(members), members=members)

    def _describe(self, key: str, **details: str) -> str:
        hass, name = self._pool.hass, self._call.task_name
        if name:
            request = sentence(hass, "task", name=redact(one_line(name, _LONGEST_NAME)))
        else:
            request = sentence(hass, "request")
        return sentence(hass, key, pool=self._pool.config_entry.title, request=request, **details)

    def _fire(self, event_type: str, description: str, **data: Any) -> None:
        hass, entry, pool_type = self._pool.hass, self._pool.config_entry, self._pool.pool_type
        data |= {
            "entry_id": entry.entry_id,
            # The logbook finds an entity's events by this.
            "entity_id": er.async_get(hass).async_get_entity_id(pool_type, DOMAIN, entry.entry_id),
            "pool": entry.title,
            "pool_type": pool_type.value,
            "description": description,
        }
        hass.bus.async_fire(event_type, data, context=self._call.context)
