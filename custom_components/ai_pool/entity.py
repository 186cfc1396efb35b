"""What a pool's entities share."""

from abc import abstractmethod
from typing import Any, override

from homeassistant.core import callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.device_registry import DeviceEntryType, DeviceInfo
from homeassistant.helpers.update_coordinator import CoordinatorEntity

from .const import DOMAIN, OUT_OF_REACH
from .coordinator import PoolCoordinator
from .routing.call import Unanswered
from .texts import sentence
from .usage.counters import Offer


def unique_id(pool: PoolCoordinator, *parts: str) -> str:
    """Return the unique id of one of a pool's entities."""
    return "_".join((pool.config_entry.entry_id, *parts))


class PoolEntity(CoordinatorEntity[PoolCoordinator]):
    """An entity on a pool's device. It is written only when what it shows has changed."""

    _attr_has_entity_name = True
    _shown: object = None

    def __init__(self, pool: PoolCoordinator, *parts: str) -> None:
        super().__init__(pool)
        self._attr_unique_id = unique_id(pool, *parts)
        self._attr_device_info = DeviceInfo(
            identifiers={(DOMAIN, pool.config_entry.entry_id)},
            name=pool.config_entry.title,
            model=sentence(pool.hass, f"{pool.pool_type}_pool"),
            entry_type=DeviceEntryType.SERVICE,
        )

    @override
    async def async_added_to_hass(self) -> None:
        """Take a first reading."""
        await super().async_added_to_hass()
        self._shown = self._read()

    @callback
    @override
    def _handle_coordinator_update(self) -> None:
        if self._is_concerned() and (reading := self._read()) != self._shown:
            self._shown = reading
            self.async_write_ha_state()

    def _is_concerned(self) -> bool:
        """Tell, cheaply, whether the latest update can have changed this entity."""
        return True

    @abstractmethod
    def _read(self) -> object:
        """Set this entity's attributes, and return something that changes with them."""


class FrontEntity(PoolEntity):
    """The entity that callers use. It offers whatever some member offers."""

    _attr_name: str | None = None
    _unrecorded_attributes = frozenset({"last_member"})

    def __init__(self, pool: PoolCoordinator) -> None:
        super().__init__(pool)
        self.offered: Offer = {}
        self._read_offers()
        self._offer_changed()

    @abstractmethod
    def _offer_of(self, member: Any) -> Offer:
        """Return what a loaded member entity can do."""

    def _offer_changed(self) -> None:
        """Bring the entity's own attributes in line with `offered`."""

    @property
    def offered_features(self) -> int:
        """Return the feature flags that any member has."""
        flags = 0
        for features in self.offered.get("features", ()):
            flags |= features if isinstance(features, int) else 0
        return flags

    @override
    async def async_added_to_hass(self) -> None:
        """Follow the members' offers."""
        self.coordinator.read_offers = self._read_offers
        self._read_offers()
        await super().async_added_to_hass()

    def _read_offers(self) -> None:
        """Unite the members' offers. One that is not loaded keeps the offer that it last made."""
        pool = self.coordinator
        united: dict[str, dict[str | int, None]] = {}
        for member in pool.members:
            entity = member.entity
            if entity is not None and (offer := self._offer_of(entity)) != member.usage.offer:
                member.usage.offer = offer
                pool.ledger.save_soon()
            for name, values in member.usage.offer.items():
                united.setdefault(name, {}).update(dict.fromkeys(values))
        offered = {name: list(values) for name, values in united.items()}
        if offered != self.offered:
            self.offered = offered
            self._offer_changed()

    @property
    @override
    def available(self) -> bool:
        """Tell whether anybody could be asked."""
        return not OUT_OF_REACH.issuperset(self.coordinator.statuses.values())

    @override
    def _read(self) -> object:
        pool = self.coordinator
        member = pool.by_key.get(pool.ledger.last_member or "")
        self._attr_extra_state_attributes = {"last_member": member and member.settings.entity_id}
        return self.available, self._attr_extra_state_attributes, self.supported_features

    def _error(self, unanswered: Unanswered) -> HomeAssistantError:
        """Return the translated error for a call that nobody answered."""
        return HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key=unanswered.reason,
            translation_placeholders={
                "pool": self.coordinator.config_entry.title,
                "failures": unanswered.failures,
            },
        )
