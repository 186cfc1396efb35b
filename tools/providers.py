"""Give a Home Assistant entries of the real provider integrations."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
import os
from types import MappingProxyType
from typing import Any
from unittest.mock import patch

from homeassistant import config_entries, loader
from homeassistant.config_entries import ConfigEntry, ConfigEntryState, ConfigSubentry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.util import slugify

from .standins import HOST, HttpStandIn, Script
from .standins.server import Server
from .standins.wyoming import WyomingStandIn

GEMINI, OPENAI = "google_generative_ai_conversation", "openai_conversation"
OLLAMA, LLAMA_CPP, WYOMING = "ollama", "llama_cpp", "wyoming"
OPEN_ROUTER = "open_router"


@dataclass
class Account:
    """One config entry, its entities by domain, and its stand-in's script."""

    entry: ConfigEntry
    entities: dict[str, str]
    script: Script
    server: Server | None = None
    """Its stand-in. While that is stopped, its port refuses connections."""


def _subentry(platform: str, title: str, settings: dict[str, Any]) -> dict[str, Any]:
    kind = "ai_task_data" if platform == "ai_task" else platform
    data = MappingProxyType(settings)
    return {"subentry_type": kind, "title": title, "unique_id": None, "data": data}


def _entities(
    hass: HomeAssistant, entry: ConfigEntry, subentry: str | None = None
) -> dict[str, str]:
    found = er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)
    return {e.domain: e.entity_id for e in found if subentry in (None, e.config_subentry_id)}


def _model_setting(domain: str) -> str:
    return "model" if domain in (OLLAMA, OPEN_ROUTER) else "chat_model"


@contextmanager
def _pointed_at(server: HttpStandIn) -> Iterator[None]:
    """Point the libraries that read their address from the environment."""
    addresses = {
        "GOOGLE_GEMINI_BASE_URL": server.url("gemini"),
        "OPENAI_BASE_URL": server.url("openai"),
        "NO_PROXY": HOST,
        "no_proxy": HOST,
    }
    with patch.dict(os.environ, addresses):
        yield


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
            _subentry(platform, title, settings)
            for platform, settings in (subentries or {}).items()
        ],
    )
    await hass.config_entries.async_add(entry)
    if entry.state is not ConfigEntryState.LOADED:
        raise RuntimeError(f"{title} did not load: {entry.reason}")
    return Account(entry, _entities(hass, entry), Script())


class Providers:
    """Adds accounts that talk to stand-ins."""

    def __init__(self, hass: HomeAssistant, server: HttpStandIn, stack: AsyncExitStack) -> None:
        self._hass, self.server, self._stack = hass, server, stack
        self._open_routers: dict[str, HttpStandIn] = {}

    async def add(
        self,
        domain: str,
        title: str,
        platforms: Iterable[str] = (),
        *,
        model: str = "stand-in",
        own_port: bool = False,
        streaming: bool = False,
        **settings: Any,
    ) -> Account:
        """Add an account. Its key is the slug of its title; `settings` go to each entity.

        With `own_port`, its server can be stopped alone. A Wyoming server always can.
        `streaming` is llama.cpp's setting of that name.
        """
        if domain == WYOMING:
            return await self._add_wyoming(title, converses="conversation" in platforms)
        key = slugify(title)
        server = await self._stack.enter_async_context(HttpStandIn()) if own_port else self.server
        if domain == OPEN_ROUTER:
            await self._point_open_router(key, server)
        address = {
            OLLAMA: {"url": server.url("ollama")},
            LLAMA_CPP: {"base_url": server.url("openai"), "streaming": streaming},
        }
        data = {"api_key": key} | address.get(domain, {})
        subentries = dict.fromkeys(platforms, {_model_setting(domain): model} | settings)
        with _pointed_at(server):
            account = await add_entry(self._hass, domain, title, data, subentries)
        self._close_later(account.entry)
        return replace(account, script=server.accounts[key], server=server)

    async def add_model(
        self, account: Account, platform: str, model: str, **settings: Any
    ) -> Account:
        """Give an account one more entity. The result has that entity, and its model's script."""
        entry = account.entry
        settings = {_model_setting(entry.domain): model} | settings
        subentry = ConfigSubentry(**_subentry(platform, f"{entry.title} {model}", settings))
        with _pointed_at(account.server):  # The entry loads again.
            self._hass.config_entries.async_add_subentry(entry, subentry)
            await self._hass.async_block_till_done()
        self._close_later(entry)
        scripts = account.server.accounts[entry.data["api_key"]].models
        return replace(
            account,
            entities=_entities(self._hass, entry, subentry.subentry_id),
            script=scripts.setdefault(model.removeprefix("models/"), Script()),
        )

    async def _add_wyoming(self, title: str, *, converses: bool) -> Account:
        server = await self._stack.enter_async_context(WyomingStandIn(title, converses=converses))
        account = await add_entry(self._hass, WYOMING, title, {"host": HOST, "port": server.port})
        return replace(account, script=server.account, server=server)

    async def _point_open_router(self, key: str, server: HttpStandIn) -> None:
        """Replace the address that the integration has in its code."""
        if not self._open_routers:
            integration = await loader.async_get_integration(self._hass, OPEN_ROUTER)
            module = await integration.async_get_component()
            real_client = module.AsyncOpenAI

            def client(**options: Any) -> Any:
                url = self._open_routers[options["api_key"]].url(OPEN_ROUTER)
                return real_client(**options | {"base_url": url})

            self._stack.enter_context(patch.object(module, "AsyncOpenAI", client))
        self._open_routers[key] = server

    def _close_later(self, entry: ConfigEntry) -> None:
        if entry.domain == GEMINI:  # The integration leaves its library's session open.
            self._stack.push_async_callback(entry.runtime_data.aio.aclose)


@asynccontextmanager
async def stand_in_providers(hass: HomeAssistant) -> AsyncIterator[Providers]:
    """Run the stand-ins."""
    async with AsyncExitStack() as stack:
        server = await stack.enter_async_context(HttpStandIn())
        stack.enter_context(_pointed_at(server))
        yield Providers(hass, server, stack)
