"""A pool's usage, and the store that carries it across restarts."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import voluptuous as vol

from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.storage import Store

from ..const import DOMAIN, LOGGER
from .counters import Day, PoolDay, Second, Usage

STORE_VERSION = 1
SAVE_DELAY = 10

_COUNT = vol.All(int, vol.Range(0, 2**53))
_SECONDS = vol.All(vol.Any(int, float), vol.Range(0, 1e11))


def _record(cls: Callable[..., Any], **fields: Any) -> Any:
    """Validate a dataclass's fields. Absent ones take their defaults, unknown ones are dropped."""
    return vol.All(vol.Schema(fields, extra=vol.REMOVE_EXTRA), lambda values: cls(**values))


_POOL_DAY = _record(PoolDay, date=_COUNT, calls=_COUNT, fallbacks=_COUNT, unanswered=_COUNT)
_USAGE = _record(
    Usage,
    day=_record(
        Day,
        date=_COUNT,
        requests=_COUNT,
        answered=_COUNT,
        input_chars=_COUNT,
        input_tokens=vol.Maybe(_COUNT),
        output_tokens=vol.Maybe(_COUNT),
        failures={str: _COUNT},
        latency_total=_SECONDS,
        latency_min=vol.Maybe(_SECONDS),
        latency_max=vol.Maybe(_SECONDS),
        spent_until=_SECONDS,
    ),
    window=[_record(Second, time=_SECONDS, requests=_COUNT, chars=_COUNT)],
    cooldown_until=_SECONDS,
    cooldown_length=_SECONDS,
    refusals=_COUNT,
    disabled=bool,
    rejections=_COUNT,
    last_error=vol.Maybe(str),
    latencies=[_SECONDS],
    first_outputs=[_SECONDS],
    offer={str: [vol.Any(str, int)]},
)
_LAYOUT = vol.Schema({vol.Required("pool"): object, vol.Required("members"): dict}, extra=True)
_KEY = vol.Schema(vol.Maybe(str))


class Ledger:
    """The counters of one pool and its members."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        self.day = PoolDay()
        self.members: dict[str, Usage] = {}
        self.last_member: str | None = None
        """The key of the member whose reply the last caller got."""
        self._store = Store[dict[str, Any]](
            hass, STORE_VERSION, f"{DOMAIN}.{entry_id}", atomic_writes=True
        )
        self._save_pending = self._removed = False

    async def async_load(self) -> None:
        """Read the store. Whatever part of it is damaged starts from nothing."""
        try:
            if (stored := await self._store.async_load()) is None:
                return
            stored = _LAYOUT(stored)
        except HomeAssistantError, vol.Invalid, LookupError, TypeError, NotImplementedError:
            LOGGER.warning("Could not read %s, so its counts start again", self._store.key)
            return
        self.day = self._read(_POOL_DAY, stored["pool"]) or PoolDay()
        self.last_member = self._read(_KEY, stored.get("last_member"))
        for key, record in stored["members"].items():
            self.members[key] = self._read(_USAGE, record) or Usage()

    def _read(self, schema: Any, record: object) -> Any:
        try:
            return schema(record)
        except vol.Invalid, TypeError:
            LOGGER.warning("Part of %s is damaged, so those counts start again", self._store.key)
            return None

    @callback
    def keep_only(self, keys: Iterable[str]) -> None:
        """Hold a record for each of these members and for no other."""
        self.members = {key: self.members.get(key) or Usage() for key in keys}

    @callback
    def save_soon(self, *, at_once: bool = False) -> None:
        """Save within ten seconds. Asking the store again would put the write off."""
        if (at_once or not self._save_pending) and not self._removed:
            self._save_pending = True
            self._store.async_delay_save(self._snapshot, 0 if at_once else SAVE_DELAY)

    async def async_save(self) -> None:
        """Save now."""
        await self._store.async_save(self._snapshot())

    async def async_remove(self) -> None:
        """Delete the store for good, even if a call is still ending."""
        self._removed = True
        await self._store.async_remove()

    def _snapshot(self) -> dict[str, Any]:
        self._save_pending = False
        members = {key: asdict(usage) for key, usage in self.members.items()}
        return {"pool": asdict(self.day), "members": members, "last_member": self.last_member}
