"""The one attempt loop. Plain failover is this loop with an endless head start."""

import asyncio
import math
from typing import Any

from .attempt import Attempt, Floor, FloorState, State
from .call import Call
from .early_start import overdue_at, stalls_at, usual_head_start
from .member import Member
from .outcomes import Outcome
from .recorder import CallRecorder
from .selection import Selection, Team
from .settings import Policy
from .status import Reason, Status
from .strategies import Choice

# A timer may fire up to one step of the clock early.
_CLOCK_STEP = 1e-6


class Race[T]:
    """The attempts of one call."""

    def __init__(self, team: Team, call: Call[T]) -> None:
        self._team, self._host, self._call = team, team.host, call
        self._left_running, self._timing, self._changed = team.overtaken, call.timing, call.changed
        self._loop = asyncio.get_running_loop()
        self.attempts: list[Attempt[T]] = []
        self.selection = Selection(team, call, self.attempts)
        self.recorder = CallRecorder(team.host, call)
        self.passed_over: dict[Attempt[T] | None, dict[Member, Status | Reason]] = {}
        """Who stood ahead of each attempt's member. Under None, who was left at the end."""
        self._floor = Floor(self._attempt_changed)
        self._contenders: list[Attempt[T]] = []
        """Those that may yet have the call, oldest first."""
        self._overtaken: list[Attempt[T]] = []
        self._closed = False
        self._look_at = math.inf

    @property
    def _policy(self) -> Policy:
        return self._team.policy

    async def run(self) -> Attempt[T] | None:
        """Return the attempt that answered, if one did."""
        try:
            winner = await self._find_winner()
        except BaseException:
            self._contenders.clear()
            for attempt in self.attempts:
                attempt.cancel()
            raise
        self._close(winner)
        return winner

    async def _find_winner(self) -> Attempt[T] | None:
        call = self._call
        while True:
            self._changed.clear()
            if call.error is not None:
                raise call.error
            if (ended := self._next_ended()) is not None:
                self._contenders.remove(ended)
                self._record(ended)
                if ended.outcome is Outcome.ANSWERED:
                    return ended
                await self._clear_floor_of(ended)
            elif not self._contenders:
                if awaited := self._start_next():
                    await self.selection.wait(awaited, self._start_next)
                if not self._contenders and call.error is None:
                    return None
            elif not self._move_on():
                if self._only_suspects_after_silence():
                    return None
                self.recorder.moved_on()
                await self._sleep()

    async def _clear_floor_of(self, ended: Attempt[T]) -> None:
        if self._floor.holder == ended:
            await self._call.clear_floor(ended)
            self._floor.clear(ended)

    def _next_ended(self) -> Attempt[T] | None:
        """Return an ended attempt. An early starter's end counts only if the leader fails."""
        for attempt in self._contenders:
            if not attempt.running:
                return attempt
            if attempt.has_floor and not self._floor.open:
                break
        return None

    def _start_next(self) -> list[Member]:
        """Start an attempt while none is running, or return the members to wait for."""
        if self._closed:
            return []
        choice = self.selection.choose()
        self.selection.wake_passed_over(choice)
        if awaited := self.selection.worth_waiting_for(choice):
            return awaited
        self._start(choice)
        return []

    def _move_on(self) -> bool:
        """Do what is due while attempts run, and tell whether something was."""
        self._look_at = math.inf
        floor, call, early_start = self._floor, self._call, self._policy.early_start
        silent = [attempt for attempt in self._contenders if attempt.state is State.SILENT]
        for attempt in silent:
            member = attempt.member
            if member.settings.wake and self._is_due(overdue_at(call, attempt)):
                self._host.wake(member)
        if floor.state is FloorState.TAKEN and (holder := floor.holder) and holder.has_floor:
            if not (early_start and self._is_due(stalls_at(call, holder))):
                return False
            floor.stall()
            return True
        if not floor.open or self._closed:
            return False
        for attempt in self._contenders:
            if attempt.state is State.READY:
                attempt.offer_floor()
                return True
        return early_start and self._start_early(silent)

    def _start_early(self, silent: list[Attempt[T]]) -> bool:
        call, stalled = self._call, self._floor.holder
        if not (silent or stalled) or not all(self._is_due(overdue_at(call, a)) for a in silent):
            return False
        choice = self.selection.choose()
        if (member := choice.member) is None or not choice.ready:
            self._look_at = min(self._look_at, self._loop.time() + self.selection.next_ready_in())
            return False
        if stalled and call.may_be_opaque(member):
            return False
        if not all(self._is_due(overdue_at(call, attempt, member)) for attempt in silent):
            return False
        self.selection.wake_passed_over(choice)
        self._start(choice)
        return True

    def _start(self, choice: Choice) -> None:
        if (member := choice.member) is None:
            self.passed_over[None] = choice.passed_over
            return
        team, number = self._team, len(self.attempts) + 1
        if number == 1:
            team.lineup.took_turn(member)
        attempt: Attempt[T] = Attempt(
            self._call,
            self._floor,
            member,
            number,
            self._policy.timeout,
            early=bool(self._contenders),
        )
        self.attempts.append(attempt)
        self._contenders.append(attempt)
        self.passed_over[attempt] = choice.passed_over
        self.recorder.moved_on()
        self._host.start_task(attempt.run(self._call.ask))

    def _is_due(self, time: float) -> bool:
        """Tell whether a time has come. If not, the race looks again when it does."""
        if time <= self._loop.time() + _CLOCK_STEP:
            return True
        self._look_at = min(self._look_at, time)
        return False

    async def _sleep(self) -> None:
        changed = self._changed
        timer = self._loop.call_at(self._look_at, changed.set) if self._look_at < math.inf else None
        try:
            await changed.wait()
        finally:
            if timer is not None:
                timer.cancel()

    def _only_suspects_after_silence(self) -> bool:
        """Tell whether one member is sure that there is no answer, and the rest seem to be gone."""
        return any(attempt.sure for attempt in self.attempts) and all(
            attempt.health.suspect for attempt in self._contenders
        )

    def _attempt_changed(self, attempt: Attempt[Any]) -> None:
        """Take note, from whichever task or timer changed it."""
        if attempt in self._overtaken:
            if not attempt.running:
                self._overtaken.remove(attempt)
                self._left_running.remove(attempt)
                self._record(attempt)
                self.recorder.moved_on()
            return
        if attempt.has_floor:
            for other in self._contenders:
                if other.number < attempt.number and other.state is State.SILENT:
                    other.was_passed()
            if self._timing.output_is_final:
                self._close(attempt)
        self._changed.set()

    def _close(self, winner: Attempt[T] | None) -> None:
        """Let nobody else have the call: mute those that were overtaken, and cancel the rest."""
        self._closed = True
        for attempt in [other for other in self._contenders if other is not winner]:
            self._contenders.remove(attempt)
            if winner is not None and attempt.number > winner.number:
                attempt.cancel()
            elif not attempt.running:
                self._record(attempt)
            elif attempt.clocks.first_output is None:
                self._overtaken.append(attempt)
                head_start = usual_head_start(self._call, attempt)
                self._left_running.keep_or_cancel(attempt, head_start)
            else:
                attempt.cancel()

    def _record(self, attempt: Attempt[T]) -> None:
        self.recorder.record(attempt, self._policy.cooldown)
