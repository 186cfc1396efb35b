"""Settings while a flow edits them. Input is checked whole before any of it is taken."""

from dataclasses import dataclass, replace
import math
from typing import Any, Self

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, split_entity_id
from homeassistant.helpers import entity_registry as er

from .const import CONF_MEMBERS, CONF_POOL_TYPE, DOMAIN, MAX_MEMBERS, PoolType
from .forms import slot
from .identity import follow
from .settings import MemberSettings, PoolSettings

_COUNTS = frozenset({"audio_buffer_mb", "daily_limit", "max_attempts", "rpm_limit"})


class FormError(Exception):
    """Input that cannot be taken. The argument is its translation key."""


@dataclass(slots=True)
class Draft:
    """A pool's settings on their way to being saved."""

    hass: HomeAssistant
    pool_type: PoolType
    settings: PoolSettings
    entry_id: str | None = None

    @classmethod
    def of(cls, hass: HomeAssistant, entry: ConfigEntry) -> Self:
        """Start from an existing pool."""
        settings = PoolSettings.from_options(entry.options)
        for member in settings.members:
            follow(hass, member)
        return cls(hass, PoolType(entry.data[CONF_POOL_TYPE]), settings, entry.entry_id)

    def take_members(self, user_input: dict[str, Any]) -> None:
        """Take the members form. A member that stays keeps its limits and its key."""
        policy = _numbers(user_input)
        chosen = [self._entity_id(value) for value in policy.pop(CONF_MEMBERS)]
        if not chosen:
            raise FormError("no_members")
        if len(chosen) > MAX_MEMBERS:
            raise FormError("too_many_members")
        if len(set(chosen)) < len(chosen):
            raise FormError("duplicate_member")
        kept = {member.entity_id: member for member in self.settings.members}
        for entity_id in chosen:
            self._check_member(entity_id, is_new=entity_id not in kept)
        members = [
            kept.get(entity_id) or MemberSettings(entity_id=entity_id) for entity_id in chosen
        ]
        for member in members:
            follow(self.hass, member)
        self.settings = replace(self.settings, members=members, **policy)

    def take_limits(self, user_input: dict[str, Any]) -> None:
        """Take the limits form."""
        members = []
        for number, member in enumerate(self.settings.members, 1):
            limits = _numbers(user_input[slot(number)])
            limits["voice"] = limits.get("voice", "").strip() or None
            limits["only_when"] = self._switch(limits.get("only_when"))
            members.append(replace(member, **limits))
        self.settings = replace(self.settings, members=members)

    def _entity_id(self, id_or_registry_id: str) -> str:
        if entity_id := er.async_resolve_entity_id(er.async_get(self.hass), id_or_registry_id):
            return entity_id
        raise FormError("unknown_entity")

    def _check_member(self, entity_id: str, *, is_new: bool) -> None:
        entry = er.async_get(self.hass).async_get(entity_id)
        if entry is not None and entry.platform == DOMAIN:
            raise FormError("pool_in_pool")
        if split_entity_id(entity_id)[0] != self.pool_type:
            raise FormError("wrong_domain")
        if is_new and entry is None and self.hass.states.get(entity_id) is None:
            raise FormError("unknown_entity")

    def _switch(self, chosen: str | None) -> str | None:
        if chosen is None:
            return None
        entity_id = self._entity_id(chosen)
        entry = er.async_get(self.hass).async_get(entity_id)
        # The problem sensor would switch the member that switches the problem sensor.
        if self.entry_id and entry is not None and entry.config_entry_id == self.entry_id:
            raise FormError("own_entity")
        return entity_id


def _numbers(values: dict[str, Any]) -> dict[str, Any]:
    """Return the values with whole numbers as such: a number selector gives floats, and NaN."""
    taken = dict(values)
    for name, value in values.items():
        if isinstance(value, float):
            if value.is_integer():
                taken[name] = int(value)
            elif name in _COUNTS or math.isnan(value):
                raise FormError("not_a_whole_number")
    return taken
