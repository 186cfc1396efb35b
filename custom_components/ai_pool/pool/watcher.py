"""Keep every pool in step with its members' entities and config entries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.config_entries import (
    SIGNAL_CONFIG_ENTRY_CHANGED,
    ConfigEntry,
    ConfigEntryChange,
    ConfigEntryState,
)
from homeassistant.const import (
    EVENT_CORE_CONFIG_UPDATE,
    EVENT_HOMEASSISTANT_STARTED,
    EVENT_STATE_CHANGED,
    STATE_UNAVAILABLE,
)
from homeassistant.core import Event, EventStateChangedData, HomeAssistant, callback
from homeassistant.helpers import device_registry as dr, entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from .pool import Pool


@dataclass(slots=True)
class _Account:
    """What was last seen of a member's config entry."""

    data: Mapping[str, Any]
    state: ConfigEntryState | None = None
    was_set_up: bool = False

    def renewed(self, entry: ConfigEntry) -> bool:
        """Tell whether it has new credentials or was reloaded. Its first load is not a reload."""
        loaded = entry.state is ConfigEntryState.LOADED
        renewed = entry.data != self.data or (
            loaded and self.was_set_up and entry.state is not self.state
        )
        self.data, self.state = entry.data, entry.state
        self.was_set_up |= loaded or entry.state is ConfigEntryState.SETUP_ERROR
        return renewed


type _Index = defaultdict[str, set[Pool]]


class Watcher:
    """Listens once for the whole home, and tells only the pools that a change is about."""

    def __init__(self, hass: HomeAssistant, pools: Mapping[str, Pool]) -> None:
        self._hass, self._pools = hass, pools
        self._accounts: dict[str, _Account] = {}
        self._by_member: _Index = defaultdict(set)
        self._switches: set[str] = set()
        self._by_any_entity: _Index = defaultdict(set)

    @callback
    def start(self) -> None:
        """Listen for as long as Home Assistant runs."""
        hass = self._hass
        refresh_all = callback(lambda _: self._refresh(self._pools.values()))
        # Home Assistant's helper for this tells of a change a moment later. In that moment a
        # call could reach a member whose `only_when` has just been switched off.
        hass.bus.async_listen(EVENT_STATE_CHANGED, self._state_changed, self._is_watched)
        hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, self._registry_changed)
        hass.bus.async_listen(dr.EVENT_DEVICE_REGISTRY_UPDATED, self._device_changed)
        hass.bus.async_listen(EVENT_CORE_CONFIG_UPDATE, refresh_all)
        hass.bus.async_listen(EVENT_HOMEASSISTANT_STARTED, refresh_all)
        async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._entry_changed)

    @callback
    def update_index(self) -> None:
        """Note which entities and config entries the pools now depend on."""
        for index in (self._by_member, self._switches, self._by_any_entity):
            index.clear()
        accounts = {}
        for pool in self._pools.values():
            for member in pool.members:
                settings, entry_id = member.settings, member.profile.entry_id
                self._by_member[settings.entity_id].add(pool)
                if settings.only_when:
                    self._switches.add(settings.only_when)
                for entity_id in filter(
                    None, (member.entity_id, settings.only_when, settings.wake)
                ):
                    self._by_any_entity[entity_id].add(pool)
                if entry_id and (account := self._account(entry_id)):
                    accounts[entry_id] = self._accounts[entry_id] = account
        self._accounts = accounts

    def _account(self, entry_id: str) -> _Account | None:
        if entry_id in self._accounts:
            return self._accounts[entry_id]
        if (entry := self._hass.config_entries.async_get_entry(entry_id)) is None:
            return None
        account = _Account(entry.data)
        account.renewed(entry)
        return account

    def _refresh(self, pools: Iterable[Pool], renamed: Mapping[str, str] | None = None) -> None:
        index_is_old = False
        for pool in list(pools):
            before = _depends_on(pool)
            pool.refresh_members(renamed or {})
            index_is_old |= before != _depends_on(pool)
        if index_is_old:
            self.update_index()

    @callback
    def _is_watched(self, data: EventStateChangedData) -> bool:
        return data["entity_id"] in self._by_any_entity

    @callback
    def _state_changed(self, event: Event[EventStateChangedData]) -> None:
        data = event.data
        entity_id, old, new = data["entity_id"], data["old_state"], data["new_state"]
        if old is None or new is None:
            pools = self._by_any_entity.get(entity_id)
        elif entity_id in self._switches:
            pools = self._by_any_entity[entity_id] if old.state != new.state else None
        # A member's state is the time of its last call, which is no news.
        elif STATE_UNAVAILABLE in (old.state, new.state) or old.attributes != new.attributes:
            pools = self._by_member.get(entity_id)
        else:
            return
        self._refresh(pools or ())

    @callback
    def _registry_changed(self, event: Event[er.EventEntityRegistryUpdatedData]) -> None:
        entity_id, old_id = event.data["entity_id"], event.data.get("old_entity_id")
        pools = {*self._by_any_entity.get(entity_id, ())}
        if isinstance(old_id, str):
            self._refresh(pools | self._by_any_entity.get(old_id, set()), {old_id: entity_id})
        else:
            self._refresh(pools)

    @callback
    def _device_changed(self, event: Event[dr.EventDeviceRegistryUpdatedData]) -> None:
        """Follow the name of a member that is not loaded, and so does not write its state."""
        entities = er.async_entries_for_device(
            er.async_get(self._hass), event.data["device_id"], include_disabled_entities=True
        )
        self._refresh({pool for e in entities for pool in self._by_member.get(e.entity_id, ())})

    @callback
    def _entry_changed(self, _change: ConfigEntryChange, entry: ConfigEntry) -> None:
        if (pool := self._pools.get(entry.entry_id)) and pool.view:
            pool.view.schedule_refresh()  # It may have a new name.
        if (account := self._accounts.get(entry.entry_id)) and account.renewed(entry):
            members = {
                member: pool
                for pool in self._pools.values()
                for member in pool.members
                if member.profile.entry_id == entry.entry_id
            }
            for member in members:
                member.readmit()
            self._refresh(set(members.values()))  # Its key or its address may be new.


def _depends_on(pool: Pool) -> list[object]:
    return [(member.settings, member.profile.entry_id) for member in pool.members]
