"""One member's try at one call: its task, its clocks, and how it ended."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from enum import StrEnum
import time
from typing import TYPE_CHECKING, Any

from ..compat import CALLER_ERRORS
from ..const import LOGGER
from ..failures.classifier import judge
from ..failures.kinds import Kind, Verdict
from ..texts import sentence
from .call import Declined, MemberFailed, Unanswered
from .deadline import Deadline

if TYPE_CHECKING:
    from ..member import Member
    from .race import Race

# A cancelled member says why it was slow as it unwinds. One that will not is left behind.
_UNWINDING = 0.25


class Outcome(StrEnum):
    """How an attempt ended."""

    RUNNING = "running"
    ANSWERED = "answered"
    DECLINED = "declined"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(slots=True)
class Trace:
    """What diagnostics keep of an attempt."""

    member: str
    early: bool
    outcome: Outcome = Outcome.RUNNING
    kind: Kind | None = None
    seconds: float | None = None


class Attempt[T]:
    """A member being asked."""

    def __init__(self, race: Race[T], member: Member, number: int, *, early: bool) -> None:
        self.member, self.number = member, number
        self.trace = Trace(member.settings.entity_id, early)
        self.reply: T | None = None
        self.verdict: Verdict | None = None
        self.spoke = self.overdue = self.expired = self.muted = False
        self._race, self._timing = race, race.call.timing
        self._loop = race.pool.hass.loop
        self.began = self.last_heard = self._loop.time()
        self._input_ended: float | None = None
        self._task: asyncio.Task[Any] | None = None
        self._turn: asyncio.Event | None = None
        self._timer: asyncio.TimerHandle | None = None

        seconds = race.pool.settings.timeout
        self.deadline = Deadline(seconds, self._expire)
        self._deadlines = [self.deadline]
        if self._timing.most_deadlines:
            self._deadlines.append(Deadline(seconds * self._timing.most_deadlines, self._expire))
        if not self._timing.streams_input:
            self.input_ended()

    @property
    def running(self) -> bool:
        """Tell whether it has yet to end."""
        return self.trace.outcome is Outcome.RUNNING

    @property
    def has_floor(self) -> bool:
        """Tell whether it may speak and act."""
        return self._race.floor is self and self.running and not self.expired

    async def run(self) -> None:
        """Ask the member, and end with an outcome whatever it does."""
        self._task = task = asyncio.current_task()
        call = self._race.call
        try:
            reply = await call.ask(self)
            await self.take_floor()
        except asyncio.CancelledError as error:
            if self.expired or not (task and task.cancelling()):
                self._fail(error, Kind.TRANSIENT)
            elif self.running:  # The entry is unloading, or Home Assistant is stopping.
                call.abort(Unanswered("interrupted"))
                self._end(Outcome.CANCELLED)
            raise
        except CALLER_ERRORS as error:
            call.abort(error)
            self._end(Outcome.CANCELLED)
        except Declined as declined:
            self.heard()
            self._end(Outcome.DECLINED, declined.reply)
        except MemberFailed as error:
            self._fail(error, error.kind, error.reply)
        except Exception as error:  # noqa: BLE001  Raw library errors escape from members.
            self._fail(error)
        else:
            self._end(Outcome.ANSWERED, reply)

    def input_ended(self) -> None:
        """Start the head start: the member now has all that it needs."""
        self._input_ended = self._loop.time()
        settings, shortest = self._race.pool.settings, self._timing.shortest_head_start
        if settings.early_start and shortest and self.running and not (self.spoke or self.expired):
            head_start = self.member.pace.head_start(settings.timeout, shortest)
            self._timer = self._loop.call_later(head_start, self._become_overdue)

    def heard(self) -> None:
        """Note a piece of output."""
        if not self.running:
            return
        self.last_heard = now = self._loop.time()
        if self._timing.measures_silence:
            self.deadline.restart()
        if not self.spoke:
            self.spoke = True
            # Output that comes before the input has ended took at most this long.
            seconds = now - (self.began if self._input_ended is None else self._input_ended)
            self.member.pace.heard(now, seconds if self._timing.shortest_head_start else None)

    async def take_floor(self, source: AsyncIterator[Any] | None = None) -> None:
        """Note a piece of output, and wait until this attempt alone may have an effect.

        If it never may, it is cancelled. `source` is the stream that the output came from.
        """
        leading = self.spoke and self.has_floor
        self.heard()
        if leading:
            return
        if self.muted:
            self.cancel()
        elif self.running and not self.expired and not self._race.offer_floor(self):
            self._turn = self._turn or asyncio.Event()
            for deadline in self._deadlines:
                deadline.hold(self._turn)
        try:
            if self._turn is not None and not self.has_floor:
                await self._turn.wait()
            if not self.has_floor:
                raise asyncio.CancelledError
        except asyncio.CancelledError:
            # A library closes its socket only if the cancellation reaches it inside a read.
            if source is not None and (task := asyncio.current_task()):
                task.cancel()
                async for _ in source:
                    pass
            raise

    @property
    def waiting(self) -> bool:
        """Tell whether it has output ready and needs the floor."""
        return self._turn is not None and self.running

    def resume(self) -> None:
        """Let a waiting attempt go on, now that it has the floor or has ended."""
        if self._turn is not None:
            for deadline in self._deadlines:
                deadline.release(self._turn)
            self._turn.set()

    def reserve_floor(self) -> None:
        """Keep everyone else from having an effect, for a member that cannot be muted."""
        self._race.floor = self

    def release_floor(self) -> None:
        """Give back a reserved floor: the member can be muted after all."""
        if self.has_floor and not self.spoke:
            self._race.floor = None
            self._race.call.stirred.set()

    def cancel(self) -> None:
        """End it with no verdict."""
        if self.running:
            self._end(Outcome.CANCELLED)
            if self._task is not None:
                self._task.cancel()

    def _become_overdue(self) -> None:
        self.overdue = True
        self._race.call.stirred.set()

    def _expire(self) -> None:
        self.expired = True
        self._stop_clocks()
        self._timer = self._loop.call_later(_UNWINDING, self._fail, asyncio.CancelledError())
        if self._task is not None:
            self._task.cancel()

    def _fail(self, error: BaseException, kind: Kind | None = None, reply: T | None = None) -> None:
        if not self.running:
            return
        LOGGER.debug("%s failed", self.trace.member, exc_info=error)
        pool = self._race.pool
        verdict = judge(error, self._race.words, time.time(), self.member.identity.secrets)
        # A library that was sleeping on a refusal leaves it behind the cancellation.
        if not self.expired:
            verdict = replace(verdict, kind=kind or verdict.kind)
        elif verdict.kind not in (Kind.CAPACITY, Kind.QUOTA):
            message = sentence(pool.hass, "deadline", seconds=f"{pool.settings.timeout:g}")
            verdict = Verdict(Kind.TRANSIENT, message)
        self.verdict, self.trace.kind = verdict, verdict.kind
        self._end(Outcome.FAILED, reply)

    def _end(self, outcome: Outcome, reply: T | None = None) -> None:
        if not self.running:
            return
        since = self._input_ended if self._timing.timed_from_input else self.began
        self.trace.seconds = 0 if since is None else self._loop.time() - since
        self.trace.outcome, self.reply = outcome, reply
        self._stop_clocks()
        self.resume()
        self._race.attempt_ended(self)

    def _stop_clocks(self) -> None:
        for deadline in self._deadlines:
            deadline.cancel()
        if self._timer is not None:
            self._timer.cancel()
