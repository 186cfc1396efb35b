import asyncio

from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.ai_pool.diagnostics import async_get_config_entry_diagnostics
from homeassistant.components.ai_task import AITaskEntityFeature
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from tests.common import ask
from tools.callers import generate, settle
from tools.stubs import Tasker

AT_HOME, IN_THE_CLOUD = "http://study.local:11434", "https://models.example"


def busy_for(seconds):
    return HomeAssistantError(f"Overloaded, try again in {seconds}s")


async def with_account(hass, *members, model=None, **data):
    """Put stubs into one config entry, and return the first. Nothing connects to its address."""
    entry = MockConfigEntry(domain="stub", data=data, options={"model": model})
    entry.add_to_hass(hass)
    for member in members:
        await member.join(hass)
        er.async_get(hass).async_update_entity(member.entity_id, config_entry_id=entry.entry_id)
    return members[0]


async def teach_pace(clock, pool, call=ask):
    """Make the five calls after which a member's pace is known."""
    for _ in range(5):
        await clock.time(call(pool))


async def start_tasks(pool, *texts):
    """Start AI tasks, in this order."""
    tasks = []
    for text in texts:
        tasks.append(asyncio.create_task(generate(pool, text)))
        await settle()
    return tasks


async def diagnostics(pool):
    return await async_get_config_entry_diagnostics(pool.hass, pool.entry)


async def last_call(pool):
    return (await diagnostics(pool))["last_calls"][-1]


async def save(pool, page, **values):
    """Save one page of Configure, and let the pool reload."""
    flows = pool.hass.config_entries.options
    flow_id = (await flows.async_init(pool.entry.entry_id))["flow_id"]
    await flows.async_configure(flow_id, {"next_step_id": page})
    result = await flows.async_configure(flow_id, values)
    assert result["type"] == "create_entry", result.get("errors")
    async with pool.entry.setup_lock:  # `async_block_till_done` would wait for waiting calls.
        await settle()


def painter(name, *steps):
    """Return an AI task member that makes images too."""
    features = AITaskEntityFeature.GENERATE_DATA | AITaskEntityFeature.GENERATE_IMAGE
    return Tasker(name, *steps, _attr_supported_features=features)


async def draw(pool):
    """Ask for an image, and tell whether one was made."""
    data = {"entity_id": pool.entity_id, "task_name": "Poster", "instructions": "A cat"}
    try:
        await pool.hass.services.async_call(
            "ai_task", "generate_image", data, True, return_response=True
        )
    except HomeAssistantError:
        return False
    finally:
        await asyncio.sleep(0)
    return True
