"""AI tasks that wait for a member. The line lets a call go a quarter of a second after its time."""

import asyncio
from datetime import timedelta
from unittest.mock import patch

import pytest

from custom_components.ai_pool.routing.member import Member
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from tests.common import BROKEN, BUSY, SPENT, ask, pool_of
from tools.callers import generate, settle
from tools.providers import OLLAMA
from tools.stubs import Agent, Tasker

from .common import busy_for, diagnostics, last_call, save, start_tasks

ONE_A_MINUTE = {"rpm_limit": 1}


def texts_sent_to(member):
    return "".join(task.instructions for task in member.asked)


async def throttled_pool(hass, member, limit=ONE_A_MINUTE, max_wait=120, **policy):
    """Return a pool whose only member has just used up its minute."""
    pool = await pool_of(hass, member, limits=[limit], max_wait=max_wait, **policy)
    await generate(pool, "0")
    return pool


async def test_waiting_counts_toward_no_deadline_or_latency(clock, hass):
    member = Tasker("a", "a", (2, "a"))
    pool = await throttled_pool(hass, member, timeout=5)
    assert await clock.time(ask(pool)) == ("a", 62.25)
    assert (await diagnostics(pool))["members"][0]["latency"]["last"] == 2
    assert ((await last_call(pool))["waited"], pool.failovers) == (60.25, [])


async def test_a_call_waits_for_the_first_that_is_due_but_takes_a_healthy_standby(clock, hass):
    late, soon = Tasker("a", busy_for(90), "a"), Tasker("b", busy_for(30), "b")
    limits = [{}, {}, {"standby": True, "rpm_limit": 2}]
    pool = await pool_of(hass, late, soon, Tasker("c"), limits=limits, max_wait=120)
    assert [await clock.time(ask(pool)) for _ in range(3)] == [("c", 0), ("c", 0), ("b", 30.25)]


@pytest.mark.parametrize(
    ("refusal", "max_wait"), [(busy_for(31), 30), (busy_for(5), 0), (BUSY, 120), (SPENT, 600)]
)
async def test_with_nobody_due_in_time_a_last_resort_is_asked(clock, hass, refusal, max_wait):
    member = Tasker("a", refusal, "a")
    await ask(await pool_of(hass, member))
    assert await clock.time(ask(await pool_of(hass, member, max_wait=max_wait))) == ("a", 0)


async def test_only_ai_tasks_wait(clock, hass):
    pool = await pool_of(hass, Agent("a"), limits=[ONE_A_MINUTE])
    assert [await clock.time(ask(pool)) for _ in range(2)] == [("a", 0), ("a", 0)]


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        ((BUSY, BUSY, "b"), ("b", 10.25 + 20.25)),
        ((busy_for(25),), (None, 2 * 25.25)),
        ((BUSY, BROKEN, "b"), (None, 10.25)),
    ],
    ids=["until it answers", "at most max_wait in all", "only after a refusal for capacity"],
)
async def test_when_all_have_failed_a_busy_member_is_asked_again(clock, hass, steps, result):
    broken = Tasker("a", BROKEN)
    pool = await pool_of(hass, broken, Tasker("b", *steps), cooldown=10, max_wait=70)
    assert await clock.time(ask(pool)) == result
    assert (len(broken.asked), len(pool.exhaustions)) == (1, result[0] is None)


async def cooling_and_throttled(hass, *steps, **limits):
    """Return a member that has just refused, and its pool. The other is due in a minute."""
    busy = Tasker("a", *steps)
    pool = await pool_of(
        hass, busy, Tasker("b"), limits=[limits, ONE_A_MINUTE], cooldown=200, max_wait=120
    )
    await generate(pool, "0")
    return busy, pool


async def test_several_waiting_calls_try_a_cooldown_that_is_a_guess(clock, hass):
    busy, pool = await cooling_and_throttled(hass, BUSY, (1, "a"))
    calls = await start_tasks(pool, *"123")
    await clock.advance(21)
    assert (texts_sent_to(busy), pool.about(busy)["status"]) == ("01", "cooling")
    assert await clock.time(asyncio.gather(*calls)) == (["a"] * 3, 1.25)


async def test_a_member_that_refuses_its_trial_is_left_alone(clock, hass):
    busy, pool = await cooling_and_throttled(hass, BUSY, BUSY, "a")
    calls = await start_tasks(pool, *"123")
    await clock.advance(119)
    assert texts_sent_to(busy) == "01"
    await clock.time(asyncio.gather(*calls))


@pytest.mark.parametrize(
    ("refusal", "limits", "texts"),
    [(BUSY, {}, "1"), (busy_for(200), {}, "12"), (BUSY, {"daily_limit": 1}, "12")],
    ids=["one call alone", "a stated wait", "a limit too"],
)
async def test_a_cooldown_is_not_tried(clock, hass, refusal, limits, texts):
    busy, pool = await cooling_and_throttled(hass, refusal, "a", **limits)
    calls = await start_tasks(pool, *texts)
    assert await clock.time(calls[0]) == ("b", 60.25)
    assert texts_sent_to(busy) == "0"
    await clock.time(asyncio.gather(*calls))


async def test_no_trial_is_made_by_a_call_that_was_refused_or_that_runs(clock, hass):
    slow, busy = Tasker("a", (45, "a")), Tasker("b", (1, BUSY), (1, BUSY), "b")
    pool = await pool_of(hass, slow, busy, limits=[ONE_A_MINUTE, {}], cooldown=50, max_wait=120)
    calls = await start_tasks(pool, *"012")
    assert await clock.time(asyncio.gather(*calls)) == (["a", "b", "b"], 51.25)
    assert texts_sent_to(busy) == "1212"


