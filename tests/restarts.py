"""Start the same home again and again. Nothing but its storage lives through a restart."""

from contextlib import asynccontextmanager

from pytest_homeassistant_custom_component.common import async_test_home_assistant

from homeassistant import bootstrap, loader
from homeassistant.core import CoreState
from homeassistant.setup import async_setup_component
from tools.pools import Pool
from tools.providers import GEMINI, stand_in_providers


async def furnish(hass, folder):
    """Put a Home Assistant in Berlin, and give it the four domains that can be pooled."""
    hass.config.config_dir = str(folder)
    hass.config.media_dirs = {"local": str(folder)}
    await hass.config.async_update(time_zone="Europe/Berlin", internal_url="http://127.0.0.1:8123")
    for domain in ("homeassistant", "conversation", "ai_task", "stt", "tts"):
        assert await async_setup_component(hass, domain, {})
    await hass.async_block_till_done()


@asynccontextmanager
async def run_home(folder, *stubs):
    """Yield a started Home Assistant and its stand-ins, and shut it down in good order.

    The pools load first, and then their members. Gemini and OpenAI entries find the new stand-ins.
    """
    async with (
        async_test_home_assistant(None, False, str(folder), CoreState.not_running) as hass,
        stand_in_providers(hass) as providers,
    ):
        try:
            del hass.data[loader.DATA_CUSTOM_COMPONENTS]
            await bootstrap.async_load_base_functionality(hass)
            await furnish(hass, folder)
            for domain in sorted(hass.config_entries.async_domains()):
                assert await async_setup_component(hass, domain, {})
            for stub in stubs:
                await stub.join(hass)
            await hass.async_start()
            await hass.async_block_till_done()
            yield hass, providers
        finally:
            for entry in hass.config_entries.async_loaded_entries(GEMINI):
                await entry.runtime_data.aio.aclose()
            await hass.async_stop(force=True)


def pool_named(hass, title):
    (entry,) = [e for e in hass.config_entries.async_entries("ai_pool") if e.title == title]
    return Pool(hass, entry)
