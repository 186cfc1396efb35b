"""Why this member? What the history keeps of those that were not asked."""

from homeassistant.components.ai_task import AITaskEntityFeature as Feature
from homeassistant.helpers import entity_registry as er
from tests.common import BROKEN, BUSY, LOCKED, SPENT, ask, ask_often, pool_of
from tools.stubs import Tasker

from .common import diagnostics, last_call


async def skipped(pool):
    call = await last_call(pool)
    return [(one["member"].removeprefix("ai_task."), one["reason"]) for one in call["skipped"]]


async def test_each_member_ahead_has_its_reason(hass):
    budget = {"amount": 1, "counts": "requests", "period": "day"}
    members = {
        Tasker("standby"): {"standby": True},
        Tasker("cannot", _attr_supported_features=Feature.GENERATE_IMAGE): {},
        Tasker("only_when"): {"only_when": "binary_sensor.power"},
        Tasker("unavailable", _attr_available=False): {},
        Tasker("disabled", LOCKED): {},
        Tasker("exhausted", SPENT): {},
        Tasker("cooling", BUSY): {},
        Tasker("throttled", BROKEN): {"rpm_limit": 1},
        Tasker("budget", BROKEN): {"budgets": [budget]},
        Tasker("asked", BROKEN): {},
        Tasker("winner"): {},
        Tasker("behind", _attr_available=False): {},
    }
    hass.states.async_set("binary_sensor.power", "off")
    pool = await pool_of(hass, *members, limits=members.values())
    assert await ask_often(pool, 2) == ["winner"] * 2
    assert await skipped(pool) == [(member.name, member.name) for member in list(members)[:9]]
    assert (await last_call(pool))["waited"] == 0


async def test_members_that_are_not_there_and_a_call_that_nobody_answers(hass):
    members = Tasker("missing"), Tasker("not_loaded"), Tasker("switched_off"), Tasker("a", BROKEN)
    pool = await pool_of(hass, *members)
    er.async_get(hass).async_remove("ai_task.missing")
    await members[1].async_remove()
    switch = {"entity_id": "switch.pool_switched_off_enabled"}
    await hass.services.async_call("switch", "turn_off", switch, blocking=True)
    await hass.async_block_till_done()
    assert await ask(pool) is None
    assert await skipped(pool) == [(member.name, member.name) for member in members[:3]]


async def test_ahead_is_in_the_order_of_the_strategy(hass):
    members = Tasker("a"), Tasker("b", BUSY), Tasker("c")
    pool = await pool_of(hass, *members, strategy="round_robin")
    seen = [(await ask(pool), await skipped(pool)) for _ in range(5)]
    assert seen == [("a", []), ("c", []), ("c", []), ("a", []), ("c", [("b", "cooling")])]


async def test_the_last_fifty_calls_are_kept(hass):
    await ask_often(pool := await pool_of(hass, Tasker("a")), 52)
    assert [call["number"] for call in (await diagnostics(pool))["last_calls"]] == [*range(3, 53)]
