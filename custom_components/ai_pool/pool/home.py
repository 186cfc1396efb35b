"""All pools of the home, from their start to their end."""

import asyncio

from homeassistant.config_entries import (
    SIGNAL_CONFIG_ENTRY_CHANGED,
    ConfigEntry,
    ConfigEntryChange,
    ConfigEntryState,
)
from homeassistant.const import EVENT_HOMEASSISTANT_STOP
from homeassistant.core import Event, HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.util.hass_dict import HassKey
from homeassistant.util.signal_type import SignalTypeFormat

from ..const import DOMAIN
from .commons import Commons
from .issues import sync_foreign_entries
from .options import is_foreign
from .pool import Pool
from .stores import PoolStore
from .watcher import Watcher

HOME: HassKey[Home] = HassKey(DOMAIN)
SIGNAL_POOL_SHOWN: SignalTypeFormat[()] = SignalTypeFormat(f"{DOMAIN}_shown_{{}}")
"""By entry id. The pool's entities were written, or it was loaded or unloaded."""


class Home:
    """Starts and stops pools. A reload does neither: it only gives a pool its new options."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self.pools: dict[str, Pool] = {}
        self._commons = Commons(hass)
        self._watcher = Watcher(hass, self.pools)

    async def async_start(self) -> None:
        """Load the allowances, and start listening."""
        hass = self._hass
        entries = hass.config_entries.async_entries(DOMAIN)
        await self._commons.async_load([entry for entry in entries if not is_foreign(entry)])
        self._watcher.start()
        sync_foreign_entries(hass)
        async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._entry_changed)
        hass.bus.async_listen_once(EVENT_HOMEASSISTANT_STOP, self._stop_all)

    async def async_load_pool(self, entry: ConfigEntry) -> Pool:
        """Return the entry's pool, with its present options."""
        if pool := self.pools.get(entry.entry_id):
            for member in pool.members:  # A reload re-admits. A restart does not.
                member.readmit(new_model=False)
        else:
            store = PoolStore(self._hass, entry.entry_id)
            pool = Pool(self._hass, entry, self._commons, store, await store.async_load())
            self.pools[entry.entry_id] = pool
        pool.configure()
        self._watcher.update_index()
        await self._commons.async_load_prices()
        return pool

    async def async_unload_pool(self, pool: Pool) -> None:
        """Save a pool, and stop it unless this is the first half of a reload."""
        await pool.async_save()
        self._hass.async_create_task(self._stop_unless_loaded(pool), f"{DOMAIN} stop")

    async def _stop_unless_loaded(self, pool: Pool) -> None:
        entry = pool.entry
        async with entry.setup_lock:  # A reload holds it until the entry is loaded again.
            if (
                entry.state is not ConfigEntryState.LOADED
                and self.pools.get(entry.entry_id) is pool
            ):
                self.stop_pool(pool)
                await asyncio.sleep(0)  # Its calls end, and are counted.
                await pool.async_save(last=True)

    @callback
    def stop_pool(self, pool: Pool) -> None:
        """End a pool's calls, and forget it."""
        del self.pools[pool.entry.entry_id]
        self._watcher.update_index()
        pool.stop()

    @callback
    def _stop_all(self, _event: Event) -> None:
        for pool in self.pools.values():
            pool.router.stop()

    @callback
    def _entry_changed(self, change: ConfigEntryChange, entry: ConfigEntry) -> None:
        if change is ConfigEntryChange.REMOVED:
            self._commons.forget_account(entry.entry_id)
        if entry.domain == DOMAIN and is_foreign(entry):
            sync_foreign_entries(self._hass)


async def async_remove_pool(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Delete a pool's own counts. What it has spent stays in the allowances."""
    if (home := hass.data.get(HOME)) and (pool := home.pools.get(entry.entry_id)):
        home.stop_pool(pool)
        await pool.async_remove_store()
    else:
        await PoolStore(hass, entry.entry_id).async_remove()
