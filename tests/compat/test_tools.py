"""What the tools of Home Assistant's own Assist API count as having done."""

from unittest.mock import patch

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_mock_service
import voluptuous as vol

from homeassistant.components import intent as intents
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.helpers import device_registry as dr, intent, llm
from homeassistant.setup import async_setup_component
from tests.calls.common import BUILT_IN, SORRY, results
from tests.common import BROKEN, pool_of
from tools.callers import converse, speech
from tools.stubs import Agent, Use

SCRIPTS = {
    "water": {
        "fields": {"area": {"selector": {"area": {}}}},
        "sequence": [{"action": "garden.water", "data": {"litres": "{{ litres | default(1) }}"}}],
    }
}


def assistant(name, *steps):
    return Agent(name, *steps, api="assist")


@pytest.fixture
async def watered(hass):
    """The calls that the script `water` has made."""
    config = {"script": SCRIPTS, "input_boolean": {"lamp": {"name": "Lamp"}}}
    MockConfigEntry(domain="shopping_list").add_to_hass(hass)
    for domain in ("intent", "shopping_list", *config):
        assert await async_setup_component(hass, domain, config)
    for entity_id in ("script.water", "input_boolean.lamp", "todo.shopping_list"):
        async_expose_entity(hass, "conversation", entity_id, True)
    return async_mock_service(hass, "garden", "water", vol.Schema({"litres": int}))


def satellite(pool, on_timer=lambda event, timer: None):
    (device,) = dr.async_entries_for_config_entry(dr.async_get(pool.hass), pool.entry.entry_id)
    intents.async_register_timer_handler(pool.hass, device.id, on_timer)
    return device.id


@pytest.mark.parametrize(
    ("tool", "acted"),
    [
        (Use("intent__HassTurnOn", name="Moon"), False),
        (Use("intent__HassTurnOn", name=["Lamp", 3]), False),
        (Use("intent__HassTurnOn"), False),
        (Use("intent__HassCancelTimer"), False),
        (Use("todo__HassListCompleteItem", name="Shopping List", item="Moon"), False),
        (Use("script__water", area="Moon"), False),
        (Use("script__water", litres="many"), True),
        (Use("intent__HassTurnOn", name="Lamp"), True),
    ],
    ids=lambda value: getattr(value, "tool", value),
)
async def test_a_tool_that_could_not_begin_did_not_act(hass, watered, tool, acted):
    pool = await pool_of(hass, member := assistant("a", (tool, BROKEN)))
    turn = await converse(pool, device_id=satellite(pool))
    assert '" not found' not in str(results(member)), "the tool must be on offer"
    assert (speech(turn) != SORRY) == acted


@pytest.mark.parametrize("error", [intent.IntentHandleError, ValueError])
async def test_an_intent_that_broke_midway_has_acted(hass, watered, error):
    async def break_midway(*_):
        raise error from OSError()

    pool = await pool_of(hass, assistant("a", (Use("intent__HassTurnOn", name="Lamp"), BROKEN)))
    with patch.object(intents.OnOffIntentHandler, "async_handle", break_midway):
        assert speech(await converse(pool)).startswith("I acted")


async def test_a_script_that_rewrites_its_arguments_is_still_known_again(
    hass, area_registry, watered
):
    area_registry.async_create("Front Garden")
    first = assistant("a", (Use("script__water", area="Front Garden"), BROKEN))
    second = assistant("b", (Use("script__water", area="Front Garden"), "Watered."))
    await converse(await pool_of(hass, first, second))
    assert (len(watered), results(second)) == (1, results(first))


async def test_one_timer_is_cancelled_although_the_next_member_asks_differently(hass, watered):
    first = assistant("a", (Use("intent__HassCancelTimer", name="eggs"), BROKEN))
    pool = await pool_of(hass, first, assistant("b", (Use("intent__HassCancelTimer"), "Done.")))
    events = []
    device = satellite(pool, lambda event, timer: events.append(f"{timer.name} {event}"))
    for name in ("eggs", "rice"):
        slots = {"name": {"value": name}, "minutes": {"value": 9}}
        await intent.async_handle(hass, "test", "HassStartTimer", slots, device_id=device)

    await converse(pool, "Cancel the timer", device_id=device)
    assert events == ["eggs started", "rice started", "eggs cancelled"]
    await intent.async_handle(hass, "test", "HassCancelAllTimers", device_id=device)


@pytest.mark.parametrize("by_a_model", [False, True])
async def test_a_delayed_command_comes_back_through_the_pool(clock, hass, watered, by_a_model):
    if by_a_model and "agent_id" not in llm.LLMContext.__annotations__:
        pytest.skip("Since 2026.11")
    later = Use("intent__schedule_command", command="turn on the lamp", minutes=10)
    first = assistant("a", (later, "I will."), BROKEN) if by_a_model else BUILT_IN
    pool = await pool_of(hass, first, spare := assistant("b"))
    text = "In ten minutes, ponder jam" if by_a_model else "ponder jam in 10 minutes"
    await converse(pool, text, device_id=satellite(pool))
    assert spare.asked == []

    await clock.advance(600)
    await hass.async_block_till_done(wait_background_tasks=True)
    assert len(spare.asked) == 1
