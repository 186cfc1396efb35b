"""Turn what happened in a call into counts, reports and history."""

from collections.abc import Coroutine
from dataclasses import dataclass
import logging
from typing import Any, Protocol

from ..failures.kinds import Kind
from ..usage.periods import Moment
from .attempt import Attempt
from .call import Call
from .member import Member
from .outcomes import Outcome, Trace
from .status import Reason, Status

_LOGGER = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class PastCall:
    """What the history keeps of a call."""

    number: int
    time: float
    outcome: Outcome
    seconds: float
    waited: float
    skipped: dict[str, Status | Reason]
    """By entity id."""
    attempts: list[Trace]


class Host(Protocol):
    """What routing needs from the program around it."""

    def now(self) -> Moment:
        """Return the present."""

    def start_task(self, work: Coroutine[Any, Any, None]) -> object:
        """Run an attempt in a task of its own, starting at once."""

    def wake(self, member: Member) -> None:
        """Try to wake a member that a call wants."""

    def report_failover(self, call: Call[Any], attempt: Attempt[Any], *, late: bool) -> None:
        """Tell of a failure that did not end the call. `late` is after the call's end."""

    def report_exhausted(self, call: Call[Any], attempts: list[Attempt[Any]]) -> None:
        """Tell of a call that got no answer."""

    def report_standby(self, call: Call[Any], member: Member) -> None:
        """Tell that a standby has answered."""

    def calls_changed(self) -> None:
        """Show that a call has ended, or has begun or ceased to wait."""


def record_attempt(attempt: Attempt[Any], cooldown: float) -> None:
    """Put an ended attempt on its member's record."""
    member, verdict = attempt.member, attempt.verdict
    if verdict is not None:
        _LOGGER.info("%s failed (%s): %s", member.entity_id, verdict.kind, verdict.message)
        member.failed(attempt.requests[-1], verdict, cooldown)
        attempt.health.failed(
            verdict.kind, attempt.serial, attempt.clocks.last_heard, expired=attempt.expired
        )
    elif attempt.outcome is Outcome.ANSWERED:
        member.answered(attempt.requests, attempt.trace.seconds or 0)
    elif attempt.outcome is Outcome.DECLINED:
        member.worked()
    member.changed()


def failures_of(attempts: list[Attempt[Any]]) -> dict[Member, Kind]:
    """Return each member that failed, with the kind of its last failure."""
    return {attempt.member: attempt.verdict.kind for attempt in attempts if attempt.verdict}


class CallRecorder:
    """The record of one call."""

    def __init__(self, host: Host, call: Call[Any]) -> None:
        self._host, self._call = host, call
        self._unreported: list[Attempt[Any]] = []
        self.failed: list[Attempt[Any]] = []
        self._outcome = Outcome.RUNNING

    def record(self, attempt: Attempt[Any], cooldown: float) -> None:
        """Take an attempt that has ended."""
        record_attempt(attempt, cooldown)
        if attempt.expired and attempt.clocks.first_output is None:
            self._host.wake(attempt.member)
        if attempt.verdict is not None:
            self.failed.append(attempt)
            self._unreported.append(attempt)
            if self._outcome is Outcome.ANSWERED:
                self._count_outdone([attempt])

    def moved_on(self) -> None:
        """Report the failures that did not end the call."""
        while self._unreported:
            late = self._outcome is not Outcome.RUNNING
            self._host.report_failover(self._call, self._unreported.pop(0), late=late)

    def finish(
        self, attempts: list[Attempt[Any]], winner: Attempt[Any] | None, *, has_reply: bool
    ) -> Outcome:
        """Report how the call ended, and return that."""
        if winner is None and self._unreported:
            self._unreported.pop()  # After the last failure, the pool did not move on.
        self.moved_on()
        if winner is not None:
            self._outcome = Outcome.ANSWERED
            self._count_outdone([a for a in self.failed if a.member is not winner.member])
            if winner.member.standby:
                self._host.report_standby(self._call, winner.member)
        elif self.failed or not has_reply:
            self._outcome = Outcome.FAILED
            self._host.report_exhausted(self._call, attempts)
        else:
            self._outcome = Outcome.DECLINED
        return self._outcome

    def _count_outdone(self, attempts: list[Attempt[Any]]) -> None:
        if not self._call.for_image:  # A refused image says nothing about the member's own model.
            for member, kind in failures_of(attempts).items():
                member.outdone(kind)
