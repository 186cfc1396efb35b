"""The sensors of each member, and the pool's fallback rate."""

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
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import PoolConfigEntry, PoolCoordinator
from .entity import MemberEntity, PoolEntity, remove_others
from .pool import readings
from .routing.member import Member
from .routing.status import Standing, Status
from .usage.limits import Limit, Unit
from .usage.periods import Moment

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class MemberSensorDescription(SensorEntityDescription):
    """A sensor about one member."""

    entity_category: EntityCategory = EntityCategory.DIAGNOSTIC
    read: Callable[[Member, Standing, Moment], readings.Reading]


MEMBER_SENSORS = (
    MemberSensorDescription(
        key="calls",
        translation_key="calls",
        state_class=SensorStateClass.TOTAL_INCREASING,
        read=readings.calls,
    ),
    MemberSensorDescription(
        key="latency",
        translation_key="latency",
        entity_registry_enabled_default=False,
        device_class=SensorDeviceClass.DURATION,
        state_class=SensorStateClass.MEASUREMENT,
        native_unit_of_measurement=UnitOfTime.SECONDS,
        suggested_display_precision=2,
        read=readings.latency,
    ),
)
STATUS = MemberSensorDescription(
    key="status",
    translation_key="status",
    device_class=SensorDeviceClass.ENUM,
    options=[readings.OFFLINE if s is Status.UNAVAILABLE else s.value for s in Status],
    read=readings.status,
)
FALLBACK_RATE = SensorEntityDescription(
    key="fallback_rate",
    translation_key="fallback_rate",
    entity_category=EntityCategory.DIAGNOSTIC,
    state_class=SensorStateClass.MEASUREMENT,
    native_unit_of_measurement=PERCENTAGE,
    suggested_display_precision=0,
)
_UNITS = {Unit.MINUTES: (UnitOfTime.MINUTES, 1), Unit.USD: ("USD", 2)}


def describe_allowance(key: str, limit: Limit) -> MemberSensorDescription:
    """Describe the sensor for a member's daily limit, or for one of its budgets."""
    unit, digits = _UNITS.get(limit.counts, (None, 0))

    def read(member: Member, standing: Standing, now: Moment) -> readings.Reading:
        # A daily limit may have been learned again since the sensor was made.
        current = limit if limit.is_budget else member.meter.limit_for(limit.period, now)
        return readings.allowance(member, current, now) if current else (None, {})

    return MemberSensorDescription(
        key=key,
        translation_key=f"budget_{limit.counts}_{limit.period}" if limit.is_budget else key,
        native_unit_of_measurement=unit,
        suggested_display_precision=digits,
        read=read,
    )


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the sensors. That of a learned daily limit comes and goes with the limit."""
    coordinator = entry.runtime_data
    members = coordinator.pool.members
    lasting: list[SensorEntity] = [FallbackRateSensor(coordinator)]
    for member in members:
        lasting += [MemberSensor(coordinator, member, kind) for kind in MEMBER_SENSORS]
        lasting.append(StatusSensor(coordinator, member, STATUS))
    allowances: dict[Member, dict[str, MemberSensor]] = {member: {} for member in members}

    def sync(member: Member, now: Moment) -> bool:
        """Give a member one sensor for each of its limits, and tell whether any has changed."""
        limits, sensors = readings.limits_of(member, now), allowances[member]
        if limits.keys() == sensors.keys():
            return False
        new = {
            key: MemberSensor(coordinator, member, describe_allowance(key, limit))
            for key, limit in limits.items()
            if key not in sensors
        }
        allowances[member] = {key: sensors.get(key) or new[key] for key in limits}
        async_add_entities(new.values())
        return True

    def remove_unwanted() -> None:
        current = [sensor for sensors in allowances.values() for sensor in sensors.values()]
        remove_others(hass, entry, SENSOR_DOMAIN, lasting + current)

    @callback
    def follow_limits() -> None:
        update = coordinator.data
        if [member for member in update.members if sync(member, update.now)]:
            remove_unwanted()

    async_add_entities(lasting)
    for member in members:
        sync(member, coordinator.pool.now())
    remove_unwanted()
    entry.async_on_unload(coordinator.async_add_listener(follow_limits))


class _Sensor(MemberEntity, SensorEntity):
    entity_description: MemberSensorDescription

    @override
    def _read_member(self) -> object:
        coordinator, member = self.coordinator, self.member
        standing, now = coordinator.standings[member], coordinator.data.now
        reading = self.entity_description.read(member, standing, now)
        self._attr_native_value, self._attr_extra_state_attributes = reading
        return reading


class MemberSensor(_Sensor):
    """One figure about one member."""

    # Most of them change with every call.
    _unrecorded_attributes = frozenset({MATCH_ALL})


class StatusSensor(_Sensor):
    """A member's status. History keeps its reason too."""

    _unrecorded_attributes = frozenset({"until"})

    @override
    def _may_have_changed(self) -> bool:
        update = self.coordinator.data
        return update.everything or self.member in update.new_standing


class FallbackRateSensor(PoolEntity, SensorEntity):
    """The share of today's calls that needed more than one member."""

    entity_description = FALLBACK_RATE

    def __init__(self, coordinator: PoolCoordinator) -> None:
        super().__init__(coordinator, FALLBACK_RATE.key)

    @override
    def _read(self) -> object:
        today = readings.today(self.pool.router.day, self.coordinator.data.now)
        self._attr_native_value = today[FALLBACK_RATE.key]
        return self._attr_native_value
