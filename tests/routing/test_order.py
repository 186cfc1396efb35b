import asyncio
from collections import Counter

import pytest

from homeassistant.exceptions import HomeAssistantError, Unauthorized
from tests.common import BROKEN, BUSY, LOCKED, SPENT, UNABLE, ask, ask_often, pool_of
from tools.callers import generate
from tools.stubs import SILENT, STUBS, Tasker


async def test_round_robin_is_even_over_those_that_are_healthy(hass):
    members = Tasker("a"), Tasker("b", "b", SPENT), Tasker("c")
    pool = await pool_of(hass, *members, strategy="round_robin")
    assert await ask_often(pool, 5) == ["a", "b", "c", "a", "c"]
    assert Counter(await ask_often(pool, 8)) == {"a": 4, "c": 4}


async def test_least_used_weighs_the_share_that_is_left(hass):
    limits = [{"daily_limit": 2}, {"daily_limit": 4, "weight": 2}]
    pool = await pool_of(hass, Tasker("a"), Tasker("b"), strategy="least_used", limits=limits)
    assert await ask_often(pool, 6) == ["b", "b", "a", "b", "a", "b"]


async def test_least_used_without_limits_shares_by_weight(hass):
    limits = [{}, {}]
    pool = await pool_of(hass, Tasker("a"), Tasker("b"), strategy="least_used", limits=limits)
    assert await ask_often(pool, 4) == ["a", "b", "a", "b"]


async def test_last_resorts_come_after_standbys_and_a_success_clears_their_mark(hass):
    order = []

    def member(name, first, then=UNABLE):
        return Tasker(name, first, (lambda: order.append(name), then))

    members = [
        member("spent", SPENT, "spent"),
        member("cooling", BUSY),
        member("throttled", UNABLE),
        member("standby", UNABLE),
        member("healthy", UNABLE),
    ]
    pool = await pool_of(hass, *members, limits=[{}, {}, {"rpm_limit": 1}, {"standby": True}])
    assert await ask(pool) is None
    assert pool.statuses() == ["exhausted", "cooling", "throttled", "healthy", "healthy"]

    assert await ask(pool) == "spent"
    assert order == ["healthy", "standby", "throttled", "cooling", "spent"]
    assert pool.statuses()[0] == "healthy"


@pytest.mark.parametrize("limit", ["daily_limit", "rpm_limit"])
@pytest.mark.parametrize(("flag", "again"), [(None, "a"), ("hard_limit", None), ("standby", None)])
async def test_only_a_soft_limit_is_passed_as_a_last_resort(hass, limit, flag, again):
    pool = await pool_of(hass, Tasker("a"), limits=[{limit: 1} | ({flag: True} if flag else {})])
    assert await ask_often(pool, 2) == ["a", again]


async def test_calls_at_once_overshoot_no_limit_and_the_status_shows_while_they_run(clock, hass):
    members = [Tasker(name, (1, name)) for name in "abc"]
    pool = await pool_of(hass, *members, limits=[{"rpm_limit": 2}, {"daily_limit": 3}])
    calls = asyncio.gather(*(ask(pool) for _ in range(9)))
    await clock.advance(0.5)
    assert pool.statuses() == ["throttled", "exhausted", "healthy"]
    await clock.advance(1)
    assert Counter(await calls) == {"a": 2, "b": 3, "c": 4}


async def test_the_attempt_cap_ends_a_call_with_an_error_that_names_each_kind(hass):
    members = Tasker("a", SPENT), Tasker("b", BUSY), Tasker("c")
    pool = await pool_of(hass, *members, name="Brain", max_attempts=2)
    with pytest.raises(HomeAssistantError) as caught:
        await generate(pool)
    assert str(caught.value) == "No member of Brain answered: a (quota), b (capacity)"


@pytest.mark.parametrize("domain", STUBS)
async def test_every_type_fails_over_and_never_asks_a_disabled_member_again(hass, domain):
    locked, broken, spare = (
        STUBS[domain]("a", LOCKED),
        STUBS[domain]("b", BROKEN),
        STUBS[domain]("c"),
    )
    pool = await pool_of(hass, locked, broken, spare, early_start=False)
    assert await ask_often(pool, 2) == ["c", "c"]
    assert (len(locked.asked), len(broken.asked)) == (1, 2)
    assert pool.statuses() == ["disabled", "failing", "healthy"]
    assert pool.state.attributes["last_member"] == spare.entity_id


async def test_the_callers_own_error_is_raised_and_blames_nobody(hass):
    guarded, spare = Tasker("a", Unauthorized()), Tasker("b")
    pool = await pool_of(hass, guarded, spare)
    with pytest.raises(Unauthorized):
        await generate(pool)
    await hass.async_block_till_done()
    assert (spare.asked, pool.failures(guarded), pool.exhaustions) == ([], {}, [])


async def test_a_member_that_is_cancelled_from_within_has_failed(hass):
    pool = await pool_of(hass, first := Tasker("a", asyncio.CancelledError()), Tasker("b"))
    assert await ask(pool) == "b"
    assert pool.failures(first) == {"transient": 1}


async def test_a_member_that_ignores_its_cancellation_is_left_behind(clock, hass):
    class Stubborn(Tasker):
        async def _async_generate_data(self, task, chat_log):
            try:
                await asyncio.sleep(SILENT)
            except asyncio.CancelledError:
                await asyncio.sleep(30)
            return await super()._async_generate_data(task, chat_log)

    pool = await pool_of(hass, first := Stubborn("a"), Tasker("b"), timeout=5, early_start=False)
    assert await clock.time(ask(pool)) == ("b", 5.25)
    await clock.advance(60)
    assert (pool.sensor("calls", first).state, pool.failures(first)) == ("0", {"transient": 1})
