"""The counts of one pool and its members, as plain data."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .periods import MINUTE, Moment

RECENT_LATENCIES = 20

type Capabilities = dict[str, list[str | int]]
"""What a member can do, such as its languages, as lists that a pool can join."""


@dataclass(slots=True)
class Daily:
    """Counts that start again each day."""

    date: int = 0


def for_reading[D: Daily](day: D, now: Moment) -> D:
    """Return today's counts: none, if the day is over. A clock set back forgets nothing."""
    return day if day.date >= now.date else type(day)(now.date)


def for_writing[D: Daily](day: D, now: Moment) -> D:
    """Return today's counts, dated today: a date in the future would keep them for years."""
    day = for_reading(day, now)
    day.date = now.date
    return day


@dataclass(slots=True)
class MemberDay(Daily):
    """One local day of a member."""

    requests: int = 0
    answered: int = 0
    input_chars: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    failures: dict[str, int] = field(default_factory=dict)
    latency_total: float = 0
    latency_min: float | None = None
    latency_max: float | None = None


@dataclass(slots=True)
class PoolDay(Daily):
    """One local day of a pool."""

    calls: int = 0
    fallbacks: int = 0
    unanswered: int = 0


@dataclass(slots=True)
class Second:
    """The requests of one second. They leave the minute's window together."""

    time: float
    requests: int = 0
    chars: int = 0
    answered: int = 0


def last_minute(window: list[Second], now: Moment) -> list[Second]:
    """Drop what is older than 60 seconds, and return the window, oldest first."""
    while window and window[0].time + MINUTE <= now.time:
        del window[0]
    if window and window[-1].time > now.time:  # The clock was set back.
        for second in window:
            second.time = min(second.time, now.time)
    return window


def this_second(window: list[Second], now: Moment) -> Second:
    """Return the entry that a new request is counted in."""
    if not last_minute(window, now) or int(window[-1].time) != int(now.time):
        window.append(Second(now.time))
    window[-1].time = now.time
    return window[-1]


class Sample(NamedTuple):
    """How long a member took until its first output."""

    number: int
    """Newer samples have higher numbers."""
    seconds: float
    size: float


@dataclass(slots=True)
class Usage:
    """All that is remembered about one member of one pool."""

    day: MemberDay = field(default_factory=MemberDay)
    window: list[Second] = field(default_factory=list)
    account: str | None = None
    """The config entry that the member belonged to when this was counted."""
    switched_off: bool = False
    disabled: bool = False
    rejections: int = 0
    """Calls in a row that it could not do and another member could."""
    last_error: str | None = None
    latencies: list[float] = field(default_factory=list)
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    """By group of similar requests."""
    capabilities: Capabilities = field(default_factory=dict)

    def today(self, now: Moment) -> MemberDay:
        """Start a new day if one is due, and return today's counts for writing."""
        self.day = for_writing(self.day, now)
        return self.day

    def add_answer(self, now: Moment, seconds: float) -> None:
        """Count an answered call."""
        day = self.today(now)
        day.answered += 1
        day.latency_total += seconds
        day.latency_min = seconds if day.latency_min is None else min(day.latency_min, seconds)
        day.latency_max = max(day.latency_max or 0, seconds)
        self.latencies.append(seconds)
        del self.latencies[:-RECENT_LATENCIES]

    def add_failure(self, now: Moment, kind: str, message: str) -> None:
        """Count a failed attempt."""
        failures = self.today(now).failures
        failures[kind] = failures.get(kind, 0) + 1
        self.last_error = message

    def clear_counts(self) -> None:
        """Forget today."""
        self.day, self.window = MemberDay(), []
