"""Shows one pool while its entry is loaded: decides when its entities and repairs are written."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any, override

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator

from .const import LOGGER
from .pool.home import SIGNAL_POOL_SHOWN
from .pool.pool import Pool
from .routing.member import Member
from .routing.status import OUT_OF_REACH, Standing
from .usage.periods import Moment

type PoolConfigEntry = ConfigEntry[PoolCoordinator]

# Timers cover all that ends by itself. This catches up after a suspend or a clock change.
_REFRESH_INTERVAL = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Update:
    """What may have changed, so that only those entities are looked at."""

    now: Moment
    members: Collection[Member]
    new_standing: Collection[Member]
    everything: bool
    """Names and capabilities too."""


class PoolCoordinator(DataUpdateCoordinator[Update]):
    """Pushes what a pool's calls change to its entities."""

    config_entry: PoolConfigEntry

    def __init__(self, hass: HomeAssistant, entry: PoolConfigEntry, pool: Pool) -> None:
        super().__init__(
            hass, LOGGER, config_entry=entry, name=entry.title, update_interval=_REFRESH_INTERVAL
        )
        self.pool = pool
        self.standings: dict[Member, Standing] = {}
        self._issues = pool.issues
        self._signal = SIGNAL_POOL_SHOWN.format(entry.entry_id)
        self._member_listeners: dict[Member, list[CALLBACK_TYPE]] = {m: [] for m in pool.members}
        self._changed: set[Member] = set()
        self._everything = False
        self._publishing: asyncio.Handle | None = None
        self._next_change: float | None = None
        self._cancel_timer: CALLBACK_TYPE | None = None
        self._timer_job = HassJob(self._time_is_up, cancel_on_shutdown=True)

    @callback
    def start(self) -> Callable[[], None]:
        """Show the pool, and return the function that stops that."""
        self.pool.set_view(self)
        self.data = self._update((), everything=True)
        self.config_entry.async_on_unload(self.async_add_listener(self._pass_update_on))
        self.schedule_update()
        return self._stop

    @callback
    @override
    def async_add_listener(
        self, update_callback: CALLBACK_TYPE, context: Any = None
    ) -> Callable[[], None]:
        """Listen. A listener whose context is a member hears only of that member."""
        if (listeners := self._member_listeners.get(context)) is None:
            return super().async_add_listener(update_callback, context)
        listeners.append(update_callback)
        return partial(listeners.remove, update_callback)

    @callback
    def schedule_update(self, *members: Member) -> None:
        """Write entities once the caller has its reply, and once however much has changed."""
        self._changed.update(members)
        if self._publishing is None:
            self._publishing = self.hass.loop.call_soon(self._publish)

    @callback
    def schedule_refresh(self) -> None:
        """Look at everything again, after something outside the pool's calls has changed."""
        self._everything = True
        self.schedule_update()

    @override
    async def _async_update_data(self) -> Update:
        return self._update((), everything=True)

    @callback
    def _stop(self) -> None:
        self.pool.set_view(None)
        if self._publishing:
            self._publishing.cancel()
        if self._cancel_timer:
            self._cancel_timer()
        async_dispatcher_send(self.hass, self._signal)

    @callback
    def _pass_update_on(self) -> None:
        for member in self.data.members:
            for listener in self._member_listeners[member].copy():
                listener()
        async_dispatcher_send(self.hass, self._signal)

    @callback
    def _publish(self) -> None:
        changed, everything = self._changed, self._everything
        self._changed, self._everything, self._publishing = set(), False, None
        self.data = self._update(changed, everything=everything)
        self.async_update_listeners()

    def _update(self, changed: Collection[Member], *, everything: bool) -> Update:
        now = self.pool.now()
        if everything or now.date != self.data.now.date:
            members, self._next_change = list(self.pool.members), None
            self.pool.catch_up()
            self._name_device()
            self._refresh_at(now.midnight, now)
        else:  # A member that was dropped may still end an attempt.
            members = [member for member in changed if member in self.standings]
        new_standing = []
        for member in members:
            standing, before = member.standing(now), self.standings.get(member)
            if standing != before:
                self.standings[member] = standing
                new_standing.append(member)
                if before and (standing.status in OUT_OF_REACH) != (before.status in OUT_OF_REACH):
                    LOGGER.info("%s is now %s", member.entity_id, standing.status)
            self._issues.sync(member, standing.status, new_names=everything)
            self._refresh_at(member.meter.next_change(now), now)
        return Update(now, members, new_standing, everything)

    def _name_device(self) -> None:
        devices, entry = dr.async_get(self.hass), self.config_entry
        for device in dr.async_entries_for_config_entry(devices, entry.entry_id):
            if device.name != entry.title:
                devices.async_update_device(device.id, name=entry.title)

    def _refresh_at(self, time: float, now: Moment) -> None:
        """Keep one timer, for the earliest thing that ends by itself."""
        if self._next_change is None or time < self._next_change:
            if self._cancel_timer:
                self._cancel_timer()
            self._next_change = time
            self._cancel_timer = async_call_later(self.hass, time - now.time, self._timer_job)

    @callback
    def _time_is_up(self, _now: datetime) -> None:
        self.schedule_refresh()
