"""The forms that set up a pool."""

from collections.abc import Mapping, Sequence
from typing import Any

import voluptuous as vol

from homeassistant.const import CONF_NAME
from homeassistant.core import HomeAssistant
from homeassistant.data_entry_flow import section
from homeassistant.helpers import entity_registry as er, selector

from ..const import CONF_MEMBERS, CONF_POOL_TYPE, DOMAIN, PoolType
from ..pool.identity import is_disabled, labels_of
from ..pool.texts import sentence, without_markup
from ..pool.waker import WAKE_ACTIONS
from ..routing.settings import MemberSettings, Policy, Strategy
from .budgets import budgets_field
from .fields import MEMBER_NUMBERS, MEMBER_RANGE_ERRORS, POLICY_NUMBERS, FormError, slot

_MOST_OPEN_SECTIONS = 2
_ON_OFF_DOMAINS = ["binary_sensor", "calendar", "group", "input_boolean", "schedule", "switch"]
_ONLY_FOR = {"max_wait": PoolType.AI_TASK, "audio_buffer_mb": PoolType.STT, "voice": PoolType.TTS}


def _choice(key: str, values: type[PoolType | Strategy]) -> Any:
    options = [value.value for value in values]
    return selector.SelectSelector(
        selector.SelectSelectorConfig(options=options, translation_key=key)
    )


USER_FORM = vol.Schema(
    {
        vol.Required(CONF_NAME): selector.TextSelector(),
        vol.Required(CONF_POOL_TYPE, default=PoolType.AI_TASK.value): _choice(
            "pool_type", PoolType
        ),
    }
)
ONLY_WHEN = selector.EntitySelector(
    selector.EntitySelectorConfig(filter={"domain": _ON_OFF_DOMAINS})
)
_POLICY = {
    "strategy": _choice("strategy", Strategy),
    **POLICY_NUMBERS,
    "early_start": selector.BooleanSelector(),
}
_LIMITS = {
    **MEMBER_NUMBERS,
    "standby": selector.BooleanSelector(),
    "hard_limit": selector.BooleanSelector(),
}
_CAN_BE_EMPTIED = {
    "only_when": ONLY_WHEN,
    "wake": selector.EntitySelector(
        selector.EntitySelectorConfig(filter={"domain": list(WAKE_ACTIONS)})
    ),
    "voice": selector.TextSelector(),
}


def _for(pool_type: PoolType, fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: fields[name] for name in fields if _ONLY_FOR.get(name, pool_type) is pool_type}


def _filled(fields: Mapping[str, Any], settings: object) -> dict[Any, Any]:
    return {vol.Required(name, default=getattr(settings, name)): fields[name] for name in fields}


def _suggested(fields: Mapping[str, Any], settings: object) -> dict[Any, Any]:
    """Suggest the values. A default would come back when the field is emptied."""
    return {
        vol.Optional(name, description={"suggested_value": getattr(settings, name) or None}): field
        for name, field in fields.items()
    }


def members_field(
    hass: HomeAssistant, pool_type: PoolType, members: Sequence[MemberSettings]
) -> dict[Any, Any]:
    """Return the picker for the members, filled in."""
    pools = [
        entry.entity_id
        for entry in er.async_get(hass).entities.values()
        if entry.platform == DOMAIN and entry.domain == pool_type
    ]
    picker = selector.EntitySelector(
        selector.EntitySelectorConfig(
            domain=pool_type.value, multiple=True, reorder=True, exclude_entities=pools
        )
    )
    chosen = [member.entity_id for member in members if member.entity_id not in pools]
    return {vol.Required(CONF_MEMBERS, default=chosen): picker}


def members_form(
    hass: HomeAssistant, pool_type: PoolType, members: Sequence[MemberSettings], policy: Policy
) -> vol.Schema:
    """Return the form for the members and the policy, filled in."""
    if policy.strategy not in Strategy:  # A later release wrote it. It routes as this one does.
        policy = policy.with_options({"strategy": Strategy.PRIORITY.value})
    fields = _filled(_for(pool_type, _POLICY), policy)
    return vol.Schema(members_field(hass, pool_type, members) | fields)


def disabled_members_note(hass: HomeAssistant, members: Sequence[MemberSettings]) -> str:
    """Say which members are disabled in Home Assistant. The picker only shows them as unknown."""
    labels = zip(members, labels_of(members), strict=True)
    names = [
        without_markup(label) for member, label in labels if is_disabled(hass, member.entity_id)
    ]
    return sentence(hass, "disabled_members", members=", ".join(names)) if names else ""


def limits_form(
    hass: HomeAssistant,
    pool_type: PoolType,
    members: Sequence[MemberSettings],
    error: FormError | None = None,
) -> vol.Schema:
    """Return one section for each member, filled in."""
    optional = _for(pool_type, _CAN_BE_EMPTIED) | {"budgets": budgets_field(hass, pool_type)}
    sections = {}
    for number, member in enumerate(members, 1):
        fields = _filled(_LIMITS, member) | _suggested(optional, member)
        is_open = len(members) <= _MOST_OPEN_SECTIONS
        if error:
            # The error shows above its section, and the dialog stays scrolled to the field. For a
            # field further down, only a closed section brings the error into view.
            is_open = error.field == slot(number) and error.key in MEMBER_RANGE_ERRORS.values()
        sections[vol.Required(slot(number))] = section(
            vol.Schema(fields), {"collapsed": not is_open}
        )
    return vol.Schema(sections)


def section_titles(members: Sequence[MemberSettings]) -> dict[str, str]:
    """Return each section's title."""
    return {slot(number): label for number, label in enumerate(labels_of(members), 1)}


def as_typed(sections: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """Return the limits form's input with its emptied fields, so that they come back empty."""
    emptied = dict.fromkeys([*_CAN_BE_EMPTIED, "budgets"])
    return None if sections is None else {key: emptied | typed for key, typed in sections.items()}
