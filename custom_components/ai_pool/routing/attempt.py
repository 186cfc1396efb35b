"""Every transition of an attempt, and of the floor.

An attempt is one member's try at one call. The *floor* is the right to have an effect: to send
words to the caller, or to run a tool. At most one attempt of a call has it.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from enum import Enum, auto
import logging
from typing import Any, Protocol

from ..failures.kinds import Verdict
from ..usage.request import Request
from .clocks import Clocks, Timing
from .member import Member
from .outcomes import Declined, NoAnswer, Outcome, Trace, Unanswered
from .pace import Size

_LOGGER = logging.getLogger(__name__)
# A cancelled member can still say why it was slow. One that takes longer is left behind.
_TIME_TO_UNWIND = 0.25


class State(Enum):
    """Where an attempt stands."""

    SILENT = auto()
    """It has had no output yet."""
    READY = auto()
    """It has output, and waits for the floor."""
    SPEAKING = auto()
    """It has the floor."""
    OVERTAKEN = auto()
    """Another attempt has the call. This one runs on until its first output, with no effect."""
    EXPIRED = auto()
    """It missed its deadline, and its task is ending."""
    ENDED = auto()


class FloorState(Enum):
    """Who may have the floor."""

    FREE = auto()
    RESERVED = auto()
    """Its holder may act without asking, so nobody can take over from it."""
    TAKEN = auto()
    STALLED = auto()
    """Its holder has fallen silent. The first attempt with output gets it."""


class Job(Protocol):
    """What an attempt needs to know of its call."""

    timing: Timing

    def size(self) -> Size | None:
        """Return the size of the request, or None if nothing should be learned from it."""

    def count_request(self, member: Member, *, first: bool) -> Request:
        """Count one request to a member."""

    def judge(self, member: Member, error: BaseException, deadline: float | None) -> Verdict:
        """Judge a failure. `deadline` is given if the attempt missed it."""

    def abort(self, error: BaseException) -> None:
        """End the call with an error that is no member's fault."""


class Floor:
    """The floor of one call."""

    def __init__(self, on_change: Callable[[Attempt[Any]], None]) -> None:
        self.state = FloorState.FREE
        self.holder: Attempt[Any] | None = None
        self.on_change = on_change
        """Called with an attempt when it, or its hold on the floor, has changed."""

    @property
    def open(self) -> bool:
        """Tell whether an attempt with output would get it."""
        return self.state in (FloorState.FREE, FloorState.STALLED)

    def reserve(self, attempt: Attempt[Any]) -> None:
        """Keep everyone else from having an effect, for a member that may act without asking."""
        if self.state is FloorState.FREE:
            self._move(FloorState.RESERVED, attempt)

    def release(self, attempt: Attempt[Any]) -> None:
        """End a reservation: the member has shown that it asks before it acts."""
        if self.holder is attempt and self.state is FloorState.RESERVED and attempt.running:
            speaking = attempt.state is State.SPEAKING
            self._move(FloorState.TAKEN if speaking else FloorState.FREE, attempt)

    def request(self, attempt: Attempt[Any]) -> bool:
        """Give it to an attempt that has output, unless another has it."""
        if self.holder is attempt and self.state is not FloorState.STALLED:
            return True
        if not self.open:
            return False
        stalled = self.holder
        self._move(FloorState.TAKEN, attempt)
        if stalled is not None and stalled is not attempt:
            attempt.took_over = True
            stalled.cancel()
        return True

    def stall(self) -> None:
        """Open it to the others, because its holder has been silent for too long."""
        self.state = FloorState.STALLED

    def clear(self, ended: Attempt[Any]) -> None:
        """Free it, once its holder has ended and left nothing running."""
        if self.holder is ended:  # Else it had stalled, and another has taken over meanwhile.
            self.state, self.holder = FloorState.FREE, None

    def _move(self, state: FloorState, attempt: Attempt[Any]) -> None:
        self.state, self.holder = state, None if state is FloorState.FREE else attempt
        self.on_change(attempt)


