"""The card's one websocket subscription."""

import asyncio
from typing import Any

import voluptuous as vol

from homeassistant.auth.permissions.const import POLICY_READ
from homeassistant.components import websocket_api
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import config_validation as cv, entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import async_track_state_change_event

from ..const import DOMAIN, PoolType
from ..pool.home import HOME, SIGNAL_POOL_SHOWN
from .picture import picture_of

_SECONDS_BETWEEN_EVENTS = 0.25


@websocket_api.websocket_command(
    {vol.Required("type"): f"{DOMAIN}/subscribe", vol.Required("entity_id"): cv.entity_id}
)
@callback
def subscribe(
    hass: HomeAssistant, connection: websocket_api.ActiveConnection, msg: dict[str, Any]
) -> None:
    """Send the whole picture of a pool now, and after each change. A reload does not end it."""
    entity_id = msg["entity_id"]
    if not connection.user.permissions.check_entity(entity_id, POLICY_READ):
        raise Unauthorized(entity_id=entity_id)
    entity = er.async_get(hass).async_get(entity_id)
    if entity is None or entity.platform != DOMAIN or entity.domain not in PoolType:
        connection.send_error(msg["id"], websocket_api.ERR_NOT_FOUND, "That entity is no pool")
        return
    entry_id = entity.config_entry_id or ""
    timer: asyncio.TimerHandle | None = None

    @callback
    def send() -> None:
        nonlocal timer
        timer = None
        connection.send_event(msg["id"], picture_of(hass.data[HOME].pools.get(entry_id)))

    @callback
    def send_soon(*_: object) -> None:
        nonlocal timer
        timer = timer or hass.loop.call_later(_SECONDS_BETWEEN_EVENTS, send)

    disconnect = async_dispatcher_connect(hass, SIGNAL_POOL_SHOWN.format(entry_id), send_soon)
    untrack = async_track_state_change_event(hass, entity_id, send_soon)  # It may be renamed.

    @callback
    def unsubscribe() -> None:
        disconnect()
        untrack()
        if timer is not None:
            timer.cancel()

    connection.subscriptions[msg["id"]] = unsubscribe
    connection.send_result(msg["id"])
    send()
