"""The stored formats. Absent fields take their defaults, and unknown ones are dropped."""

from collections.abc import Callable
from typing import Any

import voluptuous as vol

from ..usage.account import Account, Spending
from ..usage.allowance import Allowance, ProviderDay, Wait
from ..usage.counters import MemberDay, PoolDay, Sample, Second, Usage

_COUNT = vol.All(int, vol.Range(0, 2**53))
_DATE = vol.All(int, vol.Range(0, 3_000_000))
_SECONDS = vol.All(vol.Any(int, float), vol.Range(0, 1e11))
_SIZE = vol.All(vol.Any(int, float), vol.Range(1, 1e11))
# It is far from every request's size, so these samples serve only until there are better ones.
_UNKNOWN_SIZE = 1e10


def _record(cls: Callable[..., Any], **fields: Any) -> Any:
    return vol.All(vol.Schema(fields, extra=vol.REMOVE_EXTRA), lambda values: cls(**values))


_WINDOW = [_record(Second, time=_SECONDS, requests=_COUNT, chars=_COUNT, answered=_COUNT)]
_WAIT = _record(Wait, since=_SECONDS, until=_SECONDS, stated=bool, tried=bool)
_SAMPLE = vol.All(vol.ExactSequence([_COUNT, _SECONDS, _SIZE]), Sample._make)


def _usage(
    first_outputs: list[float] | None = None, offer: dict[str, Any] | None = None, **fields: Any
) -> Usage:
    """Make a member's record. Format 1.1 has `first_outputs` and `offer`."""
    if first_outputs:
        fields["samples"] = {"any": [Sample(0, time, _UNKNOWN_SIZE) for time in first_outputs]}
    fields.setdefault("capabilities", offer or {})
    return Usage(**fields)


def _marks(
    day: dict[str, float] | None = None,
    cooldown_until: float = 0,
    cooldown_length: float = 0,
    **fields: Any,
) -> Allowance:
    """Make what a member's record adds to its allowance. Only format 1.1 has the waits."""
    cooldown = Wait(max(cooldown_until - cooldown_length, 0), cooldown_until)
    return Allowance(cooldown=cooldown, spent=Wait(0, (day or {}).get("spent_until", 0)), **fields)


POOL_LAYOUT = vol.Schema({vol.Required("pool"): object, vol.Required("members"): dict}, extra=True)
MEMBER_KEY = vol.Schema(vol.Maybe(str))
POOL_DAY = _record(PoolDay, date=_DATE, calls=_COUNT, fallbacks=_COUNT, unanswered=_COUNT)
USAGE = _record(
    _usage,
    day=_record(
        MemberDay,
        date=_DATE,
        requests=_COUNT,
        answered=_COUNT,
        input_chars=_COUNT,
        input_tokens=vol.Maybe(_COUNT),
        output_tokens=vol.Maybe(_COUNT),
        failures={str: _COUNT},
        latency_total=_SECONDS,
        latency_min=vol.Maybe(_SECONDS),
        latency_max=vol.Maybe(_SECONDS),
    ),
    window=_WINDOW,
    account=vol.Maybe(str),
    switched_off=bool,
    disabled=bool,
    rejections=_COUNT,
    last_error=vol.Maybe(str),
    latencies=[_SECONDS],
    samples={str: [_SAMPLE]},
    capabilities={str: [vol.Any(str, int)]},
    first_outputs=[_SECONDS],
    offer={str: [vol.Any(str, int)]},
)
MEMBER_MARKS = _record(
    _marks,
    day=_record(dict, spent_until=_SECONDS),
    window=_WINDOW,
    cooldown_until=_SECONDS,
    cooldown_length=_SECONDS,
    refusals=_COUNT,
)

HOME_LAYOUT = vol.Schema(
    {vol.Required("accounts"): dict, vol.Required("allowances"): {str: dict}}, extra=True
)
ACCOUNT = _record(
    Account,
    last_used=_SECONDS,
    spending=[
        _record(
            Spending,
            date=_DATE,
            model=str,
            requests=_COUNT,
            characters=_COUNT,
            seconds=_SECONDS,
            input_tokens=_COUNT,
            cached_tokens=_COUNT,
            output_tokens=_COUNT,
            estimated=bool,
        )
    ],
)
ALLOWANCE = _record(
    Allowance,
    day=_record(ProviderDay, date=_DATE, requests=_COUNT, answered=_COUNT, last_used=_SECONDS),
    window=_WINDOW,
    cooldown=_WAIT,
    refusals=_COUNT,
    spent=_WAIT,
    rest=_WAIT,
    rest_length=_SECONDS,
    learned_rpm=vol.Maybe(_COUNT),
    learned_rpm_at=_SECONDS,
    learned_daily=vol.Maybe(_COUNT),
)
