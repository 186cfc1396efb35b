"""Choose the next member to ask."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..usage.limits import Period
from ..usage.periods import Moment
from .call import Call
from .member import Member
from .settings import Strategy
from .status import Reason, Standing, Status

_LAST_RESORTS = {Status.THROTTLED: 1, Status.COOLING: 2, Status.EXHAUSTED: 3}
_BEST = (0, False)


class Choice(NamedTuple):
    """Who is next, and who the strategy put ahead of that member."""

    member: Member | None
    ready: bool
    """It is no last resort."""
    passed_over: dict[Member, Status | Reason]


class Lineup:
    """A pool's members in the order of its strategy."""

    def __init__(self) -> None:
        self._strategy: str = Strategy.PRIORITY
        self._members: list[Member] = []

    def update(self, strategy: str, members: Sequence[Member]) -> None:
        """Start from the order of the list."""
        self._strategy, self._members = strategy, list(members)

    def choose(
        self,
        now: Moment,
        standing_of: Callable[[Member], Standing | None],
        call: Call[Any] | None = None,
    ) -> Choice:
        """Return the best member for a call: ready before last resorts, regular before standby.

        A member with no standing is left out. Without a call, every member is taken to fit.
        """
        order = self._ordered(now)
        for member in filter(call.prefers, order) if call else ():
            standing = standing_of(member)
            if standing is not None and standing.ready and not _unfit(member, call, now):
                return Choice(member, True, {})

        passed: dict[Member, Status | Reason] = {}
        best, best_rank, ahead = None, (len(_LAST_RESORTS) + 1, False), len(order)
        for member in order:
            if (standing := standing_of(member)) is None:
                continue
            standby = member.standby
            rank = (_LAST_RESORTS.get(standing.status, 0), standby)
            reason = Reason.STANDBY if standing.ready else standing.reason
            if (standing.ready or standing.last_resort) and rank < best_rank:
                if unfit := _unfit(member, call, now):
                    reason = unfit if standing.ready else reason
                else:
                    best, best_rank, ahead = member, rank, len(passed)
                    if rank == _BEST:
                        break
            passed[member] = reason
        passed_over = dict(list(passed.items())[:ahead]) if passed else passed
        return Choice(best, best_rank[0] == 0, passed_over)

    def took_turn(self, member: Member) -> None:
        """Send the first member of a call to the back, so that turns are even whoever is out."""
        if self._strategy == Strategy.ROUND_ROBIN:
            self._members.remove(member)
            self._members.append(member)

    def _ordered(self, now: Moment) -> Sequence[Member]:
        if self._strategy == Strategy.LEAST_USED:
            return sorted(self._members, key=lambda member: _use(member, now))
        return self._members


def _unfit(member: Member, call: Call[Any] | None, now: Moment) -> Reason | None:
    if call is None:
        return None
    if not call.fits(member):
        return Reason.CANNOT
    if call.is_speech and not member.meter.has_room_for_speech(call.characters(), now):
        return Reason.BUDGET
    return None


def _use(member: Member, now: Moment) -> tuple[float, float]:
    weight, daily = member.settings.weight, member.meter.balance_for(Period.DAY, now)
    share = 1 if daily is None else daily.left / daily.limit.amount
    # Rounded, so that equal shares tie whatever floating point makes of them.
    return -round(share * weight, 9), member.today(now).requests / weight
