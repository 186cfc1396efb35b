"""One provider allowance, drawn on by one member or several."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from .counters import MINUTE, Moment, Usage, as_of

GEMINI = "google_generative_ai_conversation"
FREE_MODELS = ":free"
"""OpenRouter's suffix for the models that share one daily allowance."""

_PACIFIC = ZoneInfo("America/Los_Angeles")
_SHORTEST_WAIT, _LONGEST_WAIT = 1, 3600
_MOST_DOUBLINGS = 3


def next_midnight(now: float, zone: tzinfo) -> float:
    """Return the start of the next day in a time zone."""
    tomorrow = datetime.fromtimestamp(now, zone).date() + timedelta(days=1)
    return datetime.combine(tomorrow, time(), zone).timestamp()


def quota_returns(
    now: float, home: tzinfo, wait: float | None, provider: str | None, model: str | None
) -> float:
    """Return when to trust a spent member again: its provider's reset, or local midnight."""
    reset = midnight = next_midnight(now, home)
    if wait is not None:
        reset = now + wait
    elif provider == GEMINI:
        reset = next_midnight(now, _PACIFIC)
    elif model and model.endswith(FREE_MODELS):
        reset = next_midnight(now, UTC)
    return min(reset, midnight)


class Allowance:
    """The sum of what its sharers have used, and the latest of their marks."""

    __slots__ = ("_usages",)

    def __init__(self, usages: Sequence[Usage]) -> None:
        self._usages = usages

    def requests_today(self, now: Moment) -> int:
        """Return the requests that count against a daily limit."""
        return sum([as_of(usage.day, now).requests for usage in self._usages])

    def requests_last_minute(self, now: Moment) -> int:
        """Return the requests that count against a per-minute limit."""
        return sum([second.requests for usage in self._usages for second in usage.last_minute(now)])

    def spent_until(self, now: Moment) -> float | None:
        """Return the end of the provider's quota mark, if one holds."""
        until = max([as_of(usage.day, now).spent_until for usage in self._usages])
        return until if until > now.time else None

    def cooling_until(self, now: Moment) -> float | None:
        """Return the end of the cooldown, if one holds."""
        until = max([usage.cooling_until(now) for usage in self._usages])
        return until if until > now.time else None

    def next_change(self, now: Moment) -> float | None:
        """Return when a wait ends or a request leaves the minute's window."""
        ends = [self.spent_until(now), self.cooling_until(now)]
        ends += [w[0].time + MINUTE for usage in self._usages if (w := usage.last_minute(now))]
        return min(filter(None, ends), default=None)

    def start_cooldown(self, usage: Usage, now: Moment, usual: float, wait: float | None) -> None:
        """Put the sharer that was refused into cooldown."""
        if wait is not None:
            length = min(max(wait, _SHORTEST_WAIT), _LONGEST_WAIT)
        else:
            refusals = max(sharer.refusals for sharer in self._usages)
            # Requests that were already on their way are refused too, and are no news.
            usage.refusals = refusals if refusals and self.cooling_until(now) else refusals + 1
            length = usual * 2 ** min(usage.refusals - 1, _MOST_DOUBLINGS)
            length = max(length, usage.cooling_until(now) - now.time)
        usage.cooldown_until, usage.cooldown_length = now.time + length, length
