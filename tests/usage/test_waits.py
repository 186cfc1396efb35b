import asyncio
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from custom_components.ai_pool.failures.kinds import Kind, Verdict
from custom_components.ai_pool.usage.counters import Usage
from custom_components.ai_pool.usage.meter import Meter
from custom_components.ai_pool.usage.periods import Moment
from custom_components.ai_pool.usage.providers import provider_of
from custom_components.ai_pool.usage.registry import Registry, Source
from homeassistant.exceptions import HomeAssistantError
from homeassistant.util import dt as dt_util
from tests.common import BUSY, SPENT, ask, ask_often, pool_of
from tests.routing.common import busy_for
from tools.providers import GEMINI, OPENAI
from tools.standins.script import Limit, Reply
from tools.stubs import Tasker

BERLIN = ZoneInfo("Europe/Berlin")


def cooling_for(pool, member):
    until = datetime.fromisoformat(pool.about(member)["cooldown_until"])
    return round((until - dt_util.utcnow()).total_seconds())


async def test_a_cooldown_doubles_to_eight_times_until_a_success(clock, hass):
    pool = await pool_of(
        hass, busy := Tasker("a", *[BUSY] * 5, "a", BUSY), Tasker("b"), cooldown=10
    )
    for seconds in (10, 20, 40, 80, 80):
        await ask(pool)
        assert cooling_for(pool, busy) == seconds
        await clock.advance(seconds + 0.1)
        assert pool.statuses()[0] == "healthy"
    assert await ask_often(pool, 2) == ["a", "b"]
    assert cooling_for(pool, busy) == 10


async def test_the_refusals_of_other_pools_double_a_cooldown_too(clock, hass):
    busy = Tasker("a", BUSY)
    one, two = [await pool_of(hass, busy, cooldown=10) for _ in range(2)]
    for pool, seconds in ((one, 10), (two, 20), (one, 40)):
        await ask(pool)
        assert cooling_for(one, busy) == cooling_for(two, busy) == seconds
        await clock.advance(seconds + 0.1)


async def test_a_refusal_during_a_cooldown_does_not_double_it(clock, hass):
    pool = await pool_of(hass, busy := Tasker("a", BUSY))
    await ask_often(pool, 3)
    assert cooling_for(pool, busy) == 60


@pytest.mark.parametrize(("stated", "seconds"), [("25s", 25), ("10ms", 1), ("5h", 3600)])
async def test_a_stated_wait_replaces_the_cooldown_within_bounds(clock, hass, stated, seconds):
    busy = Tasker("a", HomeAssistantError(f"Overloaded, try again in {stated}"))
    await ask(pool := await pool_of(hass, busy))
    assert cooling_for(pool, busy) == seconds


async def test_requests_leave_the_minute_one_by_one(clock, hass):
    pool = await pool_of(hass, member := Tasker("a"), limits=[{"rpm_limit": 2}])
    await ask(pool)
    await clock.advance(30)
    await ask(pool)
    seen = []
    for _ in range(3):
        await clock.advance(29)
        seen.append((pool.about(member)["requests_last_minute"], *pool.statuses()))
    assert seen == [(2, "throttled"), (1, "healthy"), (0, "healthy")]


async def test_the_day_rolls_at_local_midnight(clock, hass):
    spent, limited = Tasker("a", SPENT), Tasker("b")
    pool = await pool_of(hass, spent, limited, limits=[{}, {"daily_limit": 1}])
    await ask(pool)
    until = {pool.about(member)["exhausted_until"] for member in (spent, limited)}
    assert until == {"2027-03-11T00:00:00+01:00"}

    clock.freezer.tick(12 * 3600 - 10)
    await clock.advance(5)
    assert pool.statuses() == ["exhausted", "exhausted"]
    await clock.advance(6)
    assert pool.statuses() == ["healthy", "healthy"]
    assert (pool.failures(spent), pool.sensor("fallback_rate").state) == ({}, "unknown")


async def test_a_clock_set_back_forgets_no_count_and_stretches_no_wait(clock, hass):
    busy, limited = Tasker("a", BUSY), Tasker("b")
    pool = await pool_of(hass, busy, limited, limits=[{}, {"rpm_limit": 1}])
    await ask(pool)

    clock.freezer.move_to("2026-01-01 11:00:00+00:00")
    await hass.config.async_update(time_zone="Europe/Berlin")
    await clock.advance(0)
    assert (pool.statuses(), pool.about(limited)["requests_today"]) == (["cooling", "throttled"], 1)
    await clock.advance(61)
    assert pool.statuses() == ["healthy", "healthy"]
    clock.freezer.tick(86400)
    await clock.advance(1)
    assert pool.about(limited)["requests_today"] == 0


