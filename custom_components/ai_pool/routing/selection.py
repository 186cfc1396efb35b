"""Whom one call asks next, or waits for."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field
import math
from typing import Any

from ..failures.kinds import Kind
from ..usage.periods import Moment
from .attempt import Attempt
from .call import Call
from .line import MOST_WAITING, Line, Waiter
from .member import Member
from .overtaken import Overtaken
from .recorder import Host
from .settings import Policy
from .status import HEALTHY, Reason, Standing, Status
from .strategies import Choice, Lineup

_ASLEEP = (Status.UNAVAILABLE, Reason.NOT_LOADED, Reason.ONLY_WHEN)


@dataclass(slots=True, eq=False)
class Team:
    """What all calls of one pool work with. Running calls see each change at once."""

    host: Host
    line: Line
    lineup: Lineup
    policy: Policy = field(default_factory=Policy)
    members: Sequence[Member] = ()
    overtaken: Overtaken = field(default_factory=Overtaken)


class LineIsFull(Exception):
    """Too many calls of the pool wait already."""


class Selection:
    """The choices of one call."""

    def __init__(self, team: Team, call: Call[Any], attempts: Sequence[Attempt[Any]]) -> None:
        self._team, self._call, self._attempts = team, call, attempts
        self._host, self._line = team.host, team.line
        self._arrival = team.line.arrive()
        self._max_wait = team.policy.max_wait
        """New settings do not change it, so they neither end nor stretch a wait."""
        self._awaited: list[Member] = []
        self.waited = 0.0
        self._waiting_since: float | None = None

    def choose(self) -> Choice:
        """Return the best member that has yet to be asked, or may be asked again."""
        team = self._team
        if not self._has_attempts_left():
            return Choice(None, False, {})
        if self._max_wait:
            self._line.serve()
        now, last = self._host.now(), self._last_attempts()

        def standing_of(member: Member) -> Standing | None:
            standing = self._standing(member, now)
            if member in last:
                return standing if standing.ready and self._may_repeat(last[member]) else None
            on_trial = standing.trial_at <= now.time and self._may_try(member)
            return HEALTHY if on_trial else standing

        return team.lineup.choose(now, standing_of, self._call)

    def wake_passed_over(self, choice: Choice) -> None:
        """Wake the unavailable members that would have been asked before the chosen one."""
        chosen = choice.member if choice.ready else None
        if chosen is None or chosen.standby:
            # Those further down the list would have come first too.
            wanted = [m for m in self._team.members if not (chosen and m.standby)]
            wanted += choice.passed_over
        else:
            wanted = [member for member in choice.passed_over if not member.standby]
        for member in wanted:
            if member.settings.wake and member.absence in _ASLEEP and not member.usage.disabled:
                self._host.wake(member)

    def worth_waiting_for(self, choice: Choice) -> list[Member]:
        """Return the members that are due in time, and better than this choice."""
        if choice.ready or (left := self._wait_left()) <= 0:
            return []
        now, last = self._host.now(), self._last_attempts()

        def is_due(member: Member) -> bool:
            standing = self._standing(member, now)
            if standing.reason is Reason.NOT_LOADED:  # Most likely its integration is reloading.
                return member in self._awaited
            return (
                now.time < standing.ready_at <= now.time + left
                # The end of a cooldown that the provider did not state is only a guess. It is
                # waited for if the member refused this very call, and there is nobody else.
                and (standing.worth_waiting or (member in last and choice.member is None))
                and self._call.fits(member)
            )

        self._awaited = list(filter(is_due, self._candidates()))
        return self._awaited

    def next_ready_in(self) -> float:
        """Return the seconds until the next member that is held back may be asked."""
        now = self._host.now()
        times = [self._standing(member, now).ready_at - now.time for member in self._candidates()]
        return min([time for time in times if time > 0], default=math.inf)

    async def wait(self, awaited: list[Member], start_next: Callable[[], list[Member]]) -> None:
        """Stand in the line until `start_next` has nobody more to wait for."""
        if self._line.length(self._team) >= MOST_WAITING:
            raise LineIsFull
        call, loop = self._call, asyncio.get_running_loop()
        context = copy_context()  # The line starts the attempt, which needs its caller's context.

        def look_again() -> list[Member]:
            try:
                still_awaited = [] if call.error else context.run(start_next)
            except Exception as error:  # noqa: BLE001  It is raised to this caller alone.
                call.abort(error)
                return []
            if not still_awaited:
                call.changed.set()
            return still_awaited

        waiter = Waiter(
            arrival=self._arrival,
            pool=self._team,
            for_image=call.for_image,
            gives_up_at=loop.time() + self._wait_left(),
            members=self._candidates,
            may_try=self._may_try,
            awaited=awaited,
            look_again=look_again,
        )
        self._waiting_since = loop.time()
        self._line.join(waiter)
        self._host.calls_changed()
        try:
            while waiter.awaited and call.error is None:
                call.changed.clear()
                await call.changed.wait()
        finally:
            self._line.leave(waiter)
            self.waited += loop.time() - self._waiting_since
            self._waiting_since = None
            self._host.calls_changed()

    def _has_attempts_left(self) -> bool:
        policy = self._team.policy
        return len(self._attempts) < policy.max_attempts

    def _wait_left(self) -> float:
        left = self._max_wait - self.waited
        if self._waiting_since is not None:
            left -= asyncio.get_running_loop().time() - self._waiting_since
        return left

    def _candidates(self) -> list[Member]:
        if not self._has_attempts_left():
            return []
        last = self._last_attempts()
        return [m for m in self._team.members if m not in last or self._may_repeat(last[m])]

    def _last_attempts(self) -> dict[Member, Attempt[Any]]:
        return {attempt.member: attempt for attempt in self._attempts}

    def _may_repeat(self, attempt: Attempt[Any]) -> bool:
        return attempt.trace.kind is Kind.CAPACITY and self._max_wait > 0

    def _may_try(self, member: Member) -> bool:
        """Tell whether it may put a cooldown to the test. That pays only if several calls wait."""
        return (
            self._waiting_since is not None
            and self._line.length(self._team) > 1
            and all(attempt.member is not member for attempt in self._attempts)
        )

    def _standing(self, member: Member, now: Moment) -> Standing:
        return member.standing(now, for_image=self._call.for_image)
