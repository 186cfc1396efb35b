"""A limit is an amount of a unit in a period. It is declared, learned, or a budget."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from .periods import Moment

_SHARE_FOR_A_FORECAST = 0.1


class Unit(StrEnum):
    """What a limit counts."""

    REQUESTS = "requests"
    CHARACTERS = "characters"
    MINUTES = "minutes"
    TOKENS = "tokens"
    USD = "usd"


class Period(StrEnum):
    """How often a limit renews."""

    MINUTE = "minute"
    DAY = "day"
    MONTH = "month"


@dataclass(frozen=True, slots=True)
class Limit:
    """How much may be used."""

    amount: float
    counts: Unit
    period: Period
    renews_on: int = 1
    is_budget: bool = False
    """It is the user's cap on the whole account, not the provider's limit on one allowance."""
    learned: bool = False


class Balance(NamedTuple):
    """How a limit stands in its current period."""

    limit: Limit
    used: float
    since: float
    resets_at: float
    """For a per-minute limit, when there is room for one more request."""
    last_used: float = 0
    estimated: bool = False

    @property
    def left(self) -> float:
        """Return what may still be used."""
        return max(self.limit.amount - self.used, 0)

    def runs_out_at(self, now: Moment) -> float | None:
        """Return when it is spent at this period's pace. None if it lasts, or little is used."""
        share = self.used / self.limit.amount
        if share < _SHARE_FOR_A_FORECAST:
            return None
        if share >= 1:
            return max(self.last_used, self.since)
        time = self.since + (now.time - self.since) / share
        return time if time < self.resets_at else None
