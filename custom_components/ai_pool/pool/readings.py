"""The figures that sensors, diagnostics and the card show."""

from collections.abc import Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any

from ..routing.member import Member
from ..routing.recorder import PastCall
from ..routing.status import Standing, Status, end_of
from ..usage.counters import PoolDay, for_reading, last_minute
from ..usage.limits import Limit, Period, Unit
from ..usage.meter import Cause, Hold
from ..usage.periods import MINUTE, Moment
from .clock import iso_time

type Reading = tuple[float | str | None, dict[str, Any]]
"""A sensor's value and its attributes."""

OFFLINE = "offline"
"""Stands for the status `unavailable`, a word that Home Assistant keeps for itself."""

_DIGITS = {Unit.MINUTES: 2, Unit.USD: 6}


def calls(member: Member, standing: Standing, now: Moment) -> Reading:
    """Return the calls that a member answered today, and all about its allowance."""
    settings, meter, usage = member.settings, member.meter, member.usage
    day, window, holds = member.today(now), last_minute(usage.window, now), meter.holds(now)
    daily, minute = meter.balance_for(Period.DAY, now), meter.balance_for(Period.MINUTE, now)
    left = daily and daily.left
    sharers = {sharer.entity_id for sharer in member.sharers} - {member.entity_id}
    return day.answered, {
        "member": member.entity_id,
        "model": member.model,
        "status": standing.status.value,
        "daily_limit": settings.daily_limit or None,
        "rpm_limit": settings.rpm_limit or None,
        "learned_daily_limit": meter.allowance.learned_daily,
        "learned_rpm_limit": meter.allowance.current_rpm(now),
        "requests_today": day.requests,
        "requests_last_minute": sum([second.requests for second in window]),
        "rpd_remaining": left,
        "rpm_remaining": minute and minute.left,
        "remaining": 0 if _provider_says_spent(holds) else left,
        "input_chars_today": day.input_chars,
        "input_chars_last_minute": sum([second.chars for second in window]),
        "input_tokens_today": day.input_tokens,
        "output_tokens_today": day.output_tokens,
        "success_rate": _percent(day.answered, day.answered + sum(day.failures.values())),
        "cooldown_until": iso_time(end_of(Status.COOLING, holds)) if holds else None,
        "exhausted_until": iso_time(end_of(Status.EXHAUSTED, holds)) if holds else None,
        "last_error": usage.last_error,
        "shared_with": sorted(sharers),
        **{f"failures_{kind}": count for kind, count in day.failures.items()},
    }


def latency(member: Member, standing: Standing, now: Moment) -> Reading:
    """Return the seconds that a member's last answer took, and how that compares."""
    day, recent = member.today(now), member.usage.latencies
    return seconds(recent[-1] if recent else None), {
        "member": member.entity_id,
        "average_today": seconds(day.latency_total / day.answered if day.answered else None),
        "min_today": seconds(day.latency_min),
        "max_today": seconds(day.latency_max),
        "average_recent": seconds(fmean(recent) if recent else None),
    }


def status(member: Member, standing: Standing, now: Moment) -> Reading:
    """Return a member's status, with why and until when."""
    return OFFLINE if standing.status is Status.UNAVAILABLE else standing.status.value, {
        "member": member.entity_id,
        "reason": standing.reason.value,
        "until": iso_time(standing.until),
    }


def limits_of(member: Member, now: Moment) -> dict[str, Limit]:
    """Return its daily limit and its budgets, by keys that stay when an amount changes."""
    daily = member.meter.limit_for(Period.DAY, now)
    limits = {"daily_limit": daily} if daily else {}
    for budget in member.meter.budgets:
        key = f"budget_{budget.counts}_{budget.period}"
        while key in limits:
            key += "_more"
        limits[key] = budget
    return limits


def allowance(member: Member, limit: Limit, now: Moment) -> Reading:
    """Return what is left under a daily limit or a budget."""
    balance, digits = member.meter.balance(limit, now), _DIGITS.get(limit.counts, 0)
    spent = not limit.is_budget and _provider_says_spent(member.meter.holds(now))
    runs_out_at = balance.runs_out_at(now)
    return 0 if spent else round(balance.left, digits), {
        "member": member.entity_id,
        "counts": limit.counts.value,
        "period": limit.period.value,
        "limit": limit.amount,
        "used": round(balance.used, digits),
        "learned": limit.learned,
        "estimated": balance.estimated,
        "resets_at": iso_time(balance.resets_at),
        "runs_out_at": iso_time(runs_out_at and runs_out_at // MINUTE * MINUTE),
    }


def allowances(member: Member, now: Moment) -> list[dict[str, Any]]:
    """Return how its daily limit and each of its budgets stand."""
    found = []
    for limit in limits_of(member, now).values():
        left, about = allowance(member, limit, now)
        found.append(about | {"left": left, "budget": limit.is_budget})
    return found


def has_problem(standings: Mapping[Member, Standing]) -> bool:
    """Tell whether no regular member is healthy. Standbys count only if all are."""
    counted = [member for member in standings if not member.standby] or standings
    return all(standings[member].status is not Status.HEALTHY for member in counted)


def today(day: PoolDay, now: Moment) -> dict[str, Any]:
    """Return a pool's own counts."""
    day = for_reading(day, now)
    return {
        "calls": day.calls,
        "fallbacks": day.fallbacks,
        "unanswered": day.unanswered,
        "fallback_rate": _percent(day.fallbacks, day.calls),
    }


def past_call(call: PastCall) -> dict[str, Any]:
    """Return who was passed over and who was asked in one call."""
    return {
        "number": call.number,
        "time": iso_time(call.time),
        "outcome": call.outcome,
        "seconds": seconds(call.seconds),
        "waited": seconds(call.waited),
        "skipped": [{"member": member, "reason": why} for member, why in call.skipped.items()],
        "attempts": [
            asdict(attempt) | {"seconds": seconds(attempt.seconds)} for attempt in call.attempts
        ],
    }


def seconds(value: float | None) -> float | None:
    """Return a duration as it is shown."""
    return None if value is None else round(value, 3)


def _provider_says_spent(holds: list[Hold]) -> bool:
    return any(hold.cause is Cause.QUOTA for hold in holds)


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None
