"""Fix flows: re-admit a disabled member, or go and edit the members."""

from typing import Any

import voluptuous as vol

from homeassistant.components.repairs import FlowType, RepairsFlow, RepairsFlowResult
from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN
from .issues import Cause


class MemberRepairFlow(RepairsFlow):
    """Explains the cause, then applies its fix."""

    def __init__(self, issue_data: dict[str, Any]) -> None:
        self._issue_data = issue_data

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Start with the explanation."""
        return await self.async_step_confirm()

    async def async_step_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> RepairsFlowResult:
        """Apply the fix once it is confirmed, if there is still something to fix."""
        issue = ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id)
        entry = self.hass.config_entries.async_get_entry(self._issue_data["entry_id"])
        if issue is None or entry is None or entry.state is not ConfigEntryState.LOADED:
            return self.async_abort(reason="resolved")
        if user_input is None:
            return self.async_show_form(
                step_id="confirm",
                data_schema=vol.Schema({}),
                description_placeholders=issue.translation_placeholders,
            )
        if self._issue_data["cause"] == Cause.DISABLED:
            entry.runtime_data.by_key[self._issue_data["key"]].readmit()
            return self.async_create_entry(data={})
        # An abort leaves the repair in place until the members really have changed.
        options = self.hass.config_entries.options
        menu = await options.async_init(entry.entry_id)
        await options.async_configure(menu["flow_id"], {"next_step_id": "members"})
        return self.async_abort(
            reason="edit_members", next_flow=(FlowType.OPTIONS_FLOW, menu["flow_id"])
        )


async def async_create_fix_flow(
    hass: HomeAssistant, issue_id: str, data: dict[str, Any] | None
) -> RepairsFlow:
    """Create the flow for a member's repair."""
    assert data is not None
    return MemberRepairFlow(data)
