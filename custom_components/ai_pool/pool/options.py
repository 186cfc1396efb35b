"""Read a pool's config entry."""

from collections.abc import Mapping
from typing import Any

from homeassistant.config_entries import ConfigEntry

from ..const import CONF_MEMBERS, PoolType
from ..routing.settings import MemberSettings, Policy, Strategy

DEFAULT_POLICIES = {
    # Tasks spread over free tiers. A voice should not change from one call to the next.
    PoolType.AI_TASK: Policy(strategy=Strategy.ROUND_ROBIN.value, timeout=120, max_wait=120),
    PoolType.CONVERSATION: Policy(timeout=60),
    PoolType.STT: Policy(),
    PoolType.TTS: Policy(),
}


def is_foreign(entry: ConfigEntry) -> bool:
    """Tell whether another integration with the same domain wrote this entry."""
    return CONF_MEMBERS in entry.data or CONF_MEMBERS not in entry.options


def policy_of(pool_type: PoolType, options: Mapping[str, Any]) -> Policy:
    """Return how a pool routes."""
    return DEFAULT_POLICIES[pool_type].with_options(options)


def members_of(options: Mapping[str, Any]) -> list[MemberSettings]:
    """Return the settings of a pool's members."""
    return [MemberSettings.from_options(member) for member in options[CONF_MEMBERS]]


def with_member_changes(
    options: Mapping[str, Any], changes: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """Return the options with some fields of some members changed. `changes` is by member key."""
    members = [{**member, **changes.get(member["key"], {})} for member in options[CONF_MEMBERS]]
    return {**options, CONF_MEMBERS: members}
