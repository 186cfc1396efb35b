"""Which members, across all pools, draw on the same allowance."""

from collections import defaultdict
from typing import TYPE_CHECKING

from homeassistant.core import HomeAssistant, callback
from homeassistant.util.hass_dict import HassKey

from .const import DOMAIN

if TYPE_CHECKING:
    from .coordinator import PoolCoordinator
    from .member import Member

POOLS: HassKey[dict[str, PoolCoordinator]] = HassKey(DOMAIN)
"""The latest coordinator of each entry. It stays while the entry is unloaded, because what that
pool has spent today is still spent."""


@callback
def regroup(hass: HomeAssistant) -> None:
    """Tell every member who its sharers are, and have every pool show it."""
    pools = hass.data[POOLS].values()
    groups: dict[object, list[Member]] = defaultdict(list)
    for pool in pools:
        for member in pool.members:
            entity = member.settings.registry_id or member.settings.entity_id
            groups[member.identity.allowance or entity].append(member)
    for sharers in groups.values():
        for member in sharers:
            member.share_with(sharers)
    for pool in pools:
        pool.review()
