"""A switch for each member, which takes it out of this pool."""

import asyncio
from typing import Any, override

from homeassistant.components.switch import (
    DOMAIN as SWITCH_DOMAIN,
    SwitchEntity,
    SwitchEntityDescription,
)
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import ENABLED
from .coordinator import PoolConfigEntry
from .entity import MemberEntity, remove_others

PARALLEL_UPDATES = 0

_DESCRIPTION = SwitchEntityDescription(
    key=ENABLED, translation_key=ENABLED, entity_category=EntityCategory.CONFIG
)


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the switches, and remove those of members that were dropped."""
    coordinator = entry.runtime_data
    switches = [MemberSwitch(coordinator, m, _DESCRIPTION) for m in coordinator.pool.members]
    remove_others(hass, entry, SWITCH_DOMAIN, switches)
    async_add_entities(switches)


class MemberSwitch(MemberEntity, SwitchEntity):
    """While it is off, the member is not asked and not woken."""

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        """Ask the member again."""
        await self._switch(on=True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        """Stop asking the member."""
        await self._switch(on=False)

    async def _switch(self, *, on: bool) -> None:
        self.member.switch(on=on)
        await asyncio.sleep(0)  # The next step of an automation then sees the new states.

    @override
    def _read_member(self) -> object:
        self._attr_is_on = self.member.enabled
        self._attr_extra_state_attributes = {"member": self.member.entity_id}
        return self._attr_is_on, self._attr_extra_state_attributes
