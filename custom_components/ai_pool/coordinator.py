"""One running pool: its members, its ledger, and when its entities are written."""

import asyncio
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator
from homeassistant.util import dt as dt_util

from .const import CONF_POOL_TYPE, LOGGER, OUT_OF_REACH, PoolType, Status
from .issues import Issues
from .member import Member, moment
from .routing.attempt import Attempt
from .routing.call import Call
from .routing.race import Race
from .routing.scorecard import PastCall
from .routing.strategies import Lineup
from .settings import PoolSettings
from .usage.allowance import next_midnight
from .usage.counters import Moment, rolled
from .usage.ledger import Ledger

type PoolConfigEntry = ConfigEntry[PoolCoordinator]

PAST_CALLS = 20


@dataclass(frozen=True, slots=True)
class Update:
    """What may have changed, so that only those entities are looked at."""

    now: Moment
    members: Collection[Member]
    statuses: bool


class PoolCoordinator(DataUpdateCoordinator[Update]):
    """Routes a pool's calls, and pushes what they change to its entities."""

    config_entry: PoolConfigEntry

    def __init__(self, hass: HomeAssistant, entry: PoolConfigEntry, ledger: Ledger) -> None:
        super().__init__(hass, LOGGER, config_entry=entry, name=entry.title)
        self.pool_type = PoolType(entry.data[CONF_POOL_TYPE])
        self.settings = PoolSettings.from_options(entry.options)
        self.saved_options = dict(entry.options)
        self.ledger = ledger
        ledger.keep_only(settings.key for settings in self.settings.members)
        self.members = [Member(self, m, ledger.members[m.key]) for m in self.settings.members]
        self.by_key = {member.settings.key: member for member in self.members}
        self.lineup = Lineup(self.settings.strategy, self.members)
        self.issues = Issues(hass, entry)
        self.statuses: dict[Member, Status] = {}
        self.stragglers: dict[Member, Attempt[Any]] = {}
        self.history: deque[PastCall] = deque(maxlen=PAST_CALLS)
        self.running = False
        self.read_offers: Callable[[], None] | None = None
        """Set by the pool entity, which knows what members of its domain can offer."""
        self._changed: set[Member] = set()
        self._publishing: asyncio.Handle | None = None
        self._wake_at: float | None = None
        self._cancel_wake: CALLBACK_TYPE | None = None
        self._wake_job = HassJob(self._wake, cancel_on_shutdown=True)

    @callback
    def start(self) -> None:
        """Take calls."""
        self.running = True
        self.data = self._update(self.members, reviewed=True)

    @callback
    def stop(self) -> None:
        """Take no more calls, and leave no timer or repair."""
        self.running = False
        if self._publishing:
            self._publishing.cancel()
        if self._cancel_wake:
            self._cancel_wake()
        self.issues.clear()

    async def route[T](self, call: Call[T]) -> T:
        """Ask members until one answers."""
        return await Race(self, call).run()

    @callback
    def show(self, *members: Member) -> None:
        """Write entities once the caller has its reply, and once however much has changed."""
        self._changed.update(members)
        if self.running and self._publishing is None:
            self._publishing = self.hass.loop.call_soon(self._publish)

    @callback
    def review(self) -> None:
        """Look at every member again, after something outside the pool's calls has changed."""
        if self.running:
            self.async_set_updated_data(self._update(self.members, reviewed=True))

    async def _async_update_data(self) -> Update:
        """Serve the problem sensor's poll, which catches up after a suspend or a clock change."""
        return self._update(self.members, reviewed=True)

    @callback
    def _publish(self) -> None:
        changed, self._changed, self._publishing = self._changed, set(), None
        self.data = self._update(changed, reviewed=False)
        self.async_update_listeners()

    def _update(self, members: Collection[Member], *, reviewed: bool) -> Update:
        now, statuses_changed = moment(), reviewed
        if reviewed or now.date != self.data.now.date:
            members = self.members
            self._roll(now)
        if reviewed and self.read_offers:
            self.read_offers()
        for member in members:
            if (status := member.status(now)) is not (before := self.statuses.get(member)):
                self.statuses[member], statuses_changed = status, True
                if before and (status in OUT_OF_REACH) != (before in OUT_OF_REACH):
                    LOGGER.info("%s is now %s", member.settings.entity_id, status)
            self.issues.sync(member, status, reword=reviewed)
            if wait_ends := member.allowance.next_change(now):
                self._wake_by(wait_ends, now)
        return Update(now, members, statuses_changed)

    def _roll(self, now: Moment) -> None:
        self.ledger.day = rolled(self.ledger.day, now)
        for member in self.members:
            member.usage.roll(now)
        self._wake_at = None
        self._wake_by(next_midnight(now.time, dt_util.get_default_time_zone()), now)

    def _wake_by(self, time: float, now: Moment) -> None:
        """Keep one timer, for the earliest thing that ends by itself."""
        if self._wake_at is None or time < self._wake_at:
            if self._cancel_wake:
                self._cancel_wake()
            self._wake_at = time
            self._cancel_wake = async_call_later(self.hass, time - now.time, self._wake_job)

    @callback
    def _wake(self, _now: datetime) -> None:
        self.review()
