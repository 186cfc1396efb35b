"""The actions `reset_member` and `test_members`."""

import asyncio
from collections.abc import Sequence
from typing import Any

import voluptuous as vol

from homeassistant.core import HomeAssistant, ServiceCall, SupportsResponse, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv, service

from .calls.member_tests import async_test_members
from .const import DOMAIN, LOGGER
from .coordinator import PoolConfigEntry
from .pool.clock import iso_time
from .pool.pool import Pool
from .pool.texts import sentence
from .routing.member import Member
from .routing.status import Reason, Status

SERVICE_RESET_MEMBER, SERVICE_TEST_MEMBERS = "reset_member", "test_members"
_TARGET = vol.Schema({vol.Required("pool"): cv.string, vol.Optional("member"): cv.string})
SCHEMAS = {
    SERVICE_RESET_MEMBER: _TARGET.extend(
        {vol.Optional("clear_counters", default=False): cv.boolean}
    ),
    SERVICE_TEST_MEMBERS: _TARGET,
}
_STILL_HELD_BACK: dict[Status | Reason, str] = {
    Reason.BUDGET: "still_at_budget",
    Status.EXHAUSTED: "still_at_daily_limit",
    Status.THROTTLED: "still_at_rpm_limit",
}


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register the actions."""
    for name, handler in (
        (SERVICE_RESET_MEMBER, _async_reset),
        (SERVICE_TEST_MEMBERS, _async_test),
    ):
        service.async_register_admin_service(
            hass, DOMAIN, name, handler, SCHEMAS[name], SupportsResponse.OPTIONAL
        )


def _target(call: ServiceCall) -> tuple[Pool, Sequence[Member]]:
    entry: PoolConfigEntry = service.async_get_config_entry(call.hass, DOMAIN, call.data["pool"])
    pool = entry.runtime_data.pool
    if (wanted := call.data.get("member")) is None:
        return pool, pool.members
    if members := [member for member in pool.members if member.entity_id == wanted.strip().lower()]:
        return pool, members
    raise ServiceValidationError(
        translation_domain=DOMAIN,
        translation_key="not_a_member",
        translation_placeholders={"member": wanted, "pool": entry.title},
    )


async def _async_reset(call: ServiceCall) -> dict[str, Any]:
    """Reset members, and say what still holds one back. An error would stop an automation."""
    pool, members = _target(call)
    for member in members:
        member.reset(clear_counters=call.data["clear_counters"])
    now, results = pool.now(), {}
    for member in members:
        standing, note = member.standing(now), None
        if key := _STILL_HELD_BACK.get(standing.reason):
            LOGGER.info("%s", note := sentence(call.hass, key, member=member.label))
        until = iso_time(standing.until)
        results[member.entity_id] = {"status": standing.status.value, "until": until, "note": note}
    await asyncio.sleep(0)  # The next step of an automation then sees the new sensors.
    return {"members": results}


async def _async_test(call: ServiceCall) -> dict[str, Any]:
    results = await async_test_members(*_target(call), call.context)
    await asyncio.sleep(0)
    return {"members": results}
