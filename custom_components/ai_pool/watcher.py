"""Keep a pool in step with its members' entities and config entries."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.config_entries import (
    SIGNAL_CONFIG_ENTRY_CHANGED,
    ConfigEntry,
    ConfigEntryChange,
    ConfigEntryState,
)
from homeassistant.const import EVENT_CORE_CONFIG_UPDATE, STATE_UNAVAILABLE
from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.helpers.start import async_at_started

from .coordinator import PoolCoordinator
from .identity import follow, identify
from .sharing import regroup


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


class Watcher:
    """Listens for everything outside a pool's calls that changes its members."""

    def __init__(self, pool: PoolCoordinator) -> None:
        self._pool, self._hass = pool, pool.hass
        self._accounts: dict[str, _Account] = {}
        self._watched: set[str] = set()
        self._switches: set[str] = set()
        self._untrack: CALLBACK_TYPE = lambda: None

    @callback
    def start(self) -> None:
        """Identify the members, and listen until the entry unloads."""
        hass, review = self._hass, callback(lambda _: self._pool.review())
        self._identify()
        for unsubscribe in (
            hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, self._registry_changed),
            hass.bus.async_listen(EVENT_CORE_CONFIG_UPDATE, review),
            async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._entry_changed),
            async_at_started(hass, review),
            lambda: self._untrack(),
        ):
            self._pool.config_entry.async_on_unload(unsubscribe)

    def _identify(self) -> None:
        hass, pool = self._hass, self._pool
        for member in pool.members:
            follow(hass, member.settings)
            member.identity = identify(hass, member.settings.entity_id)
            if (entry := member.identity.account) and entry.entry_id not in self._accounts:
                self._accounts[entry.entry_id] = account = _Account(entry.data)
                account.renewed(entry)
        self._switches = {m.only_when for m in pool.settings.members if m.only_when}
        watched = self._switches | {member.entity_id for member in pool.settings.members}
        if watched != self._watched:
            self._untrack()
            self._watched = watched
            self._untrack = async_track_state_change_event(hass, watched, self._state_changed)
        # Options that were just saved, with a reload on its way, must not be written over.
        if pool.config_entry.options == pool.saved_options:
            pool.saved_options = pool.settings.as_options()
            hass.config_entries.async_update_entry(pool.config_entry, options=pool.saved_options)
        regroup(hass)

    @callback
    def _state_changed(self, event: Event[EventStateChangedData]) -> None:
        old, new = event.data["old_state"], event.data["new_state"]
        if event.data["entity_id"] in self._switches:
            if old is None or new is None or old.state != new.state:
                self._pool.review()
        # A member's state is the time of its last call, which is no news.
        elif (
            old is None
            or new is None
            or STATE_UNAVAILABLE in (old.state, new.state)
            or old.attributes != new.attributes
        ):
            self._identify()

    @callback
    def _registry_changed(self, event: Event[er.EventEntityRegistryUpdatedData]) -> None:
        entity_id, old_id = event.data["entity_id"], event.data.get("old_entity_id")
        if entity_id not in self._watched and old_id not in self._watched:
            return
        for member in self._pool.settings.members:
            if old_id and member.only_when == old_id:
                member.only_when = entity_id
        self._identify()

    @callback
    def _entry_changed(self, _change: ConfigEntryChange, entry: ConfigEntry) -> None:
        if (account := self._accounts.get(entry.entry_id)) and account.renewed(entry):
            for member in self._pool.members:
                if member.identity.account is entry:
                    member.readmit()
