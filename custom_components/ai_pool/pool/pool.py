"""One running pool. It lives through reloads of its entry, and so do its calls."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Protocol

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.entity import Entity

from ..compat.members import get_entity
from ..const import CONF_POOL_TYPE, DOMAIN, PoolType
from ..routing.member import Member
from ..routing.outcomes import Unanswered
from ..routing.router import Router
from ..routing.settings import MemberSettings, Policy
from ..routing.status import Status
from ..usage.counters import Usage
from ..usage.periods import Moment
from .clock import present
from .commons import Commons
from .events import Events
from .identity import follow, labels_of, profile_of
from .issues import MemberIssues
from .options import members_of, policy_of, with_member_changes
from .stores import Data, PoolCounts, PoolStore
from .texts import name_failures


class View(Protocol):
    """What shows a pool while its entry is loaded."""

    def schedule_update(self, *members: Member) -> None:
        """Show the pool's own figures again, and those of some members."""

    def schedule_refresh(self) -> None:
        """Show everything again, also names and capabilities."""


class Pool(Events):
    """Joins a router and its members to Home Assistant."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        commons: Commons,
        store: PoolStore,
        counts: PoolCounts,
    ) -> None:
        super().__init__(hass, entry)
        self.pool_type = PoolType(entry.data[CONF_POOL_TYPE])
        self.router = Router(self, commons.line, counts.day, counts.last_member)
        self.members: Sequence[Member] = ()
        self.issues = MemberIssues(hass, entry)
        self.view: View | None = None
        self._commons, self._store = commons, store
        self._line, self._waker = commons.line, commons.waker
        self._stored = counts.members
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def policy(self) -> Policy:
        """Return how calls are routed."""
        return self.router.policy

    def unique_id(self, *parts: str) -> str:
        """Return the unique id of one of its entities."""
        return "_".join((self.entry.entry_id, *parts))

    def member_with_key(self, key: str | None) -> Member | None:
        """Return one member, if it is still in the pool."""
        return next((member for member in self.members if member.key == key), None)

    def entity_of(self, member: Member) -> Entity | None:
        """Return a member's entity object, or None while it is not loaded."""
        if member.profile.absence is Status.MISSING:  # Its entity id may be a pool's by now.
            return None
        return get_entity(self.hass, self.pool_type, member.entity_id)

    @callback
    def set_view(self, view: View | None) -> None:
        """Say what shows the pool now."""
        self.view = view

    @callback
    def catch_up(self) -> None:
        """Start a new day if one has begun, and let waiting calls see a clock that has jumped."""
        self.router.start_new_day()
        self._line.members_changed()

    @callback
    def configure(self) -> None:
        """Take the entry's options. A member that stays keeps all that is known of it."""
        options = self.entry.options
        self._set_members(members_of(options), {})
        self._stored = {}
        self.issues.keep_only(self.members)
        self.router.update(policy_of(self.pool_type, options), self.members)
        self._commons.set_members(self.entry.entry_id, self.members)
        self._line.members_changed()

    @callback
    def refresh_members(self, renamed: Mapping[str, str]) -> None:
        """Look at the members again. `renamed` has the new entity id for each old one."""
        meters = [member.meter for member in self.members]
        self._set_members([member.settings for member in self.members], renamed)
        if meters != [member.meter for member in self.members]:
            self._commons.set_members(self.entry.entry_id, self.members)
            self.start_task(self._commons.async_load_prices())
        self._line.members_changed()
        if self.view is not None:
            self.view.schedule_refresh()

    def _set_members(self, known: list[MemberSettings], renamed: Mapping[str, str]) -> None:
        hass, members, changes = self.hass, [], {}
        current = [follow(hass, _with_renamed(settings, renamed)) for settings in known]
        for old, settings, label in zip(known, current, labels_of(current), strict=True):
            profile = profile_of(hass, settings, label)
            if member := self.member_with_key(settings.key):
                member.update(settings, profile)
            else:
                usage = self._stored.get(settings.key) or Usage()
                member = Member(self, self._commons.registry, usage, settings, profile)
            members.append(member)
            if settings != old:
                before = asdict(old)
                changes[old.key] = {k: v for k, v in asdict(settings).items() if v != before[k]}
                member.changed()
        self.members = members
        if changes:  # Only these fields: the stored options may be newer than the running ones.
            options = with_member_changes(self.entry.options, changes)
            hass.config_entries.async_update_entry(self.entry, options=options)

    @callback
    def stop(self) -> None:
        """End every call and task."""
        self.router.stop()
        self.issues.keep_only(())
        for task in self._tasks:
            task.cancel()
        self._commons.set_members(self.entry.entry_id, ())

    async def async_save(self, *, last: bool = False) -> None:
        """Save now."""
        await self._store.async_save(self._as_data(), last=last)
        await self._commons.async_save()

    async def async_remove_store(self) -> None:
        """Delete the pool's own counts."""
        await self._store.async_remove()

    def error(self, unanswered: Unanswered) -> HomeAssistantError:
        """Return the translated error for a call that nobody answered."""
        return HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key=unanswered.reason,
            translation_placeholders={
                "pool": self.entry.title,
                "failures": name_failures(self.hass, unanswered.failures),
            },
        )

    def now(self) -> Moment:
        """Return the present."""
        return present()

    def start_task[T](self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run work in a task that ends when the pool does."""
        task = self.hass.async_create_background_task(work, DOMAIN)
        if not task.done():
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return task

    def wake(self, member: Member) -> None:
        """Try to wake a member that a call wants."""
        if (target := member.settings.wake) and member.enabled:
            self._waker.wake(target)

    def save(self, *, at_once: bool = False) -> None:
        """Store the counts within ten seconds."""
        self._store.save_soon(self._as_data, at_once=at_once)
        self._commons.save_soon(at_once=at_once)

    def member_changed(self, member: Member) -> None:
        """Show a member's new figures, and let waiting calls look at it."""
        self._line.members_changed()
        if self.view is not None:
            self.view.schedule_update(member)

    def calls_changed(self) -> None:
        """Show that a call has ended, or has begun or ceased to wait."""
        self.save()
        if self.view is not None:
            self.view.schedule_update()

    def _as_data(self) -> Data:
        members = {member.key: member.usage for member in self.members}
        return PoolCounts(self.router.day, members, self.router.last_member).as_data()


def _with_renamed(member: MemberSettings, renamed: Mapping[str, str]) -> MemberSettings:
    return replace(
        member,
        only_when=renamed.get(member.only_when or "", member.only_when),
        wake=renamed.get(member.wake or "", member.wake),
    )
