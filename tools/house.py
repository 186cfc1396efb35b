"""Boot a real Home Assistant in this process, on loopback only."""

from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
import socket
import sys
import tempfile
from typing import Any
from unittest.mock import patch

from aiohttp import ThreadedResolver

from homeassistant import bootstrap, config_entries, loader
from homeassistant.components import http
from homeassistant.core import HomeAssistant
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import aiohttp_client
from homeassistant.setup import async_setup_component

from .standins import HOST

ROOT = Path(__file__).parents[1]
VOICE = (
    "homeassistant",
    "network",
    "http",
    "websocket_api",
    "conversation",
    "ai_task",
    "stt",
    "tts",
    "assist_pipeline",
)


class _Resolver(ThreadedResolver):
    """In place of Home Assistant's own, which joins the local network's mDNS group."""

    real_close = ThreadedResolver.close


def refuse_other_hosts(event: str, args: tuple[Any, ...]) -> None:
    """Audit hook: let nothing leave this machine, whichever library tries."""
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in (None, HOST, HOST.encode(), "localhost", "::1"):
        raise OSError(f"Only {HOST} may be reached, not {host}")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@asynccontextmanager
async def open_house(
    config_dir: Path | None = None,
    *,
    components: Iterable[str] = (),
    config: dict[str, Any] | None = None,
    port: int | None = None,
) -> AsyncIterator[HomeAssistant]:
    """Run Home Assistant with its voice components. A `config_dir` used before is a restart."""
    sys.addaudithook(refuse_other_hosts)
    load_config = http.async_load_config

    # A port given in YAML is only a trial, which Home Assistant reverts by restarting.
    async def on_loopback(*args: Any) -> dict[str, Any]:
        return {
            **await load_config(*args),
            "server_host": [HOST],
            "server_port": port or free_port(),
        }

    with ExitStack() as stack:
        root = config_dir or stack.enter_context(tempfile.TemporaryDirectory(prefix="ai-pool-"))
        stack.enter_context(patch.object(http, "async_load_config", on_loopback))
        stack.enter_context(
            patch.object(aiohttp_client, "_async_make_resolver", lambda _: _Resolver())
        )
        hass = HomeAssistant(str(root))
        hass.config.skip_pip = True
        try:
            await _boot(hass, (*VOICE, *components), config or {})
            yield hass
        finally:
            await hass.async_stop(force=True)


async def _boot(hass: HomeAssistant, components: Iterable[str], config: dict[str, Any]) -> None:
    """Do what Home Assistant's own start does, without the integrations that go online."""
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await loader.async_get_custom_components(hass)
    await bootstrap.async_load_base_functionality(hass)
    await async_process_ha_core_config(
        hass, {"time_zone": "UTC", **config.get("homeassistant", {})}
    )
    if "recorder" in components:
        bootstrap.recorder.async_initialize_recorder(hass)
    for domain in (*components, *hass.config_entries.async_domains()):
        if not await async_setup_component(hass, domain, config):
            raise RuntimeError(f"Could not set up {domain}")
    await hass.async_start()
    await hass.async_block_till_done()
