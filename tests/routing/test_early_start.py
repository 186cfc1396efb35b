import asyncio

import pytest

from tests.common import BROKEN, BUSY, ask, ask_often, pool_of
from tools.callers import settle
from tools.stubs import READ_ALL, SILENT, STUBS, Agent, Listener, Tasker


def running(*members):
    return [member.running for member in members]


@pytest.mark.parametrize(
    ("cls", "usual", "samples", "head_start"),
    [
        (Agent, 1, 4, 15),
        (Agent, 1, 5, 3.2),
        (Agent, 0, 5, 0.5),
        (Agent, 12, 5, 30),
        (Tasker, 0, 5, 10),
    ],
)
async def test_head_start(clock, hass, cls, usual, samples, head_start):
    pool = await pool_of(hass, first := cls("a", (usual, "a")), cls("b"), timeout=60)
    for _ in range(samples):
        await clock.time(ask(pool))
    first.script(SILENT)
    assert await clock.time(ask(pool)) == ("b", head_start)


@pytest.mark.parametrize("domain", STUBS)
async def test_a_dead_member_costs_one_head_start_and_is_back_at_once(clock, hass, domain):
    first, second = STUBS[domain]("a"), STUBS[domain]("b")
    alive = first.next_step()
    first.script(SILENT)
    pool = await pool_of(hass, first, second, timeout=40)

    assert [await clock.time(ask(pool)) for _ in range(3)] == [("b", 10), ("b", 0.02), ("b", 0.02)]
    assert (pool.statuses()[0], first.running, pool.failovers) == ("healthy", 2, [])

    first.script(alive)
    assert await clock.time(ask(pool)) == ("a", 0)
    await clock.advance(40)
    assert [(event["kind"], event["attempt"]) for event in pool.failovers] == [("transient", 1)] * 2
    assert pool.statuses()[0] == "healthy", "an old attempt's deadline made it failing"
    first.script(SILENT)
    assert await clock.time(ask(pool)) == ("b", 10), "an old attempt's deadline made it suspect"


async def test_an_early_starter_that_loses_gets_no_verdict_and_is_no_fallback(clock, hass):
    first, second = Agent("a", (20, "a", 10, "!")), Agent("b", (10, BUSY))
    pool = await pool_of(hass, first, second)
    assert await clock.time(ask(pool)) == ("a!", 30)
    assert (pool.statuses(), pool.failovers) == (["healthy", "healthy"], [])
    assert (pool.about(second)["requests_today"], pool.sensor("fallback_rate").state) == (1, "0.0")


async def test_an_early_starter_still_saves_the_call_if_the_leader_breaks_off(clock, hass):
    first, second = Agent("a", (20, "half", 10, BROKEN)), Agent("b", (8, "b"))
    pool = await pool_of(hass, first, second)
    assert await clock.time(ask(pool)) == ("b", 30)
    assert len(second.asked) == 1


async def test_an_overtaken_member_takes_the_call_if_the_winner_fails(clock, hass):
    first, second = Agent("a", (20, "a")), Agent("b", ("half", *(10, "more") * 9, 10, BROKEN))
    pool = await pool_of(hass, first, second)
    assert await clock.time(ask(pool)) == ("a", 115), "waiting for the floor is not silence"
    assert [event["member"] for event in pool.failovers] == [second.entity_id]


async def test_an_overtaken_member_runs_on_until_its_verdict(clock, hass):
    first = Agent("a", (40, BUSY), (40, "late", 1, pytest.fail))
    pool = await pool_of(hass, first, Agent("b"))
    await clock.time(ask(pool))
    await clock.advance(30)
    assert (pool.statuses()[0], len(pool.failovers)) == ("cooling", 1)

    await pool.reset()
    await clock.time(ask(pool))
    await clock.advance(40.5)
    assert (first.running, pool.failures(first)) == (0, {"capacity": 1})


