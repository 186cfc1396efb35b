"""The one attempt loop. Plain failover is this loop with an endless head start."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from ..const import DOMAIN, Status
from ..failures.quotes import CallerWords
from ..member import Member, moment
from .attempt import Attempt, Outcome
from .call import Call, Unanswered
from .scorecard import Scorecard

if TYPE_CHECKING:
    from ..coordinator import PoolCoordinator


class Race[T]:
    """The attempts of one call, and the floor that one of them holds at a time."""

    def __init__(self, pool: PoolCoordinator, call: Call[T]) -> None:
        self.pool, self.call = pool, call
        self.floor: Attempt[T] | None = None
        self._attempts: list[Attempt[T]] = []
        self._contenders: list[Attempt[T]] = []
        """Those that may yet have the call, oldest first."""
        self._closed = False
        self._score = Scorecard(pool, call, self._attempts)

    @cached_property
    def words(self) -> CallerWords:
        """Return the caller's words, read once however many members fail."""
        return self.call.words()

    async def run(self) -> T:
        """Return the winner's reply, else the first decline or flawed answer, else raise."""
        try:
            winner = await self._find_winner()
            self._close(winner)
        except BaseException:
            self._contenders.clear()
            for attempt in self._attempts:
                attempt.cancel()
            self._score.abandon()
            raise
        source = winner or next((a for a in self._attempts if a.reply is not None), None)
        self._score.finish(winner, source)
        if source is None:
            reason = "unanswered" if self._attempts else "nobody_to_ask"
            raise Unanswered(reason, self._score.failures)
        return cast(T, source.reply)

    async def _find_winner(self) -> Attempt[T] | None:
        call = self.call
        while True:
            call.stirred.clear()
            if call.error is not None:
                raise call.error
            if not self.pool.running:
                raise Unanswered("interrupted")
            if (ended := self._next_ended()) is not None:
                self._contenders.remove(ended)
                self._score.record(ended)
                if ended.trace.outcome is Outcome.ANSWERED:
                    return ended
                if self.floor is ended:
                    await call.clear_floor(ended)
                    self.floor = None
            elif not self._move_on():
                if not self._worth_waiting():
                    return None
                self._score.moved_on()
                await call.stirred.wait()

    def _next_ended(self) -> Attempt[T] | None:
        """Return an ended attempt. An early starter's end counts only if the leader fails."""
        for attempt in self._contenders:
            if not attempt.running:
                return attempt
            if attempt is self.floor and attempt.spoke:
                break
        return None

    def _move_on(self) -> bool:
        """Give a free floor to an attempt that is ready, or start the next one if it is time."""
        if self.floor is not None or self._closed:
            return False
        for attempt in self._contenders:
            if attempt.waiting:
                self.offer_floor(attempt)
                attempt.resume()
                return True
        if (member := self._next_member()) is None:
            return False
        self._score.moved_on()
        if not self._attempts:
            self.pool.lineup.took_turn(member)
        attempt = Attempt(self, member, len(self._attempts) + 1, early=bool(self._contenders))
        self._attempts.append(attempt)
        self._contenders.append(attempt)
        member.count_sent(1, self.call.chars)
        self.pool.config_entry.async_create_background_task(
            self.pool.hass, attempt.run(), f"{DOMAIN} attempt"
        )
        return True

    def _next_member(self) -> Member | None:
        silent = self._contenders
        if len(self._attempts) >= self.pool.settings.max_attempts or not all(
            attempt.overdue for attempt in silent
        ):
            return None
        now, asked = moment(), {attempt.member for attempt in self._attempts}
        member = self.pool.lineup.choose(
            now, lambda member: member not in asked and self.call.fits(member), self.call.preferred
        )
        if member is None or not silent:
            return member
        if member.status(now) is not Status.HEALTHY:
            return None
        return member if not member.settings.standby or self._all_suspect() else None

    def _worth_waiting(self) -> bool:
        if not self._contenders:
            return False
        return not (
            self.call.timing.trusts_a_decline
            and self._all_suspect()
            and any(attempt.trace.outcome is Outcome.DECLINED for attempt in self._attempts)
        )

    def _all_suspect(self) -> bool:
        return all(attempt.member.pace.suspect for attempt in self._contenders)

    def offer_floor(self, attempt: Attempt[T]) -> bool:
        """Give the floor to an attempt that has output, unless another holds it."""
        if self.floor not in (None, attempt):
            return False
        self.floor = attempt
        for other in self._contenders:
            if other.number < attempt.number and other.running and not other.spoke:
                other.member.pace.silent(other.began)
        if self.call.timing.output_is_final:
            self._close(attempt)
        return True

    def _close(self, winner: Attempt[T] | None) -> None:
        """Let nobody else have the call: mute those that were overtaken, and cancel the rest."""
        self._closed = True
        for attempt in [other for other in self._contenders if other is not winner]:
            self._contenders.remove(attempt)
            overtaken = winner is None or attempt.number < winner.number
            if not attempt.running:
                if overtaken:
                    self._score.record(attempt)
            elif overtaken and not attempt.spoke:
                self._leave_running(attempt)
            else:
                attempt.cancel()

    def _leave_running(self, attempt: Attempt[Any]) -> None:
        """Keep a member's oldest overtaken attempt, to warm its model and learn the verdict."""
        attempt.muted = True
        stragglers = self.pool.stragglers
        other = stragglers.get(attempt.member)
        if other is not None and other.began <= attempt.began:
            attempt.cancel()
            return
        if other is not None:
            other.cancel()
        stragglers[attempt.member] = attempt

    def attempt_ended(self, attempt: Attempt[T]) -> None:
        """Take note, from whichever task or timer ended it."""
        if not attempt.muted:
            self.call.stirred.set()
            return
        if self.pool.stragglers.get(attempt.member) is attempt:
            del self.pool.stragglers[attempt.member]
        self._score.record(attempt)
        self._score.moved_on()
