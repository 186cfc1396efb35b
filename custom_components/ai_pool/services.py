"""The `reset_member` action."""

import asyncio

import voluptuous as vol

from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv, service

from .const import DOMAIN
from .coordinator import PoolConfigEntry

SERVICE_RESET_MEMBER = "reset_member"
RESET_SCHEMA = vol.Schema(
    {
        vol.Required("pool"): cv.string,
        vol.Optional("member"): cv.string,
        vol.Optional("clear_counters", default=False): cv.boolean,
    }
)


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register the action."""
    service.async_register_admin_service(
        hass, DOMAIN, SERVICE_RESET_MEMBER, _async_reset_member, RESET_SCHEMA
    )


async def _async_reset_member(call: ServiceCall) -> None:
    entry: PoolConfigEntry = service.async_get_config_entry(call.hass, DOMAIN, call.data["pool"])
    members = entry.runtime_data.members
    if (wanted := call.data.get("member")) is not None:
        members = [member for member in members if member.settings.entity_id == wanted]
        if not members:
            raise ServiceValidationError(
                translation_domain=DOMAIN,
                translation_key="not_a_member",
                translation_placeholders={"member": wanted, "pool": entry.title},
            )
    for member in members:
        member.reset(clear_counters=call.data["clear_counters"])
    await asyncio.sleep(0)  # The next step of an automation then sees the new sensors.
