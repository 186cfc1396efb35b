"""Counters and marks, as plain data. Every method is told the time."""

from dataclasses import dataclass, field
from typing import NamedTuple

RECENT_LATENCIES = 20
MINUTE = 60

type Offer = dict[str, list[str | int]]
"""What a member can do, such as its languages, as lists that a pool can unite."""


class Moment(NamedTuple):
    """A point in time, and the local day that it falls on."""

    time: float
    date: int


@dataclass(slots=True)
class Day:
    """One local day of a member."""

    date: int = 0
    requests: int = 0
    answered: int = 0
    input_chars: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    failures: dict[str, int] = field(default_factory=dict)
    latency_total: float = 0
    latency_min: float | None = None
    latency_max: float | None = None
    spent_until: float = 0
    """The provider's quota mark. It is kept here so that it never outlasts the day."""


@dataclass(slots=True)
class PoolDay:
    """One local day of a pool."""

    date: int = 0
    calls: int = 0
    fallbacks: int = 0
    unanswered: int = 0


def as_of[D: (Day, PoolDay)](day: D, now: Moment) -> D:
    """Return the counts to read: none, if the day is over. A clock set back forgets nothing."""
    return day if day.date >= now.date else type(day)(now.date)


def rolled[D: (Day, PoolDay)](day: D, now: Moment) -> D:
    """Return the counts to write. Redating keeps a wrong clock from freezing them for years."""
    day = as_of(day, now)
    day.date = now.date
    return day


@dataclass(slots=True)
class Second:
    """The requests of one second, which leave the window together."""

    time: float
    requests: int = 0
    chars: int = 0


@dataclass(slots=True)
class Usage:
    """All that is remembered about one member of one pool."""

    day: Day = field(default_factory=Day)
    window: list[Second] = field(default_factory=list)
    cooldown_until: float = 0
    cooldown_length: float = 0
    refusals: int = 0
    """Cooldowns of the pool's own length since the last success."""
    disabled: bool = False
    rejections: int = 0
    """Calls in a row that it could not do and another member could."""
    last_error: str | None = None
    latencies: list[float] = field(default_factory=list)
    first_outputs: list[float] = field(default_factory=list)
    offer: Offer = field(default_factory=dict)

    def roll(self, now: Moment) -> Day:
        """Start a new day if one is due, and return today's counts for writing."""
        self.day = rolled(self.day, now)
        return self.day

    def last_minute(self, now: Moment) -> list[Second]:
        """Return the requests of the last 60 seconds, oldest first."""
        window = self.window
        while window and window[0].time + MINUTE <= now.time:
            del window[0]
        if window and window[-1].time > now.time:  # The clock was set back.
            for second in window:
                second.time = min(second.time, now.time)
        return window

    def cooling_until(self, now: Moment) -> float:
        """Return the end of the cooldown, which a clock set back does not push away."""
        self.cooldown_until = min(self.cooldown_until, now.time + self.cooldown_length)
        return self.cooldown_until

    def add_sent(self, now: Moment, requests: int, chars: int) -> None:
        """Count requests, and characters of the caller's text."""
        day, window = self.roll(now), self.last_minute(now)
        day.requests += requests
        day.input_chars += chars
        if not window or int(window[-1].time) != int(now.time):
            window.append(Second(now.time))
        second = window[-1]
        second.time = now.time
        second.requests += requests
        second.chars += chars

    def add_tokens(self, now: Moment, way: str, tokens: int) -> None:
        """Count `input_tokens` or `output_tokens`."""
        day = self.roll(now)
        setattr(day, way, (getattr(day, way) or 0) + tokens)

    def add_answer(self, now: Moment, seconds: float) -> None:
        """Count an answered call."""
        day = self.roll(now)
        day.answered += 1
        day.latency_total += seconds
        day.latency_min = seconds if day.latency_min is None else min(day.latency_min, seconds)
        day.latency_max = max(day.latency_max or 0, seconds)
        self.latencies.append(seconds)
        del self.latencies[:-RECENT_LATENCIES]

    def add_failure(self, now: Moment, kind: str, message: str) -> None:
        """Count a failed attempt."""
        failures = self.roll(now).failures
        failures[kind] = failures.get(kind, 0) + 1
        self.last_error = message

    def clear_waits(self) -> None:
        """End the cooldown and the quota mark."""
        self.cooldown_until = self.day.spent_until = self.refusals = 0

    def readmit(self) -> None:
        """Give it a fresh start after its key or model may have been fixed."""
        self.disabled, self.rejections = False, 0

    def clear_counts(self) -> None:
        """Forget today."""
        self.day, self.window = Day(), []