async def test_of_attempts_that_overlap_a_member_keeps_only_the_oldest_overtaken_one(clock, hass):
    first, second = Agent("a", SILENT), Agent("b", (5, "b"), "b")
    pool = await pool_of(hass, first, second)
    older = asyncio.create_task(ask(pool))
    await clock.advance(1)
    await clock.time(asyncio.gather(older, ask(pool)))
    assert first.running == 1
    await clock.advance(40.5)
    assert (first.running, pool.failures(first)) == (0, {"transient": 1})


async def test_a_member_that_is_back_is_used_again_while_an_older_request_hangs(clock, hass):
    first = Agent("a", SILENT, (3, "a"))
    pool = await pool_of(hass, first, Agent("b", (1, "b")), timeout=200)
    assert await clock.time(ask(pool)) == ("b", 51)

    calls = []
    for _ in range(5):  # Each is overtaken before the one before it can answer.
        calls.append(asyncio.create_task(ask(pool)))
        await clock.advance(1.1)
    await clock.advance(3)
    assert [call.result() for call in calls] == ["b", "b", "b", "a", "a"]
    assert first.running == 1


async def test_a_standby_starts_at_once_behind_a_suspect_member(clock, hass):
    first = Agent("a", BROKEN, BROKEN, SILENT)
    pool = await pool_of(hass, first, Agent("b"), limits=[{}, {"standby": True}])
    await ask_often(pool, 2)
    assert await clock.time(ask(pool)) == ("b", 0.02)


async def test_a_last_resort_does_not_start_early(clock, hass):
    pool = await pool_of(hass, Agent("a", BROKEN, SILENT), Agent("b", BUSY, "b"), cooldown=3600)
    await ask(pool)
    assert await clock.time(ask(pool)) == ("b", 60)


async def test_a_member_starts_early_as_soon_as_its_cooldown_ends(clock, hass):
    pool = await pool_of(hass, Agent("a", BROKEN, SILENT), Agent("b", BUSY, "b"), cooldown=25)
    await ask(pool)
    assert await clock.time(ask(pool)) == ("b", 25)


async def test_with_early_start_off_each_member_gets_its_whole_deadline(clock, hass):
    pool = await pool_of(hass, Agent("a", SILENT), Agent("b"), early_start=False)
    assert [await clock.time(ask(pool)) for _ in range(2)] == [("b", 60), ("b", 60)]
    assert pool.failovers[0]["message"] == "No answer within the deadline of 60 s"


async def test_after_silence_a_dead_listener_is_waited_for_only_once(clock, hass):
    pool = await pool_of(hass, Listener("a", SILENT), Listener("b", (READ_ALL, "")))
    assert [await clock.time(ask(pool)) for _ in range(2)] == [("", 30), ("", 0.02)]


@pytest.mark.parametrize("domain", ["ai_task", "conversation", "stt"])
async def test_a_cancelled_call_ends_its_attempts_and_blames_nobody(clock, hass, domain):
    members = STUBS[domain]("a", SILENT), STUBS[domain]("b", SILENT)
    pool = await pool_of(hass, *members, timeout=40)
    call = asyncio.create_task(ask(pool))
    await clock.advance(11)
    assert running(*members) == [1, 1]
    call.cancel()
    await settle()
    assert (call.cancelled(), running(*members)) == (True, [0, 0])
    assert (pool.failovers, pool.exhaustions, pool.about(members[0])["requests_today"]) == (
        [],
        [],
        1,
    )


@pytest.mark.parametrize("domain", STUBS)
async def test_unloading_ends_every_attempt_and_the_caller_gets_an_error(clock, hass, domain):
    first, second = STUBS[domain]("a", SILENT), STUBS[domain]("b")
    pool = await pool_of(hass, first, second, timeout=40)
    await clock.time(ask(pool))
    second.script(SILENT)
    call = asyncio.create_task(ask(pool))
    await clock.advance(1)
    assert running(first, second) == [2, 1]

    await hass.config_entries.async_unload(pool.entry.entry_id)
    assert (await call, running(first, second), pool.failovers) == (None, [0, 0], [])
