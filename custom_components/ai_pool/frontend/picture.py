"""All that the card shows of a pool. It reads no sensor, so those may be disabled."""

from typing import Any

from homeassistant.const import Platform
from homeassistant.helpers import entity_registry as er

from ..const import DOMAIN, ENABLED
from ..pool import readings
from ..pool.identity import is_disabled
from ..pool.pool import Pool
from ..routing.member import Member
from ..routing.status import Standing
from ..usage.periods import Moment


def picture_of(pool: Pool | None) -> dict[str, Any]:
    """Return a pool's state, its members and its last calls."""
    if pool is None or pool.view is None:
        return {"loaded": False}
    now, router, entity_id = pool.now(), pool.router, pool.entity_id
    state, chosen = pool.hass.states.get(entity_id or ""), router.next_choice().member
    standings = {member: member.standing(now) for member in pool.members}
    is_ready = not readings.has_problem(standings)
    return {
        "loaded": True,
        "entry_id": pool.entry.entry_id,
        "entity_id": entity_id,
        "name": state.name if state else pool.entry.title,
        "pool_type": pool.pool_type,
        "strategy": pool.policy.strategy,
        "state": "ready" if is_ready else "limited" if chosen else "down",
        "next": chosen and chosen.entity_id,
        "waiting": router.waiting,
        "today": readings.today(router.day, now),
        "members": [_member(pool, member, standings[member], now) for member in standings],
        "last_calls": [readings.past_call(call) for call in router.history],
    }


def _member(pool: Pool, member: Member, standing: Standing, now: Moment) -> dict[str, Any]:
    hass = pool.hass
    switch = er.async_get(hass).async_get_entity_id(
        Platform.SWITCH, DOMAIN, pool.unique_id(member.key, ENABLED)
    )
    return readings.status(member, standing, now)[1] | {
        "entity_id": member.entity_id,
        "name": member.label,
        "model": member.model,
        "status": standing.status,
        "local": member.profile.local,
        "standby": member.standby,
        "disabled_in_home_assistant": is_disabled(hass, member.entity_id),
        "enabled": member.enabled,
        "switch": None if switch is None or is_disabled(hass, switch) else switch,
        "latency": readings.latency(member, standing, now)[1]["average_recent"],
        "answered_today": member.today(now).answered,
        "last_error": member.usage.last_error,
        "allowances": readings.allowances(member, now),
    }
