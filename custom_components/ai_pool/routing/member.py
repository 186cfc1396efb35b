"""One member of a pool: how it stands, and what each outcome does to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ..failures.kinds import Kind, Origin, Verdict
from ..usage.account import Spending
from ..usage.counters import Capabilities, MemberDay, Usage, for_reading
from ..usage.meter import Meter
from ..usage.periods import Moment
from ..usage.providers import Provider
from ..usage.registry import Registry, Source
from ..usage.request import Request
from .pace import Health, Pace
from .settings import MemberSettings
from .status import FAILING, HEALTHY, Reason, Standing, Status, held_back, is_capped

REJECTIONS = frozenset({Kind.UNSUPPORTED, Kind.UNKNOWN})
_RETIRED_AFTER = 5


class Owner(Protocol):
    """What a member needs from its pool."""

    def now(self) -> Moment:
        """Return the present."""

    def save(self, *, at_once: bool = False) -> None:
        """Store the counts soon."""

    def member_changed(self, member: Member) -> None:
        """Show the member's new figures."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """What the home knows about a member."""

    source: Source
    label: str
    """Its name, made unique within the pool."""
    integration: str | None = None
    entry_id: str | None = None
    address: str | None = field(default=None, repr=False)
    local: bool = False
    secrets: tuple[str, ...] = field(default=(), repr=False)
    absence: Status | Reason | None = None
    """Why it cannot be reached: `missing`, `unavailable`, `not_loaded` or `only_when`."""