class Attempt[T]:
    """A member being asked. Making one counts its first request."""

    def __init__(
        self, job: Job, floor: Floor, member: Member, number: int, seconds: float, *, early: bool
    ) -> None:
        self._job, self.floor, self.member, self.number = job, floor, member, number
        self.state = State.SILENT
        self.trace = Trace(member.entity_id, early)
        self.clocks = Clocks(job.timing, seconds, self._expire)
        self.pace, self.health = member.pace, member.health
        self.serial = self.health.started()
        self.requests = [job.count_request(member, first=True)]
        self.reply: T | None = None
        self.verdict: Verdict | None = None
        self.expired = False
        self.sure = False
        """It declined, and is sure that there is nothing to answer."""
        self.took_over = False
        """It got the floor from an attempt that had stalled."""
        self._is_useful: Callable[[], bool] | None = None
        self._task: asyncio.Task[Any] | None = None
        self._turn: asyncio.Event | None = None
        self._unwinding: asyncio.TimerHandle | None = None

    @property
    def running(self) -> bool:
        """Tell whether it has yet to end."""
        return self.state is not State.ENDED

    @property
    def has_floor(self) -> bool:
        """Tell whether it may speak and act."""
        return self.state is State.SPEAKING

    @property
    def outcome(self) -> Outcome:
        """Return how it ended."""
        return self.trace.outcome

    async def run(self, ask: Callable[[Attempt[T]], Awaitable[T]]) -> None:
        """Ask the member, and end with an outcome whatever it does."""
        self._task = task = asyncio.current_task()
        try:
            reply = await ask(self)
            await self.take_floor()
        except asyncio.CancelledError as error:
            if not self.running:
                self.member.changed()  # It may have counted more while its task ended.
            elif self.expired or not (task and task.cancelling()):
                self._fail(error)
            else:  # The pool or Home Assistant is stopping.
                self.abort(Unanswered("interrupted"))
            raise
        except Declined as declined:
            self._hear()
            self.sure = declined.sure
            self._end(Outcome.DECLINED, declined.reply)
        except NoAnswer as error:
            self._fail(error, error.reply)
        except Exception as error:  # noqa: BLE001  Members let their libraries' errors through.
            self._fail(error)
        else:
            self._end(Outcome.ANSWERED, reply)
        finally:
            self._task = None

    def count_request(self, *, first: bool = False) -> None:
        """Count one more request to the member. With `first`, it starts the call again."""
        self.requests.append(self._job.count_request(self.member, first=first))

    def end_input(self) -> None:
        """Start the head start: the member now has all that it needs."""
        self.clocks.end_input()
        self._learn_pace()
        self.floor.on_change(self)

    async def run_tool[R](self, tool: Awaitable[R]) -> R:
        """Wait for one of the home's tools. That time is not the member's silence."""
        self.clocks.tool_started()
        try:
            return await tool
        finally:
            self.clocks.tool_ended()
            self.floor.on_change(self)

    async def take_floor(
        self, source: AsyncIterator[Any] | None = None, is_useful: Callable[[], bool] | None = None
    ) -> None:
        """Note a piece of output, and wait for the floor. If it never comes, this is cancelled.

        `source` is the stream that the output came from. `is_useful` tells, when the floor is
        on offer, whether the output is still right.
        """
        self._hear()
        if self.state is State.SPEAKING:
            self.floor.request(self)  # This ends a stall.
            return
        if self.state is State.OVERTAKEN:
            self.cancel()
        elif self.state is State.SILENT:
            self.state, self._is_useful = State.READY, is_useful
            if not self.offer_floor() and self.running:
                self._turn = asyncio.Event()
                self.clocks.pause()
        try:
            if self._turn is not None:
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

    def offer_floor(self) -> bool:
        """Let an attempt that is ready go on, if the floor is open. Tell whether it does."""
        if not (self.floor.open or self.floor.holder is self):
            return False
        if self._is_useful and not self._is_useful():
            self.cancel()
            return False
        self.state = State.SPEAKING
        self.floor.request(self)
        if self._turn is not None:
            self.clocks.resume()
            self._turn.set()
        return True

    def was_passed(self) -> None:
        """Note that a later attempt has output while this one is still silent."""
        self.health.silent(self.clocks.began)

    def overtake(self) -> None:
        """Let a silent attempt run on with no effect. One that has expired is ending anyway."""
        if self.state is State.SILENT:
            self.state = State.OVERTAKEN

    def abort(self, error: BaseException, *, sent: bool = True) -> None:
        """End it, and its call, with an error that is no member's fault."""
        self._job.abort(error)
        self.withdraw(sent=sent)

    def withdraw(self, *, sent: bool = True) -> None:
        """End it with no verdict, from inside its own task. `sent` is about its last request."""
        if self.running and not sent:
            self.requests[-1].take_back()
        self._end(Outcome.CANCELLED)

    def cancel(self) -> None:
        """End it with no verdict, and stop its task."""
        if self.running:
            self._end(Outcome.CANCELLED)
            if self._task is not None:
                self._task.cancel()

    def _hear(self) -> None:
        if self.running and self.clocks.hear():
            self.member.heard(self.clocks.last_heard)
            self._learn_pace()

    def _learn_pace(self) -> None:
        if (seconds := self.clocks.time_to_first_output) is not None and (size := self._job.size()):
            self.pace.add(size, seconds)

    def _expire(self) -> None:
        self.state, self.expired = State.EXPIRED, True
        self.clocks.stop()
        self._unwinding = asyncio.get_running_loop().call_later(
            _TIME_TO_UNWIND, self._fail, asyncio.CancelledError()
        )
        if self._task is not None:
            self._task.cancel()

    def _fail(self, error: BaseException, reply: T | None = None) -> None:
        if not self.running:
            return
        _LOGGER.debug("%s failed", self.trace.member, exc_info=error)
        try:
            deadline = self.clocks.seconds if self.expired else None
            self.verdict = self._job.judge(self.member, error, deadline)
            self.trace.kind = self.verdict.kind
            if self.verdict.never_connected:
                self.requests[-1].take_back()
        finally:  # Whatever happens, the call must not wait for this attempt for ever.
            self._end(Outcome.FAILED, reply)

    def _end(self, outcome: Outcome, reply: T | None = None) -> None:
        if not self.running:
            return
        self.state, self.reply, self._is_useful = State.ENDED, reply, None
        self.trace.outcome, self.trace.seconds = outcome, self.clocks.latency
        self.clocks.stop()
        if self._unwinding is not None:
            self._unwinding.cancel()
        if self._turn is not None:
            self._turn.set()
        self.floor.on_change(self)
