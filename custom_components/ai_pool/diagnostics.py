"""Diagnostics. Nothing that goes in here has ever held a prompt, an answer or a key."""

from dataclasses import asdict
from typing import Any

from homeassistant.core import HomeAssistant

from . import readings
from .const import CONF_MEMBERS
from .coordinator import PoolConfigEntry
from .member import Member, moment
from .usage.counters import Moment, as_of


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: PoolConfigEntry
) -> dict[str, Any]:
    """Return the policy, the counters, every member and the last calls."""
    pool, now = entry.runtime_data, moment()
    policy, day = pool.settings.as_options(), as_of(pool.ledger.day, now)
    del policy[CONF_MEMBERS]
    return {
        "pool_type": pool.pool_type,
        "policy": policy,
        "today": {
            "calls": day.calls,
            "fallbacks": day.fallbacks,
            "unanswered": day.unanswered,
            "fallback_rate": readings.fallback_rate(day),
        },
        "members": [_member(member, now) for member in pool.members],
        "last_calls": [
            asdict(call) | {"time": readings.iso_time(call.time)} for call in pool.history
        ],
    }


def _member(member: Member, now: Moment) -> dict[str, Any]:
    answered, about = readings.calls(member, now)
    last, latency = readings.latency(member, now)
    return about | {
        "integration": member.identity.provider,
        "calls_today": answered,
        "latency": latency | {"last": last},
        "suspect": member.pace.suspect,
        "settings": asdict(member.settings),
    }
