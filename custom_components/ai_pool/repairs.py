"""Fix flows: try a refused key again, edit the members, or choose another on/off entity."""

from typing import Any

import voluptuous as vol

from homeassistant.components.repairs import RepairsFlow, RepairsFlowResult
from homeassistant.core import Context, HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir

from .calls.member_tests import async_test_members
from .const import DOMAIN
from .failures.kinds import Kind
from .flow import forms
from .flow.draft import Draft
from .flow.fields import FormError
from .pool.home import HOME
from .pool.issues import Cause
from .pool.pool import Pool
from .pool.texts import without_markup
from .routing.member import Member


class MemberRepairFlow(RepairsFlow):
    """Explains the cause, and fixes it in the same dialog."""

    def __init__(self, issue_data: dict[str, Any]) -> None:
        self._entry_id, self._key = issue_data["entry_id"], issue_data["key"]
        self._cause = issue_data["cause"]
        self._draft: Draft | None = None

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Start with the explanation."""
        return await self.async_step_confirm()

    async def async_step_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> RepairsFlowResult:
        """Apply the fix once it is confirmed, if there is still something to fix."""
        issue = ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id)
        pool = self.hass.data[HOME].pools.get(self._entry_id)
        if issue is None or pool is None or (member := pool.member_with_key(self._key)) is None:
            return self.async_abort(reason="resolved")
        draft = self._draft = self._draft or Draft.of(self.hass, pool.entry)
        placeholders, errors = dict(issue.translation_placeholders or {}), {}
        if user_input is not None:
            try:
                if self._cause == Cause.DISABLED:
                    await self._try_key(pool, member)
                else:
                    self._edit(pool, member, draft, user_input)
            except FormError as error:
                errors["base"] = error.key
                placeholders |= error.placeholders
            else:
                return self.async_create_entry(data={})
        return self.async_show_form(
            step_id="confirm",
            data_schema=self.add_suggested_values_to_schema(self._form(draft), user_input),
            description_placeholders=placeholders,
            errors=errors,
        )

    def _form(self, draft: Draft) -> vol.Schema:
        if self._cause == Cause.DISABLED:
            return vol.Schema({})
        if self._cause == Cause.ONLY_WHEN_MISSING:
            return vol.Schema({vol.Optional("only_when"): forms.ONLY_WHEN})
        return vol.Schema(forms.members_field(self.hass, draft.pool_type, draft.members))

    async def _try_key(self, pool: Pool, member: Member) -> None:
        """Test the member. Unless its key is refused again, re-admit that key in every pool."""
        try:
            result = (await async_test_members(pool, [member], Context()))[member.entity_id]
        except HomeAssistantError:
            result = {}  # It could not be tested, which counts as skipped.
        if result.get("kind") == Kind.AUTH:
            raise FormError("still_refused", error=without_markup(result["error"]))
        member.readmit_account()

    def _edit(self, pool: Pool, member: Member, draft: Draft, user_input: dict[str, Any]) -> None:
        if self._cause == Cause.ONLY_WHEN_MISSING:
            draft.take_only_when(self._key, user_input.get("only_when"))
        else:
            draft.take_members(user_input)
            member.readmit()  # If it stays, it may have a new model by now.
        entries, entry = self.hass.config_entries, pool.entry
        entries.async_update_entry(entry, options=draft.options(entry.options))
        # The repair is deleted when this flow ends. The reload raises it again if it still holds.
        self.hass.loop.call_soon(entries.async_schedule_reload, entry.entry_id)


async def async_create_fix_flow(
    hass: HomeAssistant, issue_id: str, data: dict[str, Any] | None
) -> RepairsFlow:
    """Create the flow for a member's repair."""
    assert data is not None
    return MemberRepairFlow(data)
