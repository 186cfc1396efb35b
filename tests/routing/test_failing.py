"""The status `failing`."""

import asyncio

import pytest

from homeassistant.exceptions import HomeAssistantError
from tests.common import BROKEN, BUSY, UNABLE, ask, pool_of
from tools.stubs import SILENT, Agent, Tasker

ODD = HomeAssistantError("The moon is full")


async def test_it_takes_two_transient_or_unknown_failures_in_a_row(hass):
    steps = [BROKEN, UNABLE, ODD, "a", BROKEN, ODD, "a", ODD, ODD]
    pool = await pool_of(hass, Tasker("a", *steps))
    seen = []
    for _ in steps:
        await ask(pool)
        seen.append((*pool.statuses(), pool.problem.state))
    healthy, failing = ("healthy", "off"), ("failing", "on")
    assert seen == [*[healthy] * 5, failing, healthy, healthy, failing]


async def test_one_missed_deadline_is_enough_and_the_next_output_ends_it(clock, hass):
    first = Agent("a", SILENT, ("It is", 5, " sunny."))
    pool = await pool_of(hass, first, Agent("b"))
    await clock.time(ask(pool))
    assert pool.statuses() == ["healthy", "healthy"]
    await clock.advance(46)
    assert (pool.statuses(), pool.problem.state) == (["failing", "healthy"], "off")

    call = asyncio.create_task(ask(pool))
    await clock.advance(1)
    assert pool.statuses()[0] == "healthy"
    assert (await clock.time(call))[0] == "It is sunny."


async def test_only_the_deadline_of_the_attempt_that_started_last_counts(clock, hass):
    pool = await pool_of(hass, Agent("a", SILENT))
    calls = []
    for _ in range(2):
        calls.append(asyncio.create_task(ask(pool)))
        await clock.advance(31)
    assert (calls[0].done(), pool.statuses()) == (True, ["healthy"])
    await clock.time(calls[1])
    assert pool.statuses() == ["failing"]


@pytest.mark.parametrize("strategy", ["priority", "least_used"])
async def test_it_keeps_its_place_ahead_of_a_standby(hass, strategy):
    first, standby = Tasker("a", ODD, ODD, "a"), Tasker("b")
    pool = await pool_of(hass, first, standby, limits=[{}, {"standby": True}], strategy=strategy)
    assert [await ask(pool) for _ in range(3)] == ["b", "b", "a"]


async def test_another_status_comes_before_it_and_a_reset_ends_it(clock, hass):
    pool = await pool_of(hass, Tasker("a", BROKEN, BROKEN, BUSY, BROKEN))
    for _ in range(3):
        await ask(pool)
    assert pool.statuses() == ["cooling"]
    await clock.advance(61)
    assert pool.statuses() == ["failing"]
    await pool.reset()
    await ask(pool)
    assert pool.statuses() == ["healthy"]
