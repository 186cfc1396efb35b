"""The card when its pool, its entities or its connection go away."""

import json
from unittest.mock import patch

from playwright.async_api import expect

from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.core import CoreState
from homeassistant.helpers import entity_registry as er
from tools.callers import generate
from tools.pools import make_pool

from .dashboard import show


async def test_a_pool_that_is_disabled_deleted_and_made_again(demo, user):
    entries, entry_id = demo.hass.config_entries, demo.pools["Camera"].entry.entry_id
    await entries.async_set_disabled_by(entry_id, ConfigEntryDisabler.USER)
    await user.sees("This pool is not running")
    await user.look("card-not-running")
    await entries.async_set_disabled_by(entry_id, None)
    await user.sees("Gemini is next", user.card("Camera"))

    await entries.async_remove(entry_id)
    await user.sees("ai_task.camera is not a pool")
    await make_pool(demo.hass, "ai_task.openai", name="Camera")
    await user.sees("OpenAI is next", user.card("Camera"))


async def test_a_lost_connection_and_a_start_that_refuses_at_first(demo, user):
    page, camera = user.page, user.card("Camera")
    await page.context.set_offline(True)
    await page.evaluate("document.querySelector('home-assistant').hass.connection.reconnect(true)")
    await user.sees("What you see may be out of date")
    await user.sees("Gemini is next")
    await user.look("card-disconnected")
    await generate(demo.pools["Camera"])

    demo.hass.set_state(CoreState.starting)
    with patch.dict(commands := demo.hass.data["websocket_api"]):
        del commands["ai_pool/subscribe"]
        await page.context.set_offline(False)
        await user.sees("The pool will show here soon")
    demo.hass.set_state(CoreState.running)
    await user.sees("Answered by Gemini", camera)
    await expect(camera.locator("ha-alert")).to_have_count(0)


async def test_the_card_holds_one_subscription_and_only_while_it_shows(demo, user):
    page, held = user.page, set()

    def note(frame):
        message = json.loads(frame)
        if message["type"] == "ai_pool/subscribe":
            held.add(message["id"])
        held.discard(message.get("subscription"))

    await show(demo.hass, {"entity": "ai_task.camera"})
    await user.sees_no("Doorbell")
    page.on("websocket", lambda socket: socket.on("framesent", note))
    await page.reload()
    await user.sees("Gemini is next")
    assert len(held) == 1
    await page.get_by_role("link", name="Settings").click()
    await user.sees("Devices & services")
    assert not held
    await generate(demo.pools["Camera"])
    await page.go_back()
    await user.sees("Answered by Gemini")
    assert len(held) == 1


async def test_disabled_entities_and_a_disabled_integration(demo, user):
    pool, registry, camera = demo.pools["Camera"], er.async_get(demo.hass), user.card("Camera")
    for domain in ("sensor", "binary_sensor", "switch", "button"):
        for entry in pool.registered(domain):
            registry.async_update_entity(entry.entity_id, disabled_by=er.RegistryEntryDisabler.USER)
    await pool.reload()
    await generate(pool)
    await user.sees("Answered by Gemini", camera)
    await expect(camera.get_by_role("switch")).to_have_count(0)

    entries, gemini = demo.hass.config_entries, demo.accounts["Gemini"].entry.entry_id
    await entries.async_set_disabled_by(gemini, ConfigEntryDisabler.USER)
    row = user.member("Camera", "Gemini")
    await user.sees("Disabled in Home Assistant", row)
    await user.sees("To bring it back, enable its integration", row)
    await user.look("card-disabled-integration", camera)


async def test_options_that_are_wrong(demo, user):
    odd = {"entity": "stt.ears", "title": 7, "recent_calls": "many"}
    await show(demo.hass, {}, {"entity": "ai_task.gemini"}, {"entity": "no id"}, odd)
    await user.sees("Choose a pool in this card")
    await user.sees("ai_task.gemini is not a pool")
    await user.sees("no id is not a pool")
    await user.sees("Recent calls", user.card("7"))
    await user.look("card-wrong-options")