async def test_calls_go_in_order_across_pools_and_a_cancelled_one_leaves(clock, hass):
    one = await throttled_pool(hass, member := Tasker("a"), max_wait=600)
    two = await pool_of(hass, member, limits=[ONE_A_MINUTE], max_wait=600)
    calls = await start_tasks(two, "1", "x") + await start_tasks(one, "2", "3")
    calls.pop(1).cancel()
    await clock.advance(60.1)  # The member is ready, and the first call has not gone yet.
    calls += await start_tasks(two, "4")
    await clock.time(asyncio.gather(*calls))
    assert texts_sent_to(member) == "01234"


async def test_a_clock_that_steps_forward_lets_no_new_call_pass(clock, hass):
    pool = await throttled_pool(hass, member := Tasker("a"))
    calls, now = await start_tasks(pool, "1"), dt_util.now
    with patch.object(dt_util, "now", lambda *zone: now(*zone) + timedelta(minutes=5)):
        await clock.time(asyncio.gather(*calls, *await start_tasks(pool, "2")))
    assert texts_sent_to(member) == "012"


async def test_a_call_gives_up_as_soon_as_its_turn_is_too_late(clock, hass):
    pool = await throttled_pool(hass, Tasker("a"), ONE_A_MINUTE | {"hard_limit": True}, 100)
    assert await clock.time(asyncio.gather(ask(pool), ask(pool))) == (["a", None], 60.25)


async def test_a_hundred_calls_wait_without_polling_and_the_next_is_refused(clock, hass):
    member, loop = Tasker("a", busy_for(50), "a"), asyncio.get_running_loop()
    await ask(await pool_of(hass, member))
    pool, other = [await pool_of(hass, member, max_wait=120) for _ in range(2)]
    await clock.advance(11)  # The stores are written.

    def timers():
        return sum(not timer.cancelled() for timer in loop._scheduled)

    before = timers()
    calls = await start_tasks(pool, *"x" * 100)
    with pytest.raises(HomeAssistantError) as caught:
        await generate(pool)
    assert caught.value.translation_key == "too_many_waiting"
    calls += await start_tasks(other, "x")
    await clock.advance(11)
    assert ((await diagnostics(pool))["waiting"], timers()) == (100, before + 1)

    with patch.object(Member, "standing", autospec=True, side_effect=Member.standing) as looks:
        await clock.advance(27)
    assert looks.call_count == 0
    assert await clock.time(asyncio.gather(*calls)) == (["a"] * 101, 1.25)


@pytest.mark.parametrize("max_wait", [0, 600])
async def test_a_waiting_call_keeps_the_max_wait_that_it_came_with(clock, hass, max_wait):
    member = Tasker("a")
    pool = await throttled_pool(hass, member, ONE_A_MINUTE | {"hard_limit": True}, 130)
    calls = await start_tasks(pool, *"123")
    await save(pool, "members", members=[member.entity_id], max_wait=max_wait)
    _, seconds = await clock.time(asyncio.gather(*calls, return_exceptions=True))
    assert (texts_sent_to(member), seconds) == ("012", 120.5)


async def test_a_waiting_call_sees_new_members_at_once(clock, hass):
    spent, throttled = Tasker("a", SPENT, "a"), Tasker("b")
    pool = await pool_of(hass, spent, throttled, limits=[{}, ONE_A_MINUTE], max_wait=120)
    await ask(pool)
    (call,) = await start_tasks(pool, "1")
    await save(pool, "members", members=[spent.entity_id])
    assert await clock.time(call) == ("a", 0)


async def test_a_reset_lets_waiting_calls_go(clock, hass):
    pool = await pool_of(hass, Tasker("a", busy_for(100), "a"), max_wait=120)
    (call,) = await start_tasks(pool, "1")
    await pool.reset()
    assert await clock.time(call) == ("a", 0)


async def test_enabling_an_entity_loses_no_waiting_call(clock, hass):
    pool = await throttled_pool(hass, Tasker("a"))
    (call,), coordinator = await start_tasks(pool, "1"), pool.entry.runtime_data
    (latency,) = [entry for entry in pool.registered("sensor") if entry.disabled]
    er.async_get(hass).async_update_entity(latency.entity_id, disabled_by=None)
    assert await clock.time(call) == ("a", 60.25)
    await hass.async_block_till_done()
    assert pool.entry.runtime_data is not coordinator, "the pool was reloaded"


async def test_a_reload_of_the_members_integration_loses_no_waiting_call(clock, hass, providers):
    account = await providers.add(OLLAMA, "study", ["ai_task"])
    pool = await throttled_pool(hass, account.entities["ai_task"])
    (call,) = await start_tasks(pool, "1")
    assert await hass.config_entries.async_reload(account.entry.entry_id)
    await clock.advance(59)
    assert not call.done()
    await clock.advance(2)
    assert await call == "Hello from study"


async def test_a_pool_that_is_unloaded_ends_its_waiting_calls(clock, hass):
    pool = await throttled_pool(hass, member := Tasker("a"))
    (call,) = await start_tasks(pool, "1")
    await hass.config_entries.async_unload(pool.entry.entry_id)
    await settle()
    with pytest.raises(HomeAssistantError) as caught:
        await call
    await clock.advance(61)
    assert (caught.value.translation_key, texts_sent_to(member)) == ("interrupted", "0")
