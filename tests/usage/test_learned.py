"""Limits that a provider states in a refusal."""

import pytest

from homeassistant.exceptions import HomeAssistantError
from tests.common import BUSY, SPENT, ask, ask_often, pool_of
from tools.providers import GEMINI
from tools.standins.script import Limit, Reply
from tools.stubs import SILENT, Agent, Tasker


def over(limit, period):
    text = f"Error code: 429 - Rate limit reached on requests per {period}: Limit {limit}."
    return HomeAssistantError(f"{text} Try again in 5s.")


def learned(pool, member):
    return pool.about(member)["learned_rpm_limit"], pool.about(member)["learned_daily_limit"]


async def test_only_a_limit_above_zero_for_the_members_own_model_is_learned(hass, providers):
    account = await providers.add(GEMINI, "free", ["ai_task", "conversation"], model="flash")
    task, agent = account.entities["ai_task"], account.entities["conversation"]
    tasks, voice = await pool_of(hass, task), await pool_of(hass, agent)
    for limit, known in (
        (Limit(0, "minute"), (None, None)),
        (Limit(7, "minute", model="another"), (None, None)),
        (Limit(15, "minute"), (15, None)),
        (Limit(250, "day"), (15, 250)),
        (Limit(0, "day"), (15, 250)),
    ):
        account.script.script(Reply(limit=limit))
        await ask(tasks)
        assert learned(tasks, task) == learned(voice, agent) == known
    await voice.reset()
    assert learned(tasks, task) == (None, 250)


@pytest.mark.parametrize(("declared", "answers"), [(0, "aabb"), (3, "aaab"), (1, "abbb")])
async def test_a_learned_limit_of_a_minute_throttles_unless_one_is_declared(
    clock, hass, declared, answers
):
    member = Tasker("a", over(2, "minute"), "a")
    await ask(await pool_of(hass, member))
    pool = await pool_of(hass, member, Tasker("b"), limits=[{"rpm_limit": declared}])
    await clock.advance(61)
    assert await ask_often(pool, 4) == list(answers)
    assert pool.statuses()[0] == "throttled"


async def test_it_is_forgotten_when_more_are_answered_in_one_minute(clock, hass):
    pool = await pool_of(hass, member := Tasker("a", over(2, "minute"), "a"))
    await ask_often(pool, 3)
    await clock.advance(61)
    await ask_often(pool, 2)
    assert learned(pool, member) == (2, None), "refusals and other minutes do not count"
    await ask(pool)
    assert (learned(pool, member), pool.statuses()) == ((None, None), ["healthy"])


async def test_only_the_limit_of_a_minute_is_forgotten_after_seven_days(clock, hass):
    member = Tasker("a", over(2, "minute"), over(20, "day"))
    await ask_often(pool := await pool_of(hass, member), 2)
    clock.freezer.tick(7 * 86400 - 10)
    await clock.advance(5)
    assert learned(pool, member) == (2, 20)
    await clock.advance(70)
    assert learned(pool, member) == (None, 20)


async def test_a_learned_daily_limit_takes_nobody_out_and_goes_once_it_is_passed(clock, hass):
    member = Tasker("a", over(2, "day"), "a")
    pool = await pool_of(hass, member, Tasker("b"), limits=[{"hard_limit": True}])
    await ask(pool)
    clock.freezer.tick(86400)
    seen = []
    for _ in range(3):
        answer = await ask(pool)
        await hass.async_block_till_done()
        keys = [entry.translation_key for entry in pool.registered("sensor")]
        seen.append((answer, pool.about(member)["remaining"], "daily_limit" in keys))
    assert seen == [("a", 1, True), ("a", 0, True), ("a", None, False)]
    assert learned(pool, member) == (None, None)


async def test_least_used_goes_by_a_learned_daily_limit(clock, hass):
    small, large = Tasker("a", over(2, "day"), "a"), Tasker("b", over(8, "day"), "b")
    await ask(pool := await pool_of(hass, small, large, strategy="least_used"))
    clock.freezer.tick(86400)
    assert await ask_often(pool, 6) == list("abbbba")


async def test_the_sensor_of_a_daily_limit_says_whether_it_was_learned(clock, hass):
    member = Tasker("a", over(20, "day"), SPENT)
    told, untold = [await pool_of(hass, member, limits=[{"daily_limit": n}]) for n in (5, 0)]
    await ask(untold)
    await clock.advance(6)
    for pool, state, limit, was_learned in ((told, "4", 5, False), (untold, "19", 20, True)):
        sensor = pool.sensor("daily_limit", member)
        about = [sensor.attributes[name] for name in ("limit", "used", "learned", "estimated")]
        assert (sensor.state, about) == (state, [limit, 1, was_learned, False])
    await ask(told)
    assert untold.sensor("daily_limit", member).state == "0", "the provider says that it is spent"


@pytest.mark.parametrize(
    ("cls", "refusal", "seconds"),
    [
        (Tasker, over(5, "min"), 20),
        (Tasker, over(20, "day"), 20),
        (Tasker, BUSY, 10),
        (Agent, over(5, "min"), 0.5),
    ],
)
async def test_a_task_is_slow_to_double_its_request_on_a_tight_allowance(
    clock, hass, cls, refusal, seconds
):
    first, second = cls("a"), cls("b", refusal, "b")
    await ask(await pool_of(hass, second))
    await clock.advance(61)
    pool = await pool_of(hass, first, second)
    await ask_often(pool, 5)
    first.script(SILENT)
    assert [await clock.time(ask(pool)) for _ in range(2)] == [("b", seconds), ("b", 0.02)]
