"""How long a silent member has a call to itself."""

import asyncio

import pytest

from tests.common import BROKEN, ask, ask_often, pool_of
from tools.callers import RECORDING, generate, speak, transcribe
from tools.stubs import READ_ALL, SILENT, WAV_HEADER, Agent, Listener, OpaqueAgent, Speaker, Tasker

from .common import AT_HOME, IN_THE_CLOUD, draw, painter, teach_pace, with_account


@pytest.mark.parametrize(
    ("cls", "words", "call"),
    [
        (Listener, ("a",), lambda pool, times: transcribe(pool, RECORDING * 5 * times)),
        (Speaker, (WAV_HEADER, b"a"), lambda pool, times: speak(pool, "Good morning. " * times)),
    ],
)
async def test_the_head_start_grows_with_the_length_of_speech(clock, hass, cls, words, call):
    first, second = cls("a", (READ_ALL, 0.5, *words)), cls("b")
    pool = await pool_of(hass, first, second)
    await teach_pace(clock, pool, lambda pool: call(pool, 1))

    first.script((READ_ALL, 4, *words))
    assert ((await clock.time(call(pool, 8)))[1], second.asked) == (4, [])
    first.script(SILENT)
    assert (await clock.time(call(pool, 1)))[1] == 1.6, "a long one stretched it for short ones"


@pytest.mark.parametrize(("name", "head_start"), [("Quick", 10), ("Slow", 48), ("New", 30)])
async def test_a_task_gets_the_time_that_its_name_took(clock, hass, name, head_start):
    first = Tasker("a", (15, "a"), (1, "a"))
    pool = await pool_of(hass, first, Tasker("b"))
    await clock.time(generate(pool, task_name="Slow"))
    for _ in range(31):
        await clock.time(generate(pool, task_name="Quick"))
    first.script(SILENT)
    assert await clock.time(generate(pool, task_name=name)) == ("b", head_start)


async def test_names_that_come_only_once_push_out_no_regular_task(clock, hass):
    first = Tasker("a", (15, "a"), (15, "a"), "a")
    pool = await pool_of(hass, first, Tasker("b"))
    for name in ["Slow", "Slow", *(f"Visitor {number}" for number in range(40))]:
        await clock.time(generate(pool, task_name=name))
    first.script(SILENT, "a", SILENT)
    assert await clock.time(generate(pool, task_name="Slow")) == ("b", 48)
    await generate(pool, task_name="Visitor 39")
    assert await clock.time(generate(pool, task_name="Visitor 0")) == ("b", 30), "it is forgotten"


@pytest.mark.parametrize(
    ("leader", "follower", "standby", "usual", "seconds"),
    [
        (AT_HOME, IN_THE_CLOUD, False, 1, 6.4),
        (AT_HOME, AT_HOME, False, 1, 3.2),
        (IN_THE_CLOUD, AT_HOME, False, 1, 3.2),
        (IN_THE_CLOUD, IN_THE_CLOUD, True, 1, 6.4),
        (AT_HOME, IN_THE_CLOUD, True, 1, 6.4),
        (AT_HOME, IN_THE_CLOUD, False, 9, 45),
    ],
)
async def test_a_standby_or_a_cloud_behind_the_home_waits_twice_as_long_once(
    clock, hass, leader, follower, standby, usual, seconds
):
    first = await with_account(hass, Agent("a", (usual, "a")), url=leader)
    second = await with_account(hass, Agent("b"), url=follower)
    pool = await pool_of(hass, first, second, limits=[{}, {"standby": standby}])
    await teach_pace(clock, pool)
    first.script(SILENT)
    assert [await clock.time(ask(pool)) for _ in range(2)] == [("b", seconds), ("b", 0.02)]


async def test_the_head_start_is_not_doubled_before_five_samples(clock, hass):
    pool = await pool_of(hass, first := Agent("a"), Agent("b"), limits=[{}, {"standby": True}])
    await ask_often(pool, 4)
    first.script(SILENT)
    assert await clock.time(ask(pool)) == ("b", 15)


async def test_an_image_gets_the_whole_deadline_also_from_a_suspect_member(clock, hass):
    first, second = painter("a", BROKEN, BROKEN, SILENT), painter("b", "b", "b", BROKEN)
    pool = await pool_of(hass, first, second, timeout=50)
    await ask_often(pool, 2)
    call = asyncio.create_task(draw(pool))
    await clock.advance(49.9)
    assert len(second.asked) == 2
    await clock.time(call)
    assert len(second.asked) == 3


async def test_an_opaque_agent_starts_early_only_behind_a_suspect_member(clock, hass):
    first, opaque = Agent("a", (50, "a"), SILENT), OpaqueAgent("b")
    pool = await pool_of(hass, first, opaque)
    seen = [await clock.time(ask(pool)) for _ in range(3)]
    assert seen == [("a", 50), ("b", 60), ("b", 0.02)]
