"""AI Pool: one AI task, conversation or speech entity in front of several."""

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ConfigEntryError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from .compat.logs import start_reading_logs
from .compat.tools import start_watching_actions
from .const import CONF_POOL_TYPE, DOMAIN
from .coordinator import PoolConfigEntry, PoolCoordinator
from .frontend import async_setup_card
from .pool.home import HOME, Home, async_remove_pool
from .pool.issues import FOREIGN_ENTRY
from .pool.options import is_foreign
from .services import async_setup_services

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
_PLATFORMS = (Platform.BINARY_SENSOR, Platform.BUTTON, Platform.SENSOR, Platform.SWITCH)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Set up what all pools share."""
    hass.data[HOME] = home = Home(hass)
    await home.async_start()
    async_setup_services(hass)
    start_reading_logs()
    start_watching_actions(hass)
    await async_setup_card(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: PoolConfigEntry) -> bool:
    """Start a pool. It loads whether or not its members have."""
    if is_foreign(entry):
        raise ConfigEntryError(translation_domain=DOMAIN, translation_key=FOREIGN_ENTRY)
    pool = await hass.data[HOME].async_load_pool(entry)
    entry.runtime_data = coordinator = PoolCoordinator(hass, entry, pool)
    entry.async_on_unload(coordinator.start())
    await hass.config_entries.async_forward_entry_setups(entry, _platforms(entry))
    return True


async def async_unload_entry(hass: HomeAssistant, entry: PoolConfigEntry) -> bool:
    """Take a pool's entities away. Its calls end too, unless this is a reload."""
    unloaded = await hass.config_entries.async_unload_platforms(entry, _platforms(entry))
    await hass.data[HOME].async_unload_pool(entry.runtime_data.pool)
    return unloaded


async def async_remove_entry(hass: HomeAssistant, entry: PoolConfigEntry) -> None:
    """Forget a pool's own counts."""
    await async_remove_pool(hass, entry)


def _platforms(entry: PoolConfigEntry) -> list[Platform]:
    return [Platform(entry.data[CONF_POOL_TYPE]), *_PLATFORMS]
