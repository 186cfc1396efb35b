"""Set up, configure and reconfigure a pool."""

from abc import abstractmethod
from typing import Any, override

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
from .draft import Draft, FormError
from .forms import USER_FORM, limits_form, members_form, section_titles
from .settings import PoolSettings


class _Pages(ConfigEntryBaseFlow):
    """The two pages that every flow shows."""

    _draft: Draft
    _members_is_last: bool

    @abstractmethod
    def _save(self) -> ConfigFlowResult:
        """Store the draft and end the flow."""

    async def async_step_members(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Choose the members and the policy."""
        draft, errors = self._draft, {}
        if user_input is not None:
            try:
                draft.take_members(user_input)
            except FormError as error:
                errors["base"] = str(error)
            else:
                return self._save() if self._members_is_last else await self.async_step_limits()
        form = members_form(self.hass, draft.pool_type, draft.settings)
        return self.async_show_form(
            step_id=CONF_MEMBERS,
            data_schema=self.add_suggested_values_to_schema(form, user_input) if errors else form,
            errors=errors,
            last_step=self._members_is_last,
        )

    async def async_step_limits(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Declare each member's limits."""
        draft, errors = self._draft, {}
        if user_input is not None:
            try:
                draft.take_limits(user_input)
            except FormError as error:
                errors["base"] = str(error)
            else:
                return self._save()
        members = draft.settings.members
        form = limits_form(draft.pool_type, members)
        return self.async_show_form(
            step_id="limits",
            data_schema=self.add_suggested_values_to_schema(form, user_input) if errors else form,
            description_placeholders=section_titles(members),
            errors=errors,
            last_step=True,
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
        errors = {}
        if user_input is not None:
            if name := " ".join(user_input[CONF_NAME].split()):
                pool_type = PoolType(user_input[CONF_POOL_TYPE])
                self._name = name
                self._draft = Draft(self.hass, pool_type, PoolSettings.defaults(pool_type))
                return await self.async_step_members()
            errors[CONF_NAME] = "no_name"
        return self.async_show_form(
            step_id="user",
            data_schema=self.add_suggested_values_to_schema(USER_FORM, user_input),
            errors=errors,
            last_step=False,
        )

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Walk both pages for an existing pool."""
        self._draft = Draft.of(self.hass, self._get_reconfigure_entry())
        return await self.async_step_members()

    @override
    def _save(self) -> ConfigFlowResult:
        options = self._draft.settings.as_options()
        if self.source == SOURCE_RECONFIGURE:
            return self.async_update_reload_and_abort(
                self._get_reconfigure_entry(), options=options
            )
        data = {CONF_POOL_TYPE: self._draft.pool_type.value}
        return self.async_create_entry(title=self._name, data=data, options=options)


class PoolOptionsFlow(_Pages, OptionsFlowWithReload):
    """A menu of the two pages, each of which saves by itself."""

    _members_is_last = True

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Show the menu."""
        self._draft = Draft.of(self.hass, self.config_entry)
        return self.async_show_menu(step_id="init", menu_options=[CONF_MEMBERS, "limits"])

    @override
    def _save(self) -> ConfigFlowResult:
        options = self._draft.settings.as_options()
        if options == self.config_entry.options:  # Saving always re-admits disabled members.
            self.hass.config_entries.async_schedule_reload(self.config_entry.entry_id)
        return self.async_create_entry(data=options)
