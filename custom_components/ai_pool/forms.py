"""The forms that set up a pool."""

from collections.abc import Mapping
from typing import Any

import voluptuous as vol

from homeassistant.const import CONF_NAME
from homeassistant.core import HomeAssistant
from homeassistant.data_entry_flow import section
from homeassistant.helpers import entity_registry as er, selector

from .const import CONF_MEMBERS, CONF_POOL_TYPE, DOMAIN, MAX_MEMBERS, PoolType, Strategy
from .settings import MemberSettings, PoolSettings

_MOST_OPEN_SECTIONS = 2
_ON_OFF_DOMAINS = ["binary_sensor", "calendar", "group", "input_boolean", "schedule", "switch"]


def _number(least: float, most: float, unit: str | None = None, step: float = 1) -> Any:
    config = selector.NumberSelectorConfig(
        min=least, max=most, step=step, mode=selector.NumberSelectorMode.BOX
    )
    if unit:
        config["unit_of_measurement"] = unit
    return selector.NumberSelector(config)


def _choice(key: str, values: type[PoolType | Strategy]) -> Any:
    options = [value.value for value in values]
    return selector.SelectSelector(
        selector.SelectSelectorConfig(options=options, translation_key=key)
    )


def _filled(fields: Mapping[str, Any], settings: object) -> dict[Any, Any]:
    return {vol.Required(name, default=getattr(settings, name)): fields[name] for name in fields}


USER_FORM = vol.Schema(
    {
        vol.Required(CONF_NAME): selector.TextSelector(),
        vol.Required(CONF_POOL_TYPE, default=PoolType.AI_TASK.value): _choice(
            "pool_type", PoolType
        ),
    }
)
_POLICY = {
    "strategy": _choice("strategy", Strategy),
    "cooldown": _number(1, 3600, "s"),
    "max_attempts": _number(1, MAX_MEMBERS),
    "timeout": _number(1, 600, "s"),
    "early_start": selector.BooleanSelector(),
}
_STT_POLICY = _POLICY | {"audio_buffer_mb": _number(1, 64, "MB")}
_LIMITS = {
    "daily_limit": _number(0, 10**9),
    "rpm_limit": _number(0, 10**9),
    "weight": _number(0.1, 100, step=0.1),
    "standby": selector.BooleanSelector(),
    "hard_limit": selector.BooleanSelector(),
}
_ONLY_WHEN = selector.EntitySelector(
    selector.EntitySelectorConfig(filter={"domain": _ON_OFF_DOMAINS})
)


def slot(number: int) -> str:
    """Return the key of a member's section. Translations need keys that do not vary."""
    return f"member_{number}"


def section_titles(members: list[MemberSettings]) -> dict[str, str]:
    """Return each section's title. Two keys of one provider have the same name by default."""
    names = [member.name for member in members]
    return {
        slot(number): name if names.count(name) == 1 else f"{name} ({member.entity_id})"
        for number, (name, member) in enumerate(zip(names, members, strict=True), 1)
    }


def members_form(hass: HomeAssistant, pool_type: PoolType, settings: PoolSettings) -> vol.Schema:
    """Return the members and policy form, filled in."""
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
    chosen = [member.entity_id for member in settings.members if member.entity_id not in pools]
    policy = _filled(_STT_POLICY if pool_type is PoolType.STT else _POLICY, settings)
    return vol.Schema({vol.Required(CONF_MEMBERS, default=chosen): picker, **policy})


def limits_form(pool_type: PoolType, members: list[MemberSettings]) -> vol.Schema:
    """Return one section for each member, filled in."""
    sections = {}
    for number, member in enumerate(members, 1):
        fields = _filled(_LIMITS, member)
        # Suggested, not default, so that they can be emptied.
        fields[vol.Optional("only_when", description={"suggested_value": member.only_when})] = (
            _ONLY_WHEN
        )
        if pool_type is PoolType.TTS:
            voice = vol.Optional("voice", description={"suggested_value": member.voice})
            fields[voice] = selector.TextSelector()
        collapsed = len(members) > _MOST_OPEN_SECTIONS
        sections[vol.Required(slot(number))] = section(vol.Schema(fields), {"collapsed": collapsed})
    return vol.Schema(sections)
