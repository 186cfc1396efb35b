"""What a pool's entities share."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, override

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr, entity_registry as er
from homeassistant.helpers.entity import Entity, EntityDescription
from homeassistant.helpers.update_coordinator import CoordinatorEntity

from .compat.members import forget_name
from .const import DOMAIN
from .coordinator import PoolConfigEntry, PoolCoordinator
from .pool.texts import sentence
from .routing.member import Member
from .routing.outcomes import Unanswered
from .routing.status import OUT_OF_REACH
from .usage.counters import Capabilities


@callback
def remove_others(
    hass: HomeAssistant, entry: PoolConfigEntry, domain: str, wanted: Iterable[Entity]
) -> None:
    """Remove the pool's entities of one domain that are no longer wanted."""
    registry, unique_ids = er.async_get(hass), {entity.unique_id for entity in wanted}
    for registered in er.async_entries_for_config_entry(registry, entry.entry_id):
        if registered.domain == domain and registered.unique_id not in unique_ids:
            registry.async_remove(registered.entity_id)


class PoolEntity(CoordinatorEntity[PoolCoordinator]):
    """An entity on a pool's device. It is written only when what it shows has changed."""

    _attr_has_entity_name = True
    _shown: object = None

    def __init__(
        self, coordinator: PoolCoordinator, *parts: str, member: Member | None = None
    ) -> None:
        super().__init__(coordinator, member)
        self.pool = pool = coordinator.pool
        self._attr_unique_id = pool.unique_id(*parts)
        self._attr_device_info = dr.DeviceInfo(
            identifiers={(DOMAIN, pool.entry.entry_id)},
            name=pool.entry.title,
            model=sentence(pool.hass, f"{pool.pool_type}_pool"),
            entry_type=dr.DeviceEntryType.SERVICE,
        )

    @override
    async def async_added_to_hass(self) -> None:
        """Take a first reading."""
        await super().async_added_to_hass()
        self._shown = self._read()

    @callback
    @override
    def _handle_coordinator_update(self) -> None:
        if self._may_have_changed() and (reading := self._read()) != self._shown:
            self._shown = reading
            self.async_write_ha_state()

    def _may_have_changed(self) -> bool:
        """Tell, cheaply, whether the latest update can have changed this entity."""
        return True

    def _read(self) -> object:
        """Set this entity's attributes, and return something that changes with them."""
        return None


class MemberEntity(PoolEntity):
    """An entity about one member, and named after it."""

    def __init__(
        self, coordinator: PoolCoordinator, member: Member, description: EntityDescription
    ) -> None:
        super().__init__(coordinator, member.key, description.key, member=member)
        self.entity_description = description
        self.member = member
        self._attr_translation_placeholders = {"member": member.label}

    @abstractmethod
    def _read_member(self) -> object:
        """Set this entity's attributes, and return something that changes with them."""

    @override
    def _read(self) -> object:
        if (label := self.member.label) != self._attr_translation_placeholders["member"]:
            self._attr_translation_placeholders = {"member": label}
            forget_name(self)
        return label, self._read_member()


class FrontEntity(PoolEntity):
    """The entity that callers use. It can do whatever some member can."""

    _attr_name: str | None = None
    _unrecorded_attributes = frozenset({"last_member"})

    def __init__(self, coordinator: PoolCoordinator) -> None:
        super().__init__(coordinator)
        self.capabilities: Capabilities = {}
        self._refresh()

    @abstractmethod
    def _capabilities_of(self, member: Any) -> Capabilities:
        """Return what a loaded member entity can do."""

    def _refreshed(self) -> None:
        """Bring the entity's own attributes in line with `capabilities`."""

    @property
    def member_features(self) -> int:
        """Return the feature flags that any member has."""
        flags = 0
        for features in self.capabilities.get("features", ()):
            flags |= features if isinstance(features, int) else 0
        return flags

    @property
    @override
    def available(self) -> bool:
        """Tell whether anybody could be asked."""
        standings = self.coordinator.standings.values()
        return any(standing.status not in OUT_OF_REACH for standing in standings)

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            yield
        except Unanswered as unanswered:
            raise self.pool.error(unanswered) from None

    def _refresh(self) -> None:
        """Join the members' capabilities. One that is not loaded keeps those that it last had."""
        joined: dict[str, dict[str | int, None]] = {}
        for member in self.pool.members:
            if (entity := self.pool.entity_of(member)) is not None:
                member.set_capabilities(self._capabilities_of(entity))
            for name, values in member.usage.capabilities.items():
                joined.setdefault(name, {}).update(dict.fromkeys(values))
        self.capabilities = {name: list(values) for name, values in joined.items()}
        self._refreshed()

    @override
    def _read(self) -> object:
        pool = self.pool
        if self.coordinator.data.everything or self._shown is None:
            self._refresh()
        member = pool.member_with_key(pool.router.last_member)
        self._attr_extra_state_attributes = {"last_member": member and member.entity_id}
        return self.available, self._attr_extra_state_attributes, self.supported_features, self.name
