import asyncio
from pathlib import Path

import pytest

from homeassistant.components import ai_task
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir, llm
from tools.callers import answer_of, settle
from tools.pools import make_pool

ROOT = Path(__file__).parents[1]
INTEGRATION = ROOT / "custom_components/ai_pool"

SPENT = HomeAssistantError("Error code: 402")
BUSY = HomeAssistantError("Error code: 503")
BROKEN = HomeAssistantError("Error code: 500")
LOCKED = HomeAssistantError("Error code: 401")
UNABLE = HomeAssistantError("Error code: 404")

needs_evaluation = pytest.mark.skipif(
    "EVALUATE" not in ai_task.AITaskEntityFeature.__members__, reason="Since 2026.11"
)


async def until(condition):
    """Wait, in real time, for what happens over a socket."""
    async with asyncio.timeout(10):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


class Clock:
    """Frozen time that moves from timer to timer."""

    def __init__(self, freezer):
        self.freezer = freezer

    async def advance(self, seconds, stop=lambda: False):
        loop = asyncio.get_running_loop()
        end = loop.time() + seconds
        await settle()
        while (now := loop.time()) < end and not stop():
            due = [timer.when() for timer in loop._scheduled if not timer.cancelled()]
            self.freezer.tick(max(min([end, *due]) - now, 0) + 2e-6)
            await settle()

    async def time(self, call):
        """Return a call's result and the seconds that it took."""
        loop = asyncio.get_running_loop()
        began, task = loop.time(), asyncio.ensure_future(call)
        await self.advance(3600, task.done)
        return task.result(), pytest.approx(loop.time() - began, abs=0.002)


class Home(llm.API):
    """An LLM API with a tool of each sort. `done` lists the ones that ran."""

    def __init__(self, hass):
        super().__init__(hass=hass, id="home", name="Home")
        self.done, self.finished, self.callers, self.arguments = [], [], [], []
        llm.async_register_api(hass, self)

    async def async_get_api_instance(self, llm_context):
        tools = [
            _Tool(self, "feed"),
            _Tool(self, "switch_off", idempotent=True),
            _Tool(self, "look", read_only=True),
        ]
        return llm.APIInstance(self, "", llm_context, tools)


class _Tool(llm.Tool):
    integration = "home"

    def __init__(self, home, name, **annotations):
        self.home, self.name, self.annotations = home, name, llm.ToolAnnotations(**annotations)

    async def async_call(self, hass, tool_input, llm_context):
        self.home.done.append(self.name)
        self.home.arguments.append(tool_input.tool_args)
        self.home.callers.append(llm_context.context)
        await asyncio.sleep(tool_input.tool_args.get("seconds", 0))
        if tool_input.tool_args.get("jam"):
            raise HomeAssistantError("The feeder is jammed")
        self.home.finished.append(self.name)
        return llm.ToolResult(data={"portion": "42 grams"})


async def pool_of(hass, *members, **options):
    for member in members:
        if getattr(member, "hass", hass) is None:
            await member.join(hass)
    return await make_pool(hass, *members, **options)


async def ask(pool):
    """Make one call, and let the pool write its sensors."""
    words = await answer_of(pool)
    await asyncio.sleep(0)
    return words


async def ask_often(pool, times):
    return [await ask(pool) for _ in range(times)]


async def restart(pool, between=lambda: None):
    """Start a pool from its own store, as after a restart. The home's allowances stay loaded."""
    entries = pool.hass.config_entries
    await entries.async_unload(pool.entry.entry_id)
    await pool.hass.async_block_till_done()
    between()
    assert await entries.async_setup(pool.entry.entry_id)
    await pool.hass.async_block_till_done()


async def repairs(hass):
    await hass.async_block_till_done()
    await settle()
    issues = ir.async_get(hass).issues.values()
    return [issue for issue in issues if issue.domain == "ai_pool" and issue.active]


async def causes(hass):
    return [issue.translation_key for issue in await repairs(hass)]
