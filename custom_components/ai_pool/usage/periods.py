"""Days and months, on the clock of the home or of a provider."""

from datetime import date, datetime, time, tzinfo
from functools import lru_cache
from typing import NamedTuple

MINUTE = 60


class Moment(NamedTuple):
    """A point in time, as the home sees it. Dates are ordinals, as in `date.toordinal`."""

    time: float
    date: int
    zone: tzinfo

    def seen_from(self, zone: tzinfo | None) -> Moment:
        """Return the same point in time on another clock. None is the home's."""
        if zone is None:
            return self
        return Moment(self.time, datetime.fromtimestamp(self.time, zone).toordinal(), zone)

    @property
    def midnight(self) -> float:
        """Return the end of its day."""
        return start_of(self.date + 1, self.zone)


@lru_cache(maxsize=64)
def start_of(day: int, zone: tzinfo) -> float:
    """Return the time at which a date begins."""
    return datetime.combine(date.fromordinal(day), time(), zone).timestamp()


@lru_cache(maxsize=64)
def month_around(day: int, renews_on: int) -> tuple[int, int]:
    """Return the latest date of renewal up to this one, and the next."""
    today = date.fromordinal(day)
    months = today.year * 12 + today.month - 1 - (today.day < renews_on)
    first, following = (date(n // 12, n % 12 + 1, renews_on) for n in (months, months + 1))
    return first.toordinal(), following.toordinal()
