import asyncio
import json

import pytest

from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import device_registry as dr, entity_registry as er
from tests.common import BUSY, LOCKED, ask, ask_often, pool_of
from tests.flow.dialogs import budget
from tools.callers import generate
from tools.providers import OLLAMA
from tools.stubs import Tasker


class Card:
    """A websocket client that looks at one pool."""

    def __init__(self, client):
        self.client = client

    async def send(self, kind, **fields):
        await self.client.send_json_auto_id({"type": kind, **fields})
        return await self.client.receive_json()

    async def subscribe(self, entity_id="ai_task.pool"):
        return await self.send("ai_pool/subscribe", entity_id=entity_id)

    async def picture(self, wanted=lambda picture: True):
        async with asyncio.timeout(10):
            while not wanted(picture := (await self.client.receive_json())["event"]):
                pass
        return picture


@pytest.fixture
async def card(hass, hass_ws_client, hass_read_only_access_token):
    """Its user is no administrator."""
    return Card(await hass_ws_client(hass, hass_read_only_access_token))


async def test_the_picture_is_whole_with_every_sensor_disabled(hass, providers, card):
    await providers.add(OLLAMA, "Box", ["ai_task"])
    words = "The spare key is under the flowerpot"
    locked = Tasker("a", HomeAssistantError(f"Error code: 401 for '{words}'"))
    limits = [{}, {"daily_limit": 20, "budgets": [budget(5)]}]
    pool = await pool_of(hass, locked, "ai_task.box", limits=limits)
    for entry in [*pool.registered("sensor"), pool.registered("switch")[0]]:
        disabled_by = er.RegistryEntryDisabler.USER
        er.async_get(hass).async_update_entity(entry.entity_id, disabled_by=disabled_by)
    for _ in range(2):
        await generate(pool, words)

    assert (await card.subscribe())["success"]
    picture = await card.picture()

    assert (picture["name"], picture["state"], picture["next"]) == ("Pool", "ready", "ai_task.box")
    assert picture["today"] == {"calls": 2, "fallbacks": 1, "unanswered": 0, "fallback_rate": 50}
    names = "name", "status", "local", "switch", "answered_today"
    assert [[member[name] for name in names] for member in picture["members"]] == [
        ["a", "disabled", False, None, 0],
        ["Box", "healthy", True, "switch.pool_box_enabled", 2],
    ]
    bars = picture["members"][1]["allowances"]
    assert [(bar["left"], bar["budget"]) for bar in bars] == [(18, False), (3, True)]
    assert picture["last_calls"][1]["skipped"] == [{"member": "ai_task.a", "reason": "disabled"}]
    assert "flowerpot" not in json.dumps(picture)


async def test_it_says_whether_the_pool_can_answer(hass, card):
    pool = await pool_of(hass, Tasker("a", BUSY, LOCKED))
    await card.subscribe()
    await card.picture()
    for calls, expected in enumerate((("limited", "ai_task.a"), ("down", None)), 1):
        await ask(pool)
        picture = await card.picture(lambda picture, n=calls: picture["today"]["calls"] == n)
        assert (picture["state"], picture["next"]) == expected


async def test_it_lives_through_a_reload_and_a_time_without_the_pool(hass, card):
    pool = await pool_of(hass, Tasker("a"))
    entries, entry_id = hass.config_entries, pool.entry.entry_id
    await card.subscribe()
    await pool.reload()
    await pool.switch("ai_task.a", "off")
    await card.picture(lambda picture: picture["loaded"] and not picture["members"][0]["enabled"])

    await entries.async_set_disabled_by(entry_id, ConfigEntryDisabler.USER)
    assert await card.picture(lambda picture: not picture["loaded"]) == {"loaded": False}
    await entries.async_set_disabled_by(entry_id, None)
    picture = await card.picture(lambda picture: picture["loaded"])
    assert picture["members"][0]["reason"] == "switched_off"


async def test_it_follows_the_pools_new_name(hass, card):
    pool = await pool_of(hass, Tasker("a"))
    await card.subscribe()
    await card.picture()
    dr.async_get(hass).async_update_device(
        pool.registered("ai_task")[0].device_id, name_by_user="B"
    )
    assert (await card.picture())["name"] == "B"


async def test_it_says_that_a_members_integration_is_disabled(hass, providers, card):
    box = await providers.add(OLLAMA, "Box", ["ai_task"])
    await pool_of(hass, "ai_task.box")
    await hass.config_entries.async_set_disabled_by(box.entry.entry_id, ConfigEntryDisabler.USER)
    await card.subscribe()
    (member,) = (await card.picture())["members"]
    assert (member["name"], member["disabled_in_home_assistant"]) == ("Box", True)


@pytest.mark.parametrize("unsent", [0, 1])
async def test_a_burst_is_one_message_and_nothing_follows_the_end(clock, hass, card, unsent):
    pool = await pool_of(hass, Tasker("a"))
    subscription = (await card.subscribe())["id"]
    await card.picture()
    await ask_often(pool, 20)
    await clock.advance(1)
    assert (await card.picture())["today"]["calls"] == 20

    await ask_often(pool, unsent)
    assert (await card.send("unsubscribe_events", subscription=subscription))["success"]
    await ask(pool)
    await clock.advance(1)
    assert (await card.send("ping"))["type"] == "pong"


async def test_only_a_pool_that_the_user_may_read_is_shown(hass, card, hass_read_only_user):
    await pool_of(hass, Tasker("a"))
    for entity_id in ("ai_task.a", "ai_task.none", "sensor.pool_a_calls"):
        assert (await card.subscribe(entity_id))["error"]["code"] == "not_found"
    hass_read_only_user.mock_policy({"entities": {"entity_ids": {"ai_task.a": True}}})
    assert (await card.subscribe())["error"]["code"] == "unauthorized"
