"""One member of a running pool: its status, and what each outcome does to it."""

from typing import TYPE_CHECKING, Any

from homeassistant.const import STATE_OFF, STATE_UNAVAILABLE
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.util import dt as dt_util

from .const import DOMAIN, Status
from .failures.kinds import Kind, Verdict
from .identity import Identity
from .routing.pace import Pace
from .settings import MemberSettings
from .usage.allowance import Allowance, quota_returns
from .usage.counters import Day, Moment, Usage, as_of

if TYPE_CHECKING:
    from .coordinator import PoolCoordinator

RETIRED_AFTER = 5
"""Calls in a row that only other members could do, before the model is taken to be gone."""
REJECTIONS = frozenset({Kind.UNSUPPORTED, Kind.UNKNOWN})


def moment() -> Moment:
    """Return the present, in the home's time zone."""
    now = dt_util.now()
    return Moment(now.timestamp(), now.toordinal())


class Member:
    """An entity that a pool can ask."""

    def __init__(self, pool: PoolCoordinator, settings: MemberSettings, usage: Usage) -> None:
        self.pool = pool
        self.settings = settings
        self.usage = usage
        self.identity = Identity()
        self.pace = Pace(usage.first_outputs)
        self.uses_chat_log = False
        """It is a conversation agent that was seen to work in the chat log."""
        self.share_with([self])

    def share_with(self, sharers: list[Member]) -> None:
        """Set the members, in any pool and this one among them, that draw on its allowance."""
        self.sharers = sharers
        self.allowance = Allowance([sharer.usage for sharer in sharers])

    @property
    def entity(self) -> Any:
        """Return the entity object, or None while it is not loaded."""
        component = self.pool.hass.data[DATA_INSTANCES].get(self.pool.pool_type)
        entity = component and component.get_entity(self.settings.entity_id)
        return None if self.identity.provider == DOMAIN else entity

    def today(self, now: Moment) -> Day:
        """Return its own counts for today."""
        return as_of(self.usage.day, now)

    def left_today(self, now: Moment) -> int | None:
        """Return the headroom under its declared daily limit."""
        limit = self.settings.daily_limit
        return max(limit - self.allowance.requests_today(now), 0) if limit else None

    def left_this_minute(self, now: Moment) -> int | None:
        """Return the headroom under its declared per-minute limit."""
        limit = self.settings.rpm_limit
        return max(limit - self.allowance.requests_last_minute(now), 0) if limit else None

    def at_limit(self, now: Moment) -> bool:
        """Tell whether a declared limit is reached."""
        return self.left_today(now) == 0 or self.left_this_minute(now) == 0

    def status(self, now: Moment) -> Status:
        """Return the first status that holds."""
        states, settings, provider = self.pool.hass.states, self.settings, self.identity.provider
        state = states.get(settings.entity_id)
        if provider == DOMAIN or (state is None and provider is None):
            return Status.MISSING
        if self.usage.disabled:
            return Status.DISABLED
        if (
            state is None
            or state.state == STATE_UNAVAILABLE
            or self.entity is None
            or (settings.only_when and states.is_state(settings.only_when, STATE_OFF))
        ):
            return Status.UNAVAILABLE
        if self.allowance.spent_until(now) or self.left_today(now) == 0:
            return Status.EXHAUSTED
        if self.allowance.cooling_until(now):
            return Status.COOLING
        return Status.THROTTLED if self.left_this_minute(now) == 0 else Status.HEALTHY

    def count_sent(self, requests: int, chars: int) -> None:
        """Count what is sent. It is shown when the attempt ends, or now if it hits a limit."""
        now = moment()
        self.usage.add_sent(now, requests, chars)
        self.pool.ledger.save_soon()
        for sharer in self.sharers:
            if requests and sharer.at_limit(now):
                sharer.pool.show(sharer)

    def count_tokens(self, way: str, tokens: int) -> None:
        """Count tokens that the member traced."""
        self.usage.add_tokens(moment(), way, tokens)

    def answered(self, seconds: float) -> None:
        """Record a success, which also shows that the whole allowance is open."""
        self.usage.add_answer(moment(), seconds)
        self.usage.rejections = 0
        self.pace.answered()
        for sharer in self.sharers:
            sharer.usage.clear_waits()

    def failed(self, verdict: Verdict) -> None:
        """Record a failure and its consequence."""
        now, usage, kind = moment(), self.usage, verdict.kind
        usage.add_failure(now, kind.value, verdict.message)
        if kind not in REJECTIONS and usage.rejections < RETIRED_AFTER:
            usage.rejections = 0
        if kind is Kind.QUOTA:
            zone, identity = dt_util.get_default_time_zone(), self.identity
            usage.day.spent_until = quota_returns(
                now.time, zone, verdict.wait, identity.provider, identity.model
            )
        elif kind is Kind.CAPACITY:
            self.allowance.start_cooldown(usage, now, self.pool.settings.cooldown, verdict.wait)
        elif kind is Kind.AUTH:
            usage.disabled = True
            self.pool.ledger.save_soon(at_once=True)

    def readmit(self) -> None:
        """Ask it again, now that its key or model may have been fixed."""
        self.usage.readmit()
        self.changed()

    def reset(self, *, clear_counters: bool = False) -> None:
        """Clear every mark of this member and its sharers."""
        for sharer in self.sharers:
            sharer.usage.clear_waits()
            sharer.usage.readmit()
            if clear_counters:
                sharer.usage.clear_counts()
            sharer.pool.ledger.save_soon(at_once=True)
        self.changed()

    def changed(self) -> None:
        """Have its sensors and those of its sharers written, and their stores saved."""
        for sharer in self.sharers:
            sharer.pool.ledger.save_soon()
            sharer.pool.show(sharer)