class Member:
    """An entity that a pool can ask. It lives on when the pool's settings change."""

    def __init__(
        self,
        owner: Owner,
        registry: Registry,
        usage: Usage,
        settings: MemberSettings,
        profile: Profile,
    ) -> None:
        self._owner, self._registry = owner, registry
        self.usage, self.settings, self.profile = usage, settings, profile
        self.meter = Meter(registry, profile.source, settings.limits)
        self.pace, self.health = Pace(usage.samples), Health()
        self.uses_chat_log = False
        """It is a conversation agent that was seen to work in the chat log."""
        self.sharers: Sequence[Member] = (self,)
        """The members, in any pool, that draw on its allowance. It is one of them."""
        self._same_account: Sequence[Member] = (self,)
        self._affected: Sequence[Member] = (self,)
        self.update(settings, profile)

    def update(self, settings: MemberSettings, profile: Profile) -> None:
        """Take new settings, and what the home now knows."""
        if profile.source != self.profile.source or settings != self.settings:
            self.meter = Meter(self._registry, profile.source, settings.limits)
        self.settings, self.profile = settings, profile
        if (account := profile.entry_id) and account != (known := self.usage).account:
            if known.account is not None:  # Its integration was added again: start afresh.
                self.usage = Usage(switched_off=known.switched_off, capabilities=known.capabilities)
                self.pace, self.health = Pace(self.usage.samples), Health()
            self.usage.account = account
            self._owner.save()

    def share_account_with(self, members: Sequence[Member]) -> None:
        """Set the members, in any pool and this one among them, that have its account."""
        self._same_account = members
        sharers = [member for member in members if member.meter.allowance is self.meter.allowance]
        self._affected = [member for member in members if member in sharers or member.meter.budgets]
        if sharers != self.sharers:
            self.sharers = sharers
            self._owner.member_changed(self)

    @property
    def key(self) -> str:
        """Return what ties its sensors and counts to it."""
        return self.settings.key

    @property
    def standby(self) -> bool:
        """Tell whether it is asked only after every healthy regular member."""
        return self.settings.standby

    @property
    def enabled(self) -> bool:
        """Tell whether its switch is on."""
        return not self.usage.switched_off

    @property
    def entity_id(self) -> str:
        """Return its entity id."""
        return self.settings.entity_id

    @property
    def label(self) -> str:
        """Return its name, made unique within the pool."""
        return self.profile.label

    @property
    def model(self) -> str | None:
        """Return its model, if that is known."""
        return self.meter.model

    @property
    def provider(self) -> Provider:
        """Return the facts about its provider."""
        return self.meter.provider

    @property
    def origin(self) -> Origin:
        """Return what judging its failures needs."""
        provider = self.provider
        return Origin(
            secrets=self.profile.secrets,
            model=self.model,
            false_daily_waits=provider.false_daily_waits,
            has_key=provider.has_key,
            requests_header_period=provider.requests_header_period,
        )

    @property
    def retired(self) -> bool:
        """Tell whether its model seems to be gone: only other members can do its calls."""
        return self.usage.rejections >= _RETIRED_AFTER

    @property
    def absence(self) -> Status | Reason | None:
        """Return why it is `missing` or `unavailable`, if it is."""
        absence = self.profile.absence
        switched_off = self.usage.switched_off and absence is not Status.MISSING
        return Reason.SWITCHED_OFF if switched_off else absence

    @property
    def _strict(self) -> bool:
        return self.standby or self.settings.hard_limit

    def today(self, now: Moment) -> MemberDay:
        """Return its own counts for today."""
        return for_reading(self.usage.day, now)

    def standing(self, now: Moment, *, for_image: bool = False) -> Standing:
        """Return the first status that holds."""
        if (absence := self.absence) is Status.MISSING:
            return Standing(Status.MISSING, Status.MISSING)
        if self.usage.disabled:
            return Standing(Status.DISABLED, Status.DISABLED)
        if absence:
            return Standing(Status.UNAVAILABLE, absence)
        if holds := self.meter.holds(now, for_image=for_image):
            return held_back(holds, strict=self._strict)
        return FAILING if self.health.failing else HEALTHY

    def is_capped(self) -> bool:
        """Tell whether a budget, a hard limit or a standby's limit forbids a request now."""
        return is_capped(self.meter.holds(self._owner.now()), strict=self._strict)

    def count_request(self, chars: int, *, spoken: bool, for_image: bool) -> Request:
        """Count a request. It is shown when its attempt ends, or now if it reaches a limit."""
        meter, owner = self.meter, self._owner

        def counted(spending: Spending) -> None:
            now = owner.now()
            meter.account.record_changed(spending, now)
            owner.save()
            for member in self._affected:
                if member.meter.holds(now):
                    member._owner.member_changed(member)

        request = meter.open_request(owner.now(), self.usage, counted, for_image=for_image)
        request.count(chars, spoken=spoken)
        return request

    def heard(self, time: float) -> None:
        """Note the first output of an attempt."""
        was_failing = self.health.failing
        self.health.heard(time)
        if was_failing:
            self._owner.member_changed(self)

    def answered(self, requests: Sequence[Request], seconds: float) -> None:
        """Record a success."""
        now = self._owner.now()
        self.usage.add_answer(now, seconds)
        self.meter.answered(requests, now)
        self.worked()

    def worked(self) -> None:
        """Record that it did its job, even if it had nothing for the request."""
        self.usage.rejections = 0
        self.health.worked()

    def failed(self, request: Request, verdict: Verdict, cooldown: float) -> None:
        """Record a failure and its consequence."""
        now, kind = self._owner.now(), verdict.kind
        self.usage.add_failure(now, kind.value, verdict.message)
        self.meter.refused(request, verdict, now, cooldown)
        if kind not in REJECTIONS and not self.retired:
            self.usage.rejections = 0
        if kind is Kind.AUTH:
            self.usage.disabled = True
            self._owner.save(at_once=True)

    def outdone(self, kind: Kind) -> None:
        """Record that another member answered a call that this one failed."""
        self.usage.rejections += kind in REJECTIONS

    def set_capabilities(self, capabilities: Capabilities) -> None:
        """Remember what it can do, for while it is not loaded."""
        if capabilities != self.usage.capabilities:
            self.usage.capabilities = capabilities
            self._owner.save()

    def switch(self, *, on: bool) -> None:
        """Switch it on or off for this pool."""
        self.usage.switched_off = not on
        self._save_and_show()

    def readmit(self, *, new_model: bool = True) -> None:
        """Ask it again, now that its key, and perhaps its model, may have been fixed."""
        if self.usage.disabled or (new_model and self.usage.rejections):
            self.usage.disabled = False
            if new_model:
                self.usage.rejections = 0
            self._save_and_show()

    def readmit_account(self) -> None:
        """Re-admit every member, in any pool, that has its key."""
        for member in self._same_account:
            member.readmit(new_model=member in self.sharers)

    def reset(self, *, clear_counters: bool = False) -> None:
        """Clear every mark of this member and its sharers."""
        for member in self.sharers:
            member.meter.reset(clear_counters=clear_counters)
            member.worked()
            member.readmit()
            if clear_counters:
                member.usage.clear_counts()
            member._save_and_show()

    def changed(self) -> None:
        """Have its figures stored and shown, with those of the members that they affect."""
        self._owner.save()
        for member in self._affected:
            member._owner.member_changed(member)

    def _save_and_show(self) -> None:
        self._owner.save(at_once=True)
        self.changed()
