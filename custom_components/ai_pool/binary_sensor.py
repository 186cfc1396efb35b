"""The problem sensor."""

from typing import override

from homeassistant.components.binary_sensor import BinarySensorDeviceClass, BinarySensorEntity
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import PoolConfigEntry
from .entity import PoolEntity
from .pool import readings

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the problem sensor."""
    async_add_entities([ProblemSensor(entry.runtime_data, "problem")])


class ProblemSensor(PoolEntity, BinarySensorEntity):
    """On while no regular member is healthy."""

    _attr_device_class = BinarySensorDeviceClass.PROBLEM
    _attr_entity_category = EntityCategory.DIAGNOSTIC

    @override
    def _may_have_changed(self) -> bool:
        update = self.coordinator.data
        return update.everything or bool(update.new_standing)

    @override
    def _read(self) -> object:
        standings = self.coordinator.standings
        self._attr_is_on = readings.has_problem(standings)
        self._attr_extra_state_attributes = {
            member.entity_id: standing.status.value for member, standing in standings.items()
        }
        return self._attr_extra_state_attributes
