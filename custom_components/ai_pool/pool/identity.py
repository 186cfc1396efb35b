"""What Home Assistant's registries and states say about a member."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
import re
from typing import Any

from homeassistant.components.conversation import HOME_ASSISTANT_AGENT
from homeassistant.config_entries import ConfigEntry
from homeassistant.const import ATTR_RESTORED, STATE_ON, STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, callback, split_entity_id
from homeassistant.helpers import device_registry as dr, entity_registry as er
from homeassistant.helpers.entity import entity_sources
from homeassistant.loader import IntegrationNotLoaded, async_get_loaded_integration

from ..compat.members import get_entity
from ..const import DOMAIN
from ..routing.member import Profile
from ..routing.settings import MemberSettings
from ..routing.status import Reason, Status
from ..usage.providers import BUILT_IN, provider_of
from ..usage.registry import Source
from .addresses import host_of, is_local

_SECRET_FIELD = re.compile(r"key|token|secret|password", re.IGNORECASE)
_SHORTEST_SECRET = 5
_ADDRESS_FIELDS = ("url", "base_url", "host")


@callback
def follow(hass: HomeAssistant, member: MemberSettings) -> MemberSettings:
    """Return a member's settings with its present entity id, registry id and name."""
    registry = er.async_get(hass)
    entry = registry.async_get(member.registry_id or "") or registry.async_get(member.entity_id)
    if entry is not None:
        if entry.platform == DOMAIN:  # A pool has taken the entity id of a lost member.
            return member
        member = replace(member, entity_id=entry.entity_id, registry_id=entry.id)
    state, name = hass.states.get(member.entity_id), member.name
    if state is not None and not (name and state.attributes.get(ATTR_RESTORED)):
        name = state.name
    elif entry is not None:
        name = er.async_get_full_entity_name(hass, entry) or name
    return replace(member, name=name or member.entity_id)


def labels_of(members: Sequence[MemberSettings]) -> list[str]:
    """Return names that differ. Two keys of one provider have the same name by default."""
    names = [member.name.casefold() for member in members]
    return [
        member.name if names.count(name) == 1 else f"{member.name} ({member.entity_id})"
        for name, member in zip(names, members, strict=True)
    ]


@callback
def is_disabled(hass: HomeAssistant, entity_id: str) -> bool:
    """Tell whether an entity is disabled, by itself or with its device or integration."""
    entry = er.async_get(hass).async_get(entity_id)
    return entry is not None and entry.disabled


@callback
def is_gone(hass: HomeAssistant, entity_id: str) -> bool:
    """Tell whether an entity has no state, and will not get one by itself."""
    entry = er.async_get(hass).async_get(entity_id)
    return hass.states.get(entity_id) is None and (entry is None or entry.disabled)


@callback
def profile_of(hass: HomeAssistant, member: MemberSettings, label: str) -> Profile:
    """Look up a member's integration, account, model and address, and whether it is there."""
    entry = er.async_get(hass).async_get(member.entity_id)
    # An entity without a unique id is in no registry.
    loaded: Mapping[str, Any] = entity_sources(hass).get(member.entity_id, {})
    integration = entry.platform if entry else loaded.get("domain")
    if member.entity_id == HOME_ASSISTANT_AGENT:
        integration = BUILT_IN
    entry_id = entry.config_entry_id if entry else loaded.get("config_entry")
    account = hass.config_entries.async_get_entry(entry_id or "") if integration != DOMAIN else None

    model = _model(hass, entry, account) if entry else None
    address = _address(account) if account else None
    host = host_of(address) if address else None
    entity = member.registry_id or member.entity_id
    provider = provider_of(integration, host, model, entry.original_name if entry else None)
    return Profile(
        source=Source(account.entry_id if account else entity, entity, model, provider),
        label=label,
        integration=integration,
        entry_id=account.entry_id if account else None,
        address=address,
        local=bool(host and is_local(host)) if address else _runs_locally(hass, integration),
        secrets=_secrets(account) if account else (),
        absence=_absence(hass, member, entry),
    )


def _absence(
    hass: HomeAssistant, member: MemberSettings, entry: er.RegistryEntry | None
) -> Status | Reason | None:
    state = hass.states.get(entity_id := member.entity_id)
    if (state is None) if entry is None else (entry.platform == DOMAIN):
        return Status.MISSING
    if member.only_when and not hass.states.is_state(member.only_when, STATE_ON):
        return Reason.ONLY_WHEN
    if state is None or get_entity(hass, split_entity_id(entity_id)[0], entity_id) is None:
        return Reason.NOT_LOADED
    return Status.UNAVAILABLE if state.state == STATE_UNAVAILABLE else None


def _model(hass: HomeAssistant, entry: er.RegistryEntry, account: ConfigEntry | None) -> str | None:
    names: list[object] = []
    if account is not None:
        subentry = account.subentries.get(entry.config_subentry_id or "")
        data = subentry.data if subentry else account.options
        names += [data.get("chat_model"), data.get("model")]
    # With recommended settings only the device has the name.
    if isinstance(device := dr.async_get(hass).async_get(entry.device_id or ""), dr.DeviceEntry):
        names += [device.model_id, device.model]
    model = next((name for name in names if name and isinstance(name, str)), None)
    return model and model.removeprefix("models/")


def _address(account: ConfigEntry) -> str | None:
    values = (
        data.get(name) for data in (account.options, account.data) for name in _ADDRESS_FIELDS
    )
    return next((value for value in values if isinstance(value, str) and value.strip()), None)


def _runs_locally(hass: HomeAssistant, integration: str | None) -> bool:
    with suppress(IntegrationNotLoaded):
        iot_class = async_get_loaded_integration(hass, integration or "").iot_class
        return integration == BUILT_IN or (iot_class or "").startswith("local")
    return False


def _secrets(account: ConfigEntry) -> tuple[str, ...]:
    """Return its credentials, so that they can be hidden whatever they look like."""
    return tuple(
        value
        for name, value in account.data.items()
        if _SECRET_FIELD.search(name) and isinstance(value, str) and len(value) >= _SHORTEST_SECRET
    )
