"""The problem sensor."""

from datetime import timedelta
from typing import override

from homeassistant.components.binary_sensor import BinarySensorDeviceClass, BinarySensorEntity
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import Status
from .coordinator import PoolConfigEntry
from .entity import PoolEntity

PARALLEL_UPDATES = 0
SCAN_INTERVAL = timedelta(minutes=1)


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the problem sensor."""
    async_add_entities([ProblemSensor(entry.runtime_data, "problem")])


class ProblemSensor(PoolEntity, BinarySensorEntity):
    """On while no regular member is healthy."""

    _attr_device_class = BinarySensorDeviceClass.PROBLEM
    _attr_entity_category = EntityCategory.DIAGNOSTIC

    @property
    @override
    def should_poll(self) -> bool:
        """Poll, which has the whole pool look again."""
        return True

    @override
    def _is_concerned(self) -> bool:
        return self.coordinator.data.statuses

    @override
    def _read(self) -> object:
        statuses = self.coordinator.statuses
        counted = [member for member in statuses if not member.settings.standby] or statuses
        self._attr_is_on = all(statuses[member] is not Status.HEALTHY for member in counted)
        self._attr_extra_state_attributes = {
            member.settings.entity_id: status.value for member, status in statuses.items()
        }
        return self._attr_extra_state_attributes
