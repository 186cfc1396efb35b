"""The figures that sensors and diagnostics show."""

from statistics import fmean
from typing import Any

from homeassistant.util import dt as dt_util

from .member import Member
from .usage.allowance import next_midnight
from .usage.counters import Moment, PoolDay

type Reading = tuple[float | None, dict[str, Any]]
"""A sensor's value and its attributes."""


def calls(member: Member, now: Moment) -> Reading:
    """Return the calls that a member answered today, and all about its allowance."""
    settings, day, window = member.settings, member.today(now), member.usage.last_minute(now)
    left = member.left_today(now)
    spent_until = exhausted_until = member.allowance.spent_until(now)
    if left == 0:
        exhausted_until = next_midnight(now.time, dt_util.get_default_time_zone())
    sharers = {sharer.settings.entity_id for sharer in member.sharers} - {settings.entity_id}
    return day.answered, {
        "member": settings.entity_id,
        "model": member.identity.model,
        "status": member.pool.statuses[member].value,
        "daily_limit": settings.daily_limit or None,
        "rpm_limit": settings.rpm_limit or None,
        "requests_today": day.requests,
        "requests_last_minute": sum([second.requests for second in window]),
        "rpd_remaining": left,
        "rpm_remaining": member.left_this_minute(now),
        "remaining": 0 if spent_until else left,
        "input_chars_today": day.input_chars,
        "input_chars_last_minute": sum([second.chars for second in window]),
        "input_tokens_today": day.input_tokens,
        "output_tokens_today": day.output_tokens,
        "success_rate": _percent(day.answered, day.answered + sum(day.failures.values())),
        "cooldown_until": iso_time(member.allowance.cooling_until(now)),
        "exhausted_until": iso_time(exhausted_until),
        "last_error": member.usage.last_error,
        "shared_with": sorted(sharers),
        **{f"failures_{kind}": count for kind, count in day.failures.items()},
    }


def latency(member: Member, now: Moment) -> Reading:
    """Return the seconds that a member's last answer took, and how that compares."""
    day, recent = member.today(now), member.usage.latencies
    return _seconds(recent[-1] if recent else None), {
        "member": member.settings.entity_id,
        "average_today": _seconds(day.latency_total / day.answered if day.answered else None),
        "min_today": _seconds(day.latency_min),
        "max_today": _seconds(day.latency_max),
        "average_recent": _seconds(fmean(recent) if recent else None),
    }


def fallback_rate(day: PoolDay) -> float | None:
    """Return the percentage of calls that needed more than one member."""
    return _percent(day.fallbacks, day.calls)


def iso_time(time: float | None) -> str | None:
    """Return a timestamp in the home's time zone."""
    return dt_util.as_local(dt_util.utc_from_timestamp(time)).isoformat() if time else None


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None


def _seconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)
