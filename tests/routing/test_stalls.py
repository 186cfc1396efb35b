"""An agent that falls silent after it has begun."""

import pytest

from homeassistant.setup import async_setup_component
from tests.common import BROKEN, ask, pool_of
from tools.callers import Voice
from tools.stubs import SILENT, Agent, OpaqueAgent, Use

from .common import teach_pace


async def known_pool(clock, hass, *others, **options):
    """Return a first member whose head start is 3.2 s, and its pool."""
    first = Agent("a", (1, "a"), api="home")
    pool = await pool_of(hass, first, *others, **options)
    await teach_pace(clock, pool)
    return first, pool


async def test_the_next_member_goes_on_after_twice_the_head_start(clock, hass, home):
    assert await async_setup_component(hass, "assist_pipeline", {})
    first, pool = await known_pool(clock, hass, Agent("b", (2, "It is sunny.")))
    first.script(("It is", 3, " go", 20, pytest.fail))
    voice = Voice(hass, agent=pool)

    assert (await clock.time(voice.run()))[1] == 3 + 6.4 + 2
    assert voice.streamed == "It is go…\nIt is sunny."
    assert (first.running, pool.failures(first), pool.failovers) == (0, {}, [])
    first.script((1, "a"))
    assert await clock.time(ask(pool)) == ("a", 1), "it has not become suspect"


async def test_a_member_that_goes_on_first_keeps_the_call(clock, hass, home):
    first, pool = await known_pool(clock, hass, second := Agent("b", (3, "b")))
    first.script(("It is", 8, " sunny", 5, "."))
    assert await clock.time(ask(pool)) == ("It is sunny.", 13)
    assert (len(second.asked), second.running, pool.failovers) == (1, 0, [])


async def test_a_member_that_takes_over_can_stall_too(clock, hass, home):
    first, pool = await known_pool(clock, hass, Agent("b", ("It may", SILENT)), Agent("c"))
    first.script(("It is", SILENT))
    assert await clock.time(ask(pool)) == ("c", 6.4 + 15), "a new member's is not doubled"


async def test_a_later_round_stalls_but_the_time_of_a_tool_does_not_count(clock, hass, home):
    feed = Use("feed", seconds=40)
    first, pool = await known_pool(clock, hass, Agent("b", (feed, "Fed"), api="home"))
    first.script((feed, SILENT))
    assert await clock.time(ask(pool)) == ("Fed", 40 + 6.4)
    assert home.done == ["feed"]


@pytest.mark.parametrize(("follower", "early_start"), [(Agent, False), (OpaqueAgent, True)])
async def test_without_an_early_start_silence_takes_the_deadline(
    clock, hass, home, follower, early_start
):
    first, pool = await known_pool(clock, hass, follower("b"), early_start=early_start)
    first.script(("It is", SILENT))
    assert await clock.time(ask(pool)) == ("b", 60)
    assert pool.failures(first) == {"transient": 1}


async def test_a_stalled_member_is_kept_while_the_others_fail_in_silence(clock, hass, home):
    first, pool = await known_pool(clock, hass, Agent("b", BROKEN))
    first.script(("It is", 50, " sunny."))
    assert await clock.time(ask(pool)) == ("It is sunny.", 50)
