"""Set up, configure and reconfigure a pool."""

from abc import abstractmethod
from typing import Any, override

import voluptuous as vol

from homeassistant.config_entries import (
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigEntryBaseFlow,
    ConfigFlow,
    ConfigFlowResult,
    OptionsFlowWithReload,
)
from homeassistant.const import CONF_NAME
from homeassistant.core import callback

from .const import CONF_MEMBERS, CONF_POOL_TYPE, DOMAIN, PoolType
from .flow import forms
from .flow.draft import Draft
from .flow.fields import FormError
from .pool.issues import FOREIGN_ENTRY
from .pool.options import is_foreign
from .pool.texts import async_load_sentences

_LONGEST_NAME = 64


class _Pages(ConfigEntryBaseFlow):
    """The two pages that every flow shows."""

    _draft: Draft
    _members_is_last: bool

    @abstractmethod
    def _save(self) -> ConfigFlowResult:
        """Store the draft and end the flow."""

    async def _async_page_opened(self) -> None:
        """Prepare for a page that is shown for the first time."""
        await async_load_sentences(self.hass)

    async def async_step_members(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Choose the members and the policy."""
        error = None
        if user_input is None:
            await self._async_page_opened()
        else:
            try:
                self._draft.take_members(user_input)
            except FormError as refused:
                error = refused
            else:
                return self._save() if self._members_is_last else await self.async_step_limits()
        draft = self._draft
        form = forms.members_form(self.hass, draft.pool_type, draft.members, draft.policy)
        note = {"note": forms.disabled_members_note(self.hass, draft.members)}
        return self._show(CONF_MEMBERS, form, note, user_input, error, last=self._members_is_last)

    async def async_step_limits(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Declare each member's limits."""
        error = None
        if user_input is None:
            await self._async_page_opened()
        else:
            try:
                await self._draft.async_take_limits(user_input)
            except FormError as refused:
                error = refused
            else:
                return self._save()
        draft = self._draft
        form = forms.limits_form(self.hass, draft.pool_type, draft.members, error)
        titles = forms.section_titles(draft.members)
        return self._show("limits", form, titles, forms.as_typed(user_input), error, last=True)

    def _show(
        self,
        step: str,
        form: vol.Schema,
        placeholders: dict[str, str],
        typed: dict[str, Any] | None,
        error: FormError | None,
        *,
        last: bool,
    ) -> ConfigFlowResult:
        return self.async_show_form(
            step_id=step,
            data_schema=self.add_suggested_values_to_schema(form, typed) if error else form,
            description_placeholders=placeholders | (error.placeholders if error else {}),
            errors={error.field: error.key} if error else {},
            last_step=last,
        )


class PoolConfigFlow(_Pages, ConfigFlow, domain=DOMAIN):
    """Name and type, then members, then limits."""

    VERSION = 1

    _members_is_last = False
    _name: str

    @staticmethod
    @callback
    @override
    def async_get_options_flow(config_entry: ConfigEntry) -> PoolOptionsFlow:
        """Return the Configure flow."""
        return PoolOptionsFlow()

    @override
    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Name the pool and choose its type."""
        error = None
        if user_input is not None:
            self._name = " ".join(user_input[CONF_NAME].split())
            if not self._name:
                error = FormError("no_name", CONF_NAME)
            elif len(self._name) > _LONGEST_NAME:
                error = FormError("name_too_long", CONF_NAME, most=str(_LONGEST_NAME))
            else:
                self._draft = Draft(self.hass, PoolType(user_input[CONF_POOL_TYPE]))
                return await self.async_step_members()
        return self._show("user", forms.USER_FORM, {}, user_input, error, last=False)

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Walk both pages for an existing pool."""
        if is_foreign(entry := self._get_reconfigure_entry()):
            return self.async_abort(reason=FOREIGN_ENTRY)
        self._draft = Draft.of(self.hass, entry)
        return await self.async_step_members()

    @override
    def _save(self) -> ConfigFlowResult:
        draft = self._draft
        if self.source == SOURCE_RECONFIGURE:
            entry = self._get_reconfigure_entry()
            return self.async_update_reload_and_abort(entry, options=draft.options(entry.options))
        data = {CONF_POOL_TYPE: draft.pool_type.value}
        return self.async_create_entry(title=self._name, data=data, options=draft.options())


class PoolOptionsFlow(_Pages, OptionsFlowWithReload):
    """A menu of the two pages, each of which saves by itself."""

    _members_is_last = True

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Show the menu."""
        if is_foreign(self.config_entry):
            return self.async_abort(reason=FOREIGN_ENTRY)
        return self.async_show_menu(step_id="init", menu_options=[CONF_MEMBERS, "limits"])

    @override
    async def _async_page_opened(self) -> None:
        await super()._async_page_opened()
        self._draft = Draft.of(self.hass, self.config_entry)

    @override
    def _save(self) -> ConfigFlowResult:
        entry = self.config_entry
        options = self._draft.options(entry.options)
        if options == entry.options:  # Saving always re-admits disabled members.
            self.hass.config_entries.async_schedule_reload(entry.entry_id)
        return self.async_create_entry(data=options)
