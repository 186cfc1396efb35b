"""Raise a repair for what needs a person, and withdraw it when the cause has gone."""

from collections.abc import Collection, Iterator
from enum import StrEnum

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CoreState, HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from ..const import DOMAIN, LOGGER
from ..routing.member import Member
from ..routing.status import Reason, Status
from .identity import is_gone
from .options import is_foreign
from .texts import without_markup

FOREIGN_ENTRY, NEEDS_UPDATE = "foreign_entry", "needs_update"


class Cause(StrEnum):
    """Why a member is in Repairs. These are the translation keys."""

    DISABLED = "member_disabled"
    MISSING = "member_missing"
    RETIRED = "member_retired"
    ONLY_WHEN_MISSING = "only_when_missing"


class MemberIssues:
    """The repairs for the members of one pool. A reload keeps them, so ignored ones stay so."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self._hass, self._entry = hass, entry
        self._raised: dict[Member, set[Cause]] = {}

    @callback
    def sync(self, member: Member, status: Status, *, new_names: bool) -> None:
        """Make Repairs agree with a member."""
        causes, raised = set(self._causes(member, status)), self._raised.get(member, set())
        self._raised[member] = causes
        for cause in raised - causes:
            ir.async_delete_issue(self._hass, DOMAIN, _issue_id(member, cause))
        for cause in causes if new_names else causes - raised:
            ir.async_create_issue(
                self._hass,
                DOMAIN,
                _issue_id(member, cause),
                data={"entry_id": self._entry.entry_id, "key": member.key, "cause": cause},
                is_fixable=True,
                severity=ir.IssueSeverity.WARNING,
                translation_key=cause,
                translation_placeholders={
                    "pool": without_markup(self._entry.title),
                    "member": without_markup(member.label),
                    "entity_id": member.entity_id,
                    "only_when": member.settings.only_when or "-",
                    "error": without_markup(member.usage.last_error or "-"),
                },
            )

    @callback
    def keep_only(self, members: Collection[Member]) -> None:
        """Withdraw those of all other members."""
        for member in self._raised.keys() - members:
            for cause in self._raised.pop(member):
                ir.async_delete_issue(self._hass, DOMAIN, _issue_id(member, cause))

    def _causes(self, member: Member, status: Status) -> Iterator[Cause]:
        started = self._hass.state is CoreState.running  # Until then, entities are still coming.
        if status is Status.MISSING:
            if started:
                yield Cause.MISSING
        elif status is Status.DISABLED:
            yield Cause.DISABLED
        elif member.retired:
            yield Cause.RETIRED
        if (
            member.profile.absence is Reason.ONLY_WHEN
            and started
            and is_gone(self._hass, member.settings.only_when or "")
        ):
            yield Cause.ONLY_WHEN_MISSING


def _issue_id(member: Member, cause: Cause) -> str:
    return f"{cause}_{member.key}"


@callback
def sync_foreign_entries(hass: HomeAssistant) -> None:
    """Explain the entries of the other integration with this domain, while there are any."""
    titles = [e.title for e in hass.config_entries.async_entries(DOMAIN) if is_foreign(e)]
    if not titles:
        ir.async_delete_issue(hass, DOMAIN, FOREIGN_ENTRY)
        return
    _raise_error(hass, FOREIGN_ENTRY, pools=without_markup(", ".join(titles)))


@callback
def report_core_change(hass: HomeAssistant, error: Exception) -> None:
    """Log a change in Home Assistant's internals once, and ask for an update."""
    issue = ir.async_get(hass).async_get_issue(DOMAIN, NEEDS_UPDATE)
    if issue is None or not issue.active:
        LOGGER.error("AI Pool needs an update for this Home Assistant release", exc_info=error)
        _raise_error(hass, NEEDS_UPDATE)


def _raise_error(hass: HomeAssistant, key: str, **placeholders: str) -> None:
    ir.async_create_issue(
        hass,
        DOMAIN,
        key,
        is_fixable=False,
        severity=ir.IssueSeverity.ERROR,
        translation_key=key,
        translation_placeholders=placeholders,
    )
