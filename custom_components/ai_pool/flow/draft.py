"""What a dialog has changed. It is saved on top of whatever is stored by then."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Self

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, split_entity_id
from homeassistant.helpers import entity_registry as er
from homeassistant.util.ulid import ulid_now

from ..const import CONF_MEMBERS, CONF_POOL_TYPE, DOMAIN, PoolType
from ..pool.identity import follow, labels_of
from ..pool.options import DEFAULT_POLICIES, members_of, policy_of, with_member_changes
from ..pool.texts import without_markup
from ..pool.waker import WAKE_ACTIONS
from ..routing.settings import MAX_MEMBERS, MemberSettings
from .budgets import async_checked_budgets
from .fields import MEMBER_NUMBERS, MEMBER_RANGE_ERRORS, POLICY_NUMBERS, FormError, slot


class Draft:
    """Input is checked whole before any of it is taken."""

    def __init__(
        self,
        hass: HomeAssistant,
        pool_type: PoolType,
        options: Mapping[str, Any] | None = None,
        entry_id: str | None = None,
    ) -> None:
        self._hass, self.pool_type, self._entry_id = hass, pool_type, entry_id
        self._first = options or {**asdict(DEFAULT_POLICIES[pool_type]), CONF_MEMBERS: []}
        self.policy = policy_of(pool_type, self._first)
        self.members = [follow(hass, member) for member in members_of(self._first)]
        self._has_new_list = False
        self._policy_changes: dict[str, Any] = {}
        self._member_changes: dict[str, dict[str, Any]] = {}

    @classmethod
    def of(cls, hass: HomeAssistant, entry: ConfigEntry) -> Self:
        """Start from an existing pool."""
        return cls(hass, PoolType(entry.data[CONF_POOL_TYPE]), entry.options, entry.entry_id)

    def options(self, stored: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Return the stored options with the changes on top. Unknown options stay."""
        options = {**(stored or self._first), **self._policy_changes}
        if self._has_new_list:
            by_key = {member["key"]: member for member in options[CONF_MEMBERS]}
            by_entity = {member["entity_id"]: member for member in options[CONF_MEMBERS]}
            # Another dialog may have added the same entity meanwhile, under another key.
            members = [
                (by_key.get(member.key) or by_entity.get(member.entity_id) or asdict(member))
                | self._member_changes.get(member.key, {})
                for member in self.members
            ]
            options[CONF_MEMBERS] = list({member["key"]: member for member in members}.values())
        return with_member_changes(options, self._member_changes)

    def take_members(self, user_input: Mapping[str, Any]) -> None:
        """Take the members form. A member that stays keeps its limits and its key."""
        policy = dict(user_input)
        chosen = [self._entity_id(value) for value in policy.pop(CONF_MEMBERS)]
        if not chosen:
            raise FormError("no_members")
        if len(chosen) > MAX_MEMBERS:
            raise FormError("too_many_members")
        if len(set(chosen)) < len(chosen):
            raise FormError("duplicate_member")
        kept = {member.entity_id: member for member in self.members}
        for entity_id in chosen:
            self._check_member(entity_id, is_new=entity_id not in kept)
        for name, number in POLICY_NUMBERS.items():
            if name in policy and not number.allows(policy[name]):
                raise FormError(number.error_key, name, **number.range)

        self._has_new_list |= chosen != list(kept)
        self.members = [
            kept.get(entity_id)
            or follow(self._hass, MemberSettings(key=ulid_now(), entity_id=entity_id))
            for entity_id in chosen
        ]
        self._policy_changes = _changes(self.policy, policy)

    async def async_take_limits(self, user_input: Mapping[str, Any]) -> None:
        """Take the limits form."""
        changes = {}
        for number, label in enumerate(labels_of(self.members), 1):
            member = self.members[number - 1]
            try:
                limits = await self._async_limits(member, user_input[slot(number)])
            except FormError as error:
                placeholders = error.placeholders | {"member": without_markup(label)}
                raise FormError(error.key, slot(number), **placeholders) from None
            changes[member.key] = _changes(member, limits)
        self._member_changes = changes

    def take_only_when(self, key: str, chosen: str | None) -> None:
        """Take one member's on/off entity."""
        self._member_changes[key] = {"only_when": self._only_when(chosen)}

    async def _async_limits(
        self, member: MemberSettings, typed: Mapping[str, Any]
    ) -> dict[str, Any]:
        for name, number in MEMBER_NUMBERS.items():
            if not number.allows(typed[name]):
                raise FormError(MEMBER_RANGE_ERRORS[name], **number.range)
        wake = typed.get("wake") and self._entity_id(typed["wake"])
        if wake and split_entity_id(wake)[0] not in WAKE_ACTIONS:
            raise FormError("cannot_wake")
        rows = typed.get("budgets") or []
        return {
            **typed,
            "voice": typed.get("voice", "").strip() or None,
            "only_when": self._only_when(typed.get("only_when")),
            "wake": wake and self._not_its_own(wake),
            "budgets": await async_checked_budgets(self._hass, self.pool_type, member, rows),
        }

    def _entity_id(self, id_or_registry_id: str) -> str:
        if entity_id := er.async_resolve_entity_id(er.async_get(self._hass), id_or_registry_id):
            return entity_id
        raise FormError("unknown_entity")

    def _check_member(self, entity_id: str, *, is_new: bool) -> None:
        entry = er.async_get(self._hass).async_get(entity_id)
        if entry is not None and entry.platform == DOMAIN:
            raise FormError("pool_in_pool")
        if split_entity_id(entity_id)[0] != self.pool_type:
            raise FormError("wrong_domain")
        if is_new and entry is None and self._hass.states.get(entity_id) is None:
            raise FormError("unknown_entity")

    def _only_when(self, chosen: str | None) -> str | None:
        return self._not_its_own(self._entity_id(chosen)) if chosen else None

    def _not_its_own(self, entity_id: str) -> str:
        """Refuse a circle, such as a problem sensor that switches the member that switches it."""
        entry = er.async_get(self._hass).async_get(entity_id)
        if self._entry_id and entry is not None and entry.config_entry_id == self._entry_id:
            raise FormError("own_entity")
        return entity_id


def _changes(shown: object, typed: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in typed.items() if value != getattr(shown, name)}
