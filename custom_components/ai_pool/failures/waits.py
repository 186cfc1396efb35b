"""How long a provider asks us to wait."""

from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
import re

from .evidence import Evidence

_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"\d{1,16}(?:\.\d{1,12})?"
_UNIT = r"(?:milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d)(?![a-z])"
_PART = re.compile(rf"({_NUMBER}) ?({_UNIT})")
_DURATION = rf"(?:{_NUMBER} ?{_UNIT}(?:,? (?:and )?)?){{1,4}}"
_STATED_DURATION = re.compile(
    r"(?:(?:try again|retry|resets?|available again) (?:in|after):?|wait(?: for)?"
    rf"|retrydelay\W{{1,4}}) ?(?:about |~)?({_DURATION})"
)
_STATED_TIME = re.compile(
    r"(?:regain access|resets?|try again) (?:on|at|after):? "
    r"(\d{4}-\d\d-\d\d)(?:(?: at |[ t])(\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?([+-]\d\d:\d\d)?)?"
)


def stated_waits(evidence: Evidence, text: str, now: float) -> list[float]:
    """Return each wait that the provider stated, in seconds, the most direct first."""
    headers, text = evidence.headers, text.lower()
    waits = [
        read_seconds(f"{headers.get('retry-after-ms')}ms", now),
        read_seconds(headers.get("retry-after", ""), now),
        read_seconds(evidence.retry_delay or "", now),
    ]
    if match := _STATED_DURATION.search(text):
        waits.append(read_seconds(match[1], now))
    if match := _STATED_TIME.search(text):
        waits.append(read_seconds(f"{match[1]}T{match[2] or '00:00'}{match[3] or ''}", now))
    waits.append(max(_resets(headers, now), default=None))
    return [wait for wait in waits if wait is not None]


def _resets(headers: dict[str, str], now: float) -> Iterator[float]:
    """Yield the resets of the limits that are used up. The others say nothing about a wait."""
    for name, value in headers.items():
        if (
            "ratelimit" in name
            and "reset" in name
            and headers.get(name.replace("reset", "remaining"), "0") == "0"
            and (wait := read_seconds(value, now)) is not None
        ):
            yield wait


def read_seconds(value: str, now: float) -> float | None:
    """Read seconds, an epoch time, a duration such as 7m12s, or a date."""
    value = value[:100].strip()
    if re.fullmatch(_NUMBER, value):
        number = float(value)
        if number > 1e12:
            return number / 1000 - now
        return number - now if number > 1e9 else number
    if re.fullmatch(_DURATION, value):
        return sum(
            float(number) * (_SECONDS.get(unit[:3]) or _SECONDS[unit[0]])
            for number, unit in _PART.findall(value)
        )
    try:
        parse = datetime.fromisoformat if value[:4].isdecimal() else parsedate_to_datetime
        moment = parse(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now
    except ValueError, OverflowError:
        return None
