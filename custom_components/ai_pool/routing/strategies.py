"""Choose the next member to ask."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..const import Status, Strategy
from ..usage.counters import Moment

if TYPE_CHECKING:
    from ..member import Member

_TIERS = {Status.HEALTHY: 0, Status.THROTTLED: 1, Status.COOLING: 2, Status.EXHAUSTED: 3}
_BEST = (0, False)


class Lineup:
    """A pool's members in the order of its strategy."""

    def __init__(self, strategy: str, members: Sequence[Member]) -> None:
        self._strategy = strategy
        self._members = list(members)

    def choose(
        self, now: Moment, fits: Callable[[Member], bool], preferred: Member | None = None
    ) -> Member | None:
        """Return the best member that fits: healthy before last resorts, regular before standby."""
        if preferred and preferred.status(now) is Status.HEALTHY and fits(preferred):
            return preferred
        best, best_rank = None, (len(_TIERS), False)
        for member in self._ordered(now):
            if (tier := _TIERS.get(member.status(now))) is None:
                continue
            settings = member.settings
            if tier and (settings.standby or settings.hard_limit) and member.at_limit(now):
                continue
            if (rank := (tier, settings.standby)) < best_rank and fits(member):
                if rank == _BEST:
                    return member
                best, best_rank = member, rank
        return best

    def took_turn(self, member: Member) -> None:
        """Send the first member of a call to the back, so that turns are even whoever is out."""
        if self._strategy == Strategy.ROUND_ROBIN:
            self._members.remove(member)
            self._members.append(member)

    def _ordered(self, now: Moment) -> Sequence[Member]:
        if self._strategy == Strategy.LEAST_USED:
            return sorted(self._members, key=lambda member: _use(member, now))
        return self._members


def _use(member: Member, now: Moment) -> tuple[float, float]:
    settings, left = member.settings, member.left_today(now)
    share = 1 if left is None else left / settings.daily_limit
    # Rounded, so that equal shares tie whatever floating point makes of them.
    return -round(share * settings.weight, 9), member.today(now).requests / settings.weight
