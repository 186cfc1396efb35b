"""Routes the calls of one pool, and keeps their counts and their history."""

import asyncio
from collections import deque
from collections.abc import Sequence
from itertools import count
from typing import Any

from ..usage.counters import PoolDay, for_writing
from .attempt import Attempt, Floor
from .call import Call
from .line import Line
from .member import Member
from .outcomes import Outcome, Unanswered
from .race import Race
from .recorder import Host, PastCall, failures_of, record_attempt
from .selection import LineIsFull, Team
from .settings import Policy
from .strategies import Choice, Lineup

PAST_CALLS = 50


class Router:
    """It lives on when the pool's settings change, so no running or waiting call is lost."""

    def __init__(self, host: Host, line: Line, day: PoolDay, last_member: str | None) -> None:
        self._host, self._line, self._lineup = host, line, Lineup()
        self._team = Team(host, line, self._lineup)
        self.day = day
        self.last_member = last_member
        """The key of the member whose reply the last caller got."""
        self.history: deque[PastCall] = deque(maxlen=PAST_CALLS)
        self._numbers = count(1)
        self._calls: set[Call[Any]] = set()
        self._stopped = False

    @property
    def policy(self) -> Policy:
        """Return how calls are routed."""
        return self._team.policy

    @property
    def waiting(self) -> int:
        """Return the number of its calls that are in the line."""
        return self._line.length(self._team)

    def update(self, policy: Policy, members: Sequence[Member]) -> None:
        """Take new settings."""
        self._team.policy, self._team.members = policy, members
        self._lineup.update(policy.strategy, members)

    def stop(self) -> None:
        """End every call, and take no more."""
        self._stopped = True
        for call in self._calls:
            call.abort(Unanswered("interrupted"))

    def next_choice(self) -> Choice:
        """Return who would be asked for a call that any member can do."""
        now = self._host.now()
        return self._lineup.choose(now, lambda member: member.standing(now))

    def start_new_day(self) -> None:
        """Start the counts of the pool and its members again, if a new day has begun."""
        now = self._host.now()
        self.day = for_writing(self.day, now)
        for member in self._team.members:
            member.usage.today(now)

    async def route[T](self, call: Call[T]) -> Attempt[T]:
        """Return the attempt that answered, else the first decline or flawed answer, else raise."""
        if self._stopped:
            raise Unanswered("interrupted")
        race, began = Race(self._team, call), asyncio.get_running_loop().time()
        outcome, winner, reason = Outcome.CANCELLED, None, None
        self._calls.add(call)
        try:
            try:
                winner = await race.run()
            except LineIsFull:
                reason = "too_many_waiting"
            source = winner or _best_reply(race.attempts, bool(race.recorder.failed))
            outcome = race.recorder.finish(race.attempts, winner, has_reply=source is not None)
            self._count(race.attempts, outcome, winner, source)
        finally:
            self._calls.remove(call)
            self._remember(race, outcome, winner, asyncio.get_running_loop().time() - began)
        if source is None:
            failures = [(m.label, kind) for m, kind in failures_of(race.recorder.failed).items()]
            raise Unanswered(reason or ("unanswered" if failures else "nobody_to_ask"), failures)
        return source

    async def test[T](self, call: Call[T], member: Member) -> Attempt[T]:
        """Ask one member, whatever its status, outside the pool's counts and reports."""
        floor = Floor(lambda _: call.changed.set())
        attempt: Attempt[T] = Attempt(call, floor, member, 1, self.policy.timeout, early=False)
        self._host.start_task(attempt.run(call.ask))
        try:
            while attempt.running and call.error is None:
                call.changed.clear()
                await call.changed.wait()
        finally:
            attempt.cancel()
            record_attempt(attempt, self.policy.cooldown)
        if call.error is not None:
            raise call.error
        if attempt.outcome is Outcome.ANSWERED:
            member.readmit_account()
        return attempt

    def _count[T](
        self,
        attempts: list[Attempt[T]],
        outcome: Outcome,
        winner: Attempt[T] | None,
        source: Attempt[T] | None,
    ) -> None:
        day = self.day = for_writing(self.day, self._host.now())
        day.calls += 1
        several = any(attempt.member is not attempts[0].member for attempt in attempts)
        day.fallbacks += several and winner is not attempts[0]
        day.unanswered += outcome is Outcome.FAILED
        if source is not None:
            self.last_member = source.member.key

    def _remember[T](
        self, race: Race[T], outcome: Outcome, winner: Attempt[T] | None, seconds: float
    ) -> None:
        asked = {attempt.member for attempt in race.attempts}
        for member in asked:  # Those without a verdict have sent a request too.
            member.changed()
        passed_over = race.passed_over.get(winner, {})
        self.history.append(
            PastCall(
                number=next(self._numbers),
                time=self._host.now().time,
                outcome=outcome,
                seconds=seconds,
                waited=race.selection.waited,
                skipped={m.entity_id: why for m, why in passed_over.items() if m not in asked},
                attempts=[attempt.trace for attempt in race.attempts],
            )
        )
        self._host.calls_changed()


def _best_reply[T](attempts: list[Attempt[T]], some_failed: bool) -> Attempt[T] | None:
    """Return the first reply that is better than an error.

    "I do not understand" would hide an outage, so after a failure only a sure decline counts.
    """
    for attempt in attempts:
        if attempt.reply is not None and (attempt.verdict or attempt.sure or not some_failed):
            return attempt
    return None