@pytest.mark.parametrize(
    "limit",
    [{"daily_limit": 1}, {"budgets": [{"amount": 1, "counts": "requests", "period": "day"}]}],
)
async def test_what_was_spent_while_the_clock_was_ahead_holds_for_one_day(clock, hass, limit):
    pool = await pool_of(hass, Tasker("a"), limits=[limit | {"hard_limit": True}])
    await ask(pool)
    clock.freezer.move_to("2026-01-01 11:00:00+00:00")
    assert await ask(pool) is None
    clock.freezer.tick(86400)
    assert await ask(pool) == "a"


@pytest.mark.parametrize(
    ("refused", "wait", "provider", "model", "back"),
    [
        ("01-10T03:00", None, GEMINI, "flash", "01-10T09:00"),
        ("03-20T03:00", None, GEMINI, "flash", "03-20T08:00"),
        ("01-10T15:00", None, GEMINI, "flash", "01-11T00:00"),
        ("01-10T15:00", 7200, GEMINI, "flash", "01-10T17:00"),
        ("01-10T00:30", None, "open_router", "small:free", "01-10T01:00"),
        ("01-10T00:30", None, "open_router", "small", "01-11T00:00"),
        ("03-28T01:00", 10**7, None, None, "03-29T00:00"),
    ],
)
def test_a_spent_quota_returns_at_the_first_reset(refused, wait, provider, model, back):
    def at(time):
        return datetime.fromisoformat(f"2027-{time}").replace(tzinfo=BERLIN).timestamp()

    now = Moment(at(refused), 0, BERLIN).seen_from(BERLIN)
    meter = Meter(
        Registry(), Source("key", "member", model, provider_of(provider, None, model)), []
    )
    request = meter.open_request(now, Usage(), lambda spending: None, for_image=False)
    meter.refused(request, Verdict(Kind.QUOTA, "Spent", wait), now, 60)
    assert [hold.until for hold in meter.holds(now)] == [at(back)]


@pytest.mark.parametrize(("domain", "until"), [(GEMINI, "11T00:00:00"), (OPENAI, "10T12:00:40")])
async def test_a_short_wait_on_a_daily_refusal_is_false_only_for_gemini(
    clock, hass, providers, domain, until
):
    account = await providers.add(domain, "free", ["ai_task"])
    account.script.script(Reply(limit=Limit(20, "day", wait=40)))
    await ask(pool := await pool_of(hass, member := account.entities["ai_task"]))
    assert pool.about(member)["exhausted_until"] == f"2027-03-{until}+01:00"


async def test_a_spent_member_is_left_in_peace_by_every_pool_for_longer_each_time(clock, hass):
    member = Tasker("a", SPENT)
    one, two = await pool_of(hass, member), await pool_of(hass, member)
    await ask_often(one, 2)
    for asked, minutes in enumerate((1, 2, 4, 8, 16, 30, 30), 2):
        clock.freezer.tick(minutes * 60 - 1)
        await ask(two)
        assert len(member.asked) == asked
        clock.freezer.tick(2)
        await asyncio.gather(ask(one), ask(two))

    await two.reset()
    await ask_often(one, 3)
    clock.freezer.tick(61)
    await ask(one)
    assert len(member.asked) == 9 + 3, "after a reset it starts from a minute again"


async def test_last_resorts_that_were_sent_together_do_not_double_the_peace(clock, hass):
    pool = await pool_of(hass, member := Tasker("a", SPENT, *[(1, SPENT)] * 3, "a"))
    await ask(pool)
    await clock.time(asyncio.gather(*(ask(pool) for _ in range(3))))
    clock.freezer.tick(61)
    assert (await ask(pool), len(member.asked)) == ("a", 5)


async def test_the_peace_ends_when_the_quota_returns(clock, hass):
    clock.freezer.move_to("2027-03-10 23:59:40+01:00")
    pool = await pool_of(hass, Tasker("a", SPENT, SPENT, "a"))
    assert await ask_often(pool, 3) == [None] * 3
    await clock.advance(21)
    assert (pool.statuses(), await ask(pool)) == (["healthy"], "a")


@pytest.mark.parametrize(("refusal", "status"), [(busy_for(30), "cooling"), (SPENT, "exhausted")])
async def test_an_answer_that_was_on_its_way_does_not_end_a_wait(clock, hass, refusal, status):
    pool = await pool_of(hass, Tasker("a", (5, "a"), (1, refusal)))
    assert await clock.time(asyncio.gather(ask(pool), ask(pool))) == (["a", None], 5)
    assert pool.statuses() == [status]
