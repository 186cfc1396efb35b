"""AI Pool: one AI task, conversation or speech entity in front of several."""

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from .const import CONF_POOL_TYPE, DOMAIN
from .coordinator import PoolConfigEntry, PoolCoordinator
from .failures.logged import start_overhearing
from .services import async_setup_services
from .sharing import POOLS, regroup
from .usage.ledger import Ledger
from .watcher import Watcher

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Set up what all pools share."""
    hass.data[POOLS] = {}
    async_setup_services(hass)
    start_overhearing()
    return True


async def async_setup_entry(hass: HomeAssistant, entry: PoolConfigEntry) -> bool:
    """Start a pool. It loads whether or not its members have."""
    if previous := hass.data[POOLS].get(entry.entry_id):
        ledger = previous.ledger
        for usage in ledger.members.values():  # A reload re-admits; a restart does not.
            usage.disabled = False
        ledger.save_soon()
    else:
        ledger = Ledger(hass, entry.entry_id)
        await ledger.async_load()

    entry.runtime_data = pool = PoolCoordinator(hass, entry, ledger)
    hass.data[POOLS][entry.entry_id] = pool
    if previous:
        pool.history = previous.history
    Watcher(pool).start()
    pool.start()
    entry.async_on_unload(pool.stop)
    await hass.config_entries.async_forward_entry_setups(entry, _platforms(entry))
    return True


async def async_unload_entry(hass: HomeAssistant, entry: PoolConfigEntry) -> bool:
    """Stop a pool. Home Assistant then cancels its attempts, which are the entry's tasks."""
    unloaded = await hass.config_entries.async_unload_platforms(entry, _platforms(entry))
    await entry.runtime_data.ledger.async_save()
    return unloaded


async def async_remove_entry(hass: HomeAssistant, entry: PoolConfigEntry) -> None:
    """Forget a pool's usage."""
    if pool := hass.data.get(POOLS, {}).pop(entry.entry_id, None):
        regroup(hass)
    await (pool.ledger if pool else Ledger(hass, entry.entry_id)).async_remove()


def _platforms(entry: PoolConfigEntry) -> list[Platform]:
    return [Platform(entry.data[CONF_POOL_TYPE]), Platform.BINARY_SENSOR, Platform.SENSOR]
