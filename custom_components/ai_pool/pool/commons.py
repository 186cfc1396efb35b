"""What all pools of the home have in common: the allowances, their store, and the line."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback

from ..const import CONF_POOL_TYPE, PoolType
from ..routing.line import Line
from ..routing.member import Member
from ..usage.limits import Unit
from ..usage.registry import Registry
from .clock import present
from .identity import follow, profile_of
from .options import members_of
from .prices import async_prices
from .stores import AllowanceStore, Data, PoolStore, registry_as_data
from .waker import Waker


class Commons:
    """It outlives every pool, so what a pool has spent stays spent."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self.registry = Registry()
        self.line = Line(present)
        self.waker = Waker(hass)
        self._store = AllowanceStore(hass)
        self._members: dict[str, Sequence[Member]] = {}

    async def async_load(self, entries: Iterable[ConfigEntry]) -> None:
        """Read the store. Without one, start from what the pools have counted today."""
        if await self._store.async_load(self.registry):
            return
        hass, now = self._hass, present()
        for entry in entries:
            shares = await PoolStore(hass, entry.entry_id).async_load_shares()
            speaks = entry.data[CONF_POOL_TYPE] == PoolType.TTS
            for member in members_of(entry.options):
                if share := shares.get(member.key):
                    source = profile_of(hass, follow(hass, member), member.name).source
                    self.registry.carry_in(source, *share, now, speaks=speaks)
        await self.async_save()

    @callback
    def save_soon(self, *, at_once: bool = False) -> None:
        """Save within ten seconds."""
        self._store.save_soon(self._as_data, at_once=at_once)

    async def async_save(self) -> None:
        """Save now."""
        await self._store.async_save(self._as_data())

    @callback
    def forget_account(self, entry_id: str) -> None:
        """Drop the allowances of a config entry that was deleted."""
        if entry_id in self.registry.allowances:
            self.registry.forget(entry_id)
            self.save_soon()

    @callback
    def set_members(self, entry_id: str, members: Sequence[Member]) -> None:
        """Take the members of one pool, and tell every member who shares its account."""
        self._members[entry_id] = members
        if not members:
            del self._members[entry_id]
        for same_account in self._by_account():
            for member in same_account:
                member.share_account_with(same_account)

    async def async_load_prices(self) -> None:
        """Look up the models that a budget of dollars has no price for yet."""
        for members in self._by_account():
            if not any(b.counts is Unit.USD for member in members for b in member.meter.budgets):
                continue
            account = members[0].meter.account
            models = {record.model for record in account.spending} | {m.model for m in members}
            if new := {model for model in models if model} - account.prices.keys():
                account.set_prices(await async_prices(self._hass, members[0].profile, new))
                members[0].changed()

    def _by_account(self) -> list[list[Member]]:
        groups: dict[object, list[Member]] = defaultdict(list)
        for members in self._members.values():
            for member in members:
                groups[member.meter.account].append(member)
        return list(groups.values())

    def _as_data(self) -> Data:
        return registry_as_data(self.registry)
