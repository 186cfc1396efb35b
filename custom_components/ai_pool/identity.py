"""What Home Assistant's registries know about a member."""

from dataclasses import dataclass
import re

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import ATTR_RESTORED
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr, entity_registry as er

from .const import DOMAIN
from .settings import MemberSettings
from .usage.allowance import FREE_MODELS

_SECRET_FIELD = re.compile(r"key|token|secret|password", re.IGNORECASE)
_SHORTEST_SECRET = 5


@dataclass(frozen=True, slots=True)
class Identity:
    """Where a member comes from."""

    provider: str | None = None
    """The domain of its integration."""
    account: ConfigEntry | None = None
    model: str | None = None

    @property
    def allowance(self) -> tuple[str, str] | None:
        """Return what its provider counts requests by, if that is known."""
        if self.account is None or self.model is None:
            return None
        is_free = self.model.endswith(FREE_MODELS)
        return self.account.entry_id, FREE_MODELS if is_free else self.model

    @property
    def secrets(self) -> list[str]:
        """Return its credentials, so that they can be hidden whatever they look like."""
        return [
            value
            for name, value in (self.account.data.items() if self.account else ())
            if _SECRET_FIELD.search(name)
            and isinstance(value, str)
            and len(value) >= _SHORTEST_SECRET
        ]


@callback
def follow(hass: HomeAssistant, member: MemberSettings) -> None:
    """Bring a member's entity id, registry id and name up to date."""
    registry = er.async_get(hass)
    entry = registry.async_get(member.registry_id or "") or registry.async_get(member.entity_id)
    if entry is not None:
        if entry.platform == DOMAIN:  # A pool has taken the entity id of a lost member.
            return
        member.entity_id, member.registry_id = entry.entity_id, entry.id
    state = hass.states.get(member.entity_id)
    if state is not None and not (member.name and state.attributes.get(ATTR_RESTORED)):
        member.name = state.name
    member.name = member.name or (entry and (entry.name or entry.original_name)) or member.entity_id


@callback
def identify(hass: HomeAssistant, entity_id: str) -> Identity:
    """Look up a member's integration, config entry and model."""
    if (entry := er.async_get(hass).async_get(entity_id)) is None:
        return Identity()
    account = hass.config_entries.async_get_entry(entry.config_entry_id or "")
    names: list[object] = []
    if account is not None:
        subentry = account.subentries.get(entry.config_subentry_id or "")
        data = subentry.data if subentry else account.options
        names += [data.get("chat_model"), data.get("model")]
    # With recommended settings only the device has the name.
    if isinstance(device := dr.async_get(hass).async_get(entry.device_id or ""), dr.DeviceEntry):
        names += [device.model_id, device.model]
    model = next((name for name in names if name and isinstance(name, str)), None)
    return Identity(entry.platform, account, model and model.removeprefix("models/"))
