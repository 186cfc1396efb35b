"""Raise a repair for a member that needs a person, and withdraw it when the cause has gone."""

from enum import StrEnum

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CoreState, HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN, Status
from .member import RETIRED_AFTER, Member
from .texts import inert


class Cause(StrEnum):
    """Why a member is in Repairs. These are the translation keys."""

    DISABLED = "member_disabled"
    MISSING = "member_missing"
    RETIRED = "member_retired"


class Issues:
    """The repairs of one pool: at most one for each member."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self._hass, self._entry = hass, entry
        self._raised: dict[Member, Cause] = {}

    @callback
    def sync(self, member: Member, status: Status, *, reword: bool) -> None:
        """Make Repairs agree with a member. `reword` refreshes names that may have changed."""
        cause, raised = self._cause(member, status), self._raised.get(member)
        if raised and cause is not raised:
            self._withdraw(member)
        if cause and (reword or cause is not raised):
            self._raised[member] = cause
            ir.async_create_issue(
                self._hass,
                DOMAIN,
                self._issue_id(member),
                data={"entry_id": self._entry.entry_id, "key": member.settings.key, "cause": cause},
                is_fixable=True,
                severity=ir.IssueSeverity.WARNING,
                translation_key=cause,
                translation_placeholders={
                    "pool": inert(self._entry.title),
                    "member": inert(member.settings.name),
                    "entity_id": member.settings.entity_id,
                    "error": inert(member.usage.last_error or "-"),
                },
            )

    @callback
    def clear(self) -> None:
        """Withdraw them all."""
        for member in list(self._raised):
            self._withdraw(member)

    def _cause(self, member: Member, status: Status) -> Cause | None:
        if status is Status.MISSING:
            return Cause.MISSING if self._hass.state is CoreState.running else None
        if status is Status.DISABLED:
            return Cause.DISABLED
        return Cause.RETIRED if member.usage.rejections >= RETIRED_AFTER else None

    def _issue_id(self, member: Member) -> str:
        return f"{self._raised[member]}_{member.settings.key}"

    def _withdraw(self, member: Member) -> None:
        ir.async_delete_issue(self._hass, DOMAIN, self._issue_id(member))
        del self._raised[member]
