"""Calls and latency for each member, and the pool's fallback rate."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import override

from homeassistant.components.sensor import (
    DOMAIN as SENSOR_DOMAIN,
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.const import MATCH_ALL, PERCENTAGE, EntityCategory, UnitOfTime
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from . import readings
from .coordinator import PoolConfigEntry, PoolCoordinator
from .entity import PoolEntity
from .member import Member
from .usage.counters import Moment, as_of

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class MemberSensorDescription(SensorEntityDescription):
    """A sensor that every member has."""

    read: Callable[[Member, Moment], readings.Reading]


MEMBER_SENSORS = (
    MemberSensorDescription(
        key="calls",
        translation_key="calls",
        entity_category=EntityCategory.DIAGNOSTIC,
        state_class=SensorStateClass.TOTAL_INCREASING,
        read=readings.calls,
    ),
    MemberSensorDescription(
        key="latency",
        translation_key="latency",
        entity_category=EntityCategory.DIAGNOSTIC,
        entity_registry_enabled_default=False,
        device_class=SensorDeviceClass.DURATION,
        state_class=SensorStateClass.MEASUREMENT,
        native_unit_of_measurement=UnitOfTime.SECONDS,
        suggested_display_precision=2,
        read=readings.latency,
    ),
)

FALLBACK_RATE = SensorEntityDescription(
    key="fallback_rate",
    translation_key="fallback_rate",
    entity_category=EntityCategory.DIAGNOSTIC,
    state_class=SensorStateClass.MEASUREMENT,
    native_unit_of_measurement=PERCENTAGE,
    suggested_display_precision=0,
)


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the sensors, and remove those of members that were dropped."""
    pool = entry.runtime_data
    sensors: list[SensorEntity] = [FallbackRateSensor(pool)]
    sensors += [MemberSensor(member, kind) for member in pool.members for kind in MEMBER_SENSORS]

    registry, wanted = er.async_get(hass), {sensor.unique_id for sensor in sensors}
    for registered in er.async_entries_for_config_entry(registry, entry.entry_id):
        if registered.domain == SENSOR_DOMAIN and registered.unique_id not in wanted:
            registry.async_remove(registered.entity_id)
    async_add_entities(sensors)


class MemberSensor(PoolEntity, SensorEntity):
    """One figure about one member."""

    entity_description: MemberSensorDescription
    # Most of them change with every call.
    _unrecorded_attributes = frozenset({MATCH_ALL})

    def __init__(self, member: Member, description: MemberSensorDescription) -> None:
        super().__init__(member.pool, member.settings.key, description.key)
        self.entity_description = description
        self._attr_translation_placeholders = {"member": member.settings.name}
        self._member = member

    @override
    def _is_concerned(self) -> bool:
        return self._member in self.coordinator.data.members

    @override
    def _read(self) -> object:
        reading = self.entity_description.read(self._member, self.coordinator.data.now)
        self._attr_native_value, self._attr_extra_state_attributes = reading
        return reading


class FallbackRateSensor(PoolEntity, SensorEntity):
    """The share of today's calls that needed more than one member."""

    entity_description = FALLBACK_RATE

    def __init__(self, pool: PoolCoordinator) -> None:
        super().__init__(pool, FALLBACK_RATE.key)

    @override
    def _read(self) -> object:
        pool = self.coordinator
        self._attr_native_value = readings.fallback_rate(as_of(pool.ledger.day, pool.data.now))
        return self._attr_native_value
