"""Give a Home Assistant entries of the real provider integrations."""

from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
import os
from types import MappingProxyType
from typing import Any
from unittest.mock import patch

from homeassistant import config_entries, loader
from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.util import slugify

from .standins import HOST, HttpStandIn, Script, WyomingStandIn

GEMINI, OPENAI = "google_generative_ai_conversation", "openai_conversation"
OLLAMA, LLAMA_CPP, WYOMING = "ollama", "llama_cpp", "wyoming"


@dataclass
class Account:
    """One config entry, its entities by domain, and its stand-in's script."""

    entry: ConfigEntry
    entities: dict[str, str]
    script: Script


async def add_entry(
    hass: HomeAssistant,
    domain: str,
    title: str,
    data: dict[str, Any],
    subentries: dict[str, dict[str, Any]] | None = None,
) -> Account:
    """Add a config entry without its flow. `subentries` has each platform's settings."""
    await (await loader.async_get_integration(hass, domain)).async_get_platform("config_flow")
    flow = config_entries.HANDLERS[domain]
    entry = ConfigEntry(
        domain=domain,
        title=title,
        data=data,
        options={},
        source="user",
        unique_id=None,
        version=flow.VERSION,
        minor_version=flow.MINOR_VERSION,
        discovery_keys=MappingProxyType({}),
        subentries_data=[
            {
                "subentry_type": "ai_task_data" if platform == "ai_task" else platform,
                "title": title,
                "unique_id": None,
                "data": settings,
            }
            for platform, settings in (subentries or {}).items()
        ],
    )
    await hass.config_entries.async_add(entry)
    if entry.state is not ConfigEntryState.LOADED:
        raise RuntimeError(f"{title} did not load: {entry.reason}")
    found = er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)
    return Account(entry, {entity.domain: entity.entity_id for entity in found}, Script())


class Providers:
    """Adds accounts that talk to stand-ins."""

    def __init__(self, hass: HomeAssistant, server: HttpStandIn, stack: AsyncExitStack) -> None:
        self._hass, self.server, self._stack = hass, server, stack

    async def add(
        self, domain: str, title: str, platforms: Iterable[str] = (), **settings: Any
    ) -> Account:
        """Add an account. Its key is the slug of its title; `settings` go to each entity."""
        key = slugify(title)
        if domain == WYOMING:
            server = await self._stack.enter_async_context(WyomingStandIn(title))
            account = await add_entry(
                self._hass, domain, title, {"host": HOST, "port": server.port}
            )
            account.script = server.account
            return account
        address = {
            OLLAMA: {"url": self.server.url("ollama")},
            LLAMA_CPP: {"base_url": self.server.url("openai")},
        }
        settings = {"model" if domain == OLLAMA else "chat_model": "stand-in"} | settings
        data = {"api_key": key} | address.get(domain, {})
        account = await add_entry(
            self._hass, domain, title, data, dict.fromkeys(platforms, settings)
        )
        account.script = self.server.accounts[key]
        if domain == GEMINI:  # The integration leaves its library's session open.
            self._stack.push_async_callback(account.entry.runtime_data.aio.aclose)
        return account


@asynccontextmanager
async def stand_in_providers(hass: HomeAssistant) -> AsyncIterator[Providers]:
    """Run the stand-ins, and point the libraries that read their address from the environment."""
    async with AsyncExitStack() as stack:
        server = await stack.enter_async_context(HttpStandIn())
        addresses = {
            "GOOGLE_GEMINI_BASE_URL": server.url("gemini"),
            "OPENAI_BASE_URL": server.url("openai"),
            "NO_PROXY": HOST,
            "no_proxy": HOST,
        }
        stack.enter_context(patch.dict(os.environ, addresses))
        yield Providers(hass, server, stack)
