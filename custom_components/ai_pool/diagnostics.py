"""Diagnostics. Nothing that goes in here has ever held a prompt, an answer or a key."""

from dataclasses import asdict
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from .pool import readings
from .pool.home import HOME
from .routing.member import Member
from .usage.periods import Moment


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: ConfigEntry
) -> dict[str, Any]:
    """Return the policy, the counters, every member and the last calls."""
    if (pool := hass.data[HOME].pools.get(entry.entry_id)) is None:
        return {"state": entry.state.value}
    now, router = pool.now(), pool.router
    return {
        "pool_type": pool.pool_type,
        "policy": asdict(pool.policy),
        "today": readings.today(router.day, now),
        "waiting": router.waiting,
        "members": [_member(member, now) for member in pool.members],
        "last_calls": [readings.past_call(call) for call in router.history],
    }


def _member(member: Member, now: Moment) -> dict[str, Any]:
    standing = member.standing(now)
    answered, about = readings.calls(member, standing, now)
    last, latency = readings.latency(member, standing, now)
    return about | {
        "reason": standing.reason,
        "integration": member.profile.integration,
        "local": member.profile.local,
        "calls_today": answered,
        "latency": latency | {"last": last},
        "suspect": member.health.suspect,
        "allowances": readings.allowances(member, now),
        "settings": asdict(member.settings),
    }
