"""The line of calls that wait for a member. There is one for the whole home."""

import asyncio
from bisect import insort
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
import math

from ..usage.periods import Moment
from .member import Member
from .status import Standing

MOST_WAITING = 100
"""In one pool."""
# A provider counts a request when it arrives, a little after the pool did.
_MARGIN = 0.25


@dataclass(slots=True, eq=False, kw_only=True)
class Waiter:
    """A call in the line."""

    arrival: int
    pool: object
    for_image: bool
    gives_up_at: float
    """On the event loop's clock."""
    members: Callable[[], Sequence[Member]]
    """All that it would ask, were they ready."""
    may_try: Callable[[Member], bool]
    """Tells whether it would put a member's cooldown to the test."""
    awaited: Sequence[Member]
    """Those that it expects to be ready in time."""
    look_again: Callable[[], Sequence[Member]]
    """Lets the call choose again. Returns whom it still waits for, or nobody if it goes on."""


class Line:
    """Serves calls in order of arrival. It has one timer, and does not poll."""

    def __init__(self, now: Callable[[], Moment]) -> None:
        self._now = now
        self._arrivals = count()
        self._waiters: list[Waiter] = []
        self._lengths: Counter[object] = Counter()
        self._timer: asyncio.Handle | None = None
        self._serving = False

    def arrive(self) -> int:
        """Return a new call's place. The call keeps it, however often it has to wait."""
        return next(self._arrivals)

    def length(self, pool: object) -> int:
        """Return the number of a pool's calls that wait."""
        return self._lengths[pool]

    def join(self, waiter: Waiter) -> None:
        """Put a call in its place."""
        insort(self._waiters, waiter, key=lambda other: other.arrival)
        self._lengths[waiter.pool] += 1
        self._serve_soon()

    def leave(self, waiter: Waiter) -> None:
        """Take a call out, if it is still there."""
        if waiter in self._waiters:
            self._waiters.remove(waiter)
            self._lengths -= Counter([waiter.pool])
        if not self._waiters:
            self._stop_timer()

    def members_changed(self) -> None:
        """Look at the line soon: a member may be ready earlier, or later, than was thought."""
        timer = self._timer
        # A look that is this near will do. An earlier one would take the margin away.
        if self._waiters and not (
            isinstance(timer, asyncio.TimerHandle)
            and timer.when() - _MARGIN <= asyncio.get_running_loop().time()
        ):
            self._serve_soon()

    def serve(self) -> None:
        """Let the waiting calls go that can. A new call does this before it chooses a member."""
        if self._serving or not self._waiters:
            return
        self._stop_timer()
        self._serving = True
        loop, now, due = asyncio.get_running_loop(), self._now(), math.inf
        known: dict[tuple[Member, bool], Standing] = {}
        try:
            for waiter in self._waiters.copy():
                if (look_at := self._next_look(waiter, known, now)) <= loop.time():
                    waiter.awaited = waiter.look_again()
                    known.clear()
                    now = self._now()
                    if not waiter.awaited:
                        self.leave(waiter)
                        continue
                    look_at = self._next_look(waiter, known, now, only_later=True)
                due = min(due, look_at + _MARGIN, waiter.gives_up_at)
        finally:
            self._serving = False
        if self._waiters and self._timer is None:  # Else a member has changed meanwhile.
            self._timer = loop.call_at(due, self.serve)

    def _next_look(
        self,
        waiter: Waiter,
        known: dict[tuple[Member, bool], Standing],
        now: Moment,
        *,
        only_later: bool = False,
    ) -> float:
        """Return when the call should choose again. `known` saves asking a member twice."""
        loop_time = asyncio.get_running_loop().time()

        def ready_at(member: Member) -> float:
            if (key := (member, waiter.for_image)) not in known:
                known[key] = member.standing(now, for_image=waiter.for_image)
            time = known[key].trial_at if waiter.may_try(member) else known[key].ready_at
            return loop_time + time - now.time

        times = {member: ready_at(member) for member in waiter.members()}
        if only_later:  # It has just chosen, so those that are ready do not suit it.
            times = {member: time for member, time in times.items() if time > loop_time}
        elif all(times.get(member, math.inf) > waiter.gives_up_at for member in waiter.awaited):
            return -math.inf
        return min([*times.values(), waiter.gives_up_at])

    def _serve_soon(self) -> None:
        self._stop_timer()
        self._timer = asyncio.get_running_loop().call_soon(self.serve)

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = None
