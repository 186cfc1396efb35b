"""The two stores: one for each pool, and one for the allowances of the whole home."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import voluptuous as vol

from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.storage import Store

from ..const import DOMAIN, LOGGER
from ..usage.allowance import Allowance
from ..usage.counters import PoolDay, Usage
from ..usage.registry import Registry
from . import formats

SAVE_DELAY = 10

type Data = dict[str, Any]


class _Store:
    """Saves at most once in ten seconds. Whatever part is damaged starts from nothing."""

    def __init__(self, hass: HomeAssistant, name: str, minor_version: int) -> None:
        self._store = Store[Data](
            hass, 1, f"{DOMAIN}.{name}", atomic_writes=True, minor_version=minor_version
        )
        self._save_pending = self._closed = False

    @callback
    def save_soon(self, snapshot: Callable[[], Data], *, at_once: bool = False) -> None:
        """Save within ten seconds. Asking the store again would put the write off."""
        if (at_once or not self._save_pending) and not self._closed:

            def take() -> Data:
                self._save_pending = False
                return snapshot()

            self._save_pending = True
            self._store.async_delay_save(take, 0 if at_once else SAVE_DELAY)

    async def async_save(self, data: Data, *, last: bool = False) -> None:
        """Save now. After the `last` time nothing is written, even if a call is still ending."""
        self._save_pending, self._closed = False, last
        await self._store.async_save(data)

    async def async_remove(self) -> None:
        """Delete the store for good."""
        self._closed = True
        await self._store.async_remove()

    async def _async_load(self, layout: Any) -> Data | None:
        try:
            stored = await self._store.async_load()
            return None if stored is None else dict(layout(stored))
        except HomeAssistantError, vol.Invalid, LookupError, TypeError, NotImplementedError:
            LOGGER.warning("Could not read %s, so its counts start again", self._store.key)
            return None

    def _read(self, schema: Any, record: object) -> Any:
        try:
            return schema(record)
        except vol.Invalid, TypeError:
            LOGGER.warning("Part of %s is damaged, so those counts start again", self._store.key)
            return None

    def _read_all(self, schema: Any, records: Mapping[str, object]) -> dict[str, Any]:
        read = {key: self._read(schema, record) for key, record in records.items()}
        return {key: value for key, value in read.items() if value is not None}


@dataclass(slots=True)
class PoolCounts:
    """What a pool's store holds."""

    day: PoolDay = field(default_factory=PoolDay)
    members: dict[str, Usage] = field(default_factory=dict)
    last_member: str | None = None

    def as_data(self) -> Data:
        """Return it as it is stored."""
        members = {key: asdict(usage) for key, usage in self.members.items()}
        for member in members.values():  # The encoder takes no named tuples.
            member["samples"] = {key: [*map(list, v)] for key, v in member["samples"].items()}
        return {"pool": asdict(self.day), "members": members, "last_member": self.last_member}


class PoolStore(_Store):
    """The counts of one pool and its members."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        super().__init__(hass, entry_id, minor_version=2)

    async def async_load(self) -> PoolCounts:
        """Read the store."""
        if (stored := await self._async_load(formats.POOL_LAYOUT)) is None:
            return PoolCounts()
        return PoolCounts(
            self._read(formats.POOL_DAY, stored["pool"]) or PoolDay(),
            self._read_all(formats.USAGE, stored["members"]),
            self._read(formats.MEMBER_KEY, stored.get("last_member")),
        )

    async def async_load_shares(self) -> dict[str, tuple[Usage, Allowance]]:
        """Read what each member has added to its allowance: its counts, and its marks."""
        stored = await self._async_load(formats.POOL_LAYOUT) or {"members": {}}
        usages = self._read_all(formats.USAGE, stored["members"])
        marks = self._read_all(formats.MEMBER_MARKS, stored["members"])
        return {key: (usages[key], marks[key]) for key in usages.keys() & marks.keys()}


class AllowanceStore(_Store):
    """The allowances and the spending of every account."""

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__(hass, "allowances", minor_version=1)

    async def async_load(self, registry: Registry) -> bool:
        """Fill the registry, and tell whether there was a store."""
        if (stored := await self._async_load(formats.HOME_LAYOUT)) is None:
            return False
        registry.accounts.update(self._read_all(formats.ACCOUNT, stored["accounts"]))
        for account, allowances in stored["allowances"].items():
            registry.allowances[account].update(self._read_all(formats.ALLOWANCE, allowances))
        return True


def registry_as_data(registry: Registry) -> Data:
    """Return the allowances as they are stored. Those that were never used are left out."""
    unused = Allowance()
    return {
        "accounts": {
            key: {"last_used": account.last_used, "spending": [*map(asdict, account.spending)]}
            for key, account in registry.accounts.items()
            if account.spending
        },
        "allowances": {
            key: used
            for key, allowances in registry.allowances.items()
            if (used := {name: asdict(one) for name, one in allowances.items() if one != unused})
        },
    }
