"""The user's own caps, and their sensors."""

import asyncio

import pytest

from tests.common import BROKEN, ask, ask_often, pool_of
from tests.routing.common import last_call, save, with_account
from tools.callers import RECORDING, speak, transcribe
from tools.providers import GEMINI, OLLAMA
from tools.standins.script import Reply
from tools.stubs import WAV_HEADER, Agent, Listener, Speaker, Tasker


def budget(amount, counts="requests", period="day", **more):
    return {"budgets": [{"amount": amount, "counts": counts, "period": period, **more}]}


async def test_a_spent_budget_is_lifted_only_by_a_higher_amount_or_by_clearing(clock, hass):
    pool = await pool_of(hass, member := Tasker("a"), limits=[budget(2, period="month")])
    assert await ask_often(pool, 3) == ["a", "a", None]
    status = pool.sensor("status", member)
    assert (status.state, status.attributes["reason"]) == ("exhausted", "budget")
    assert status.attributes["until"] == "2027-04-01T00:00:00+02:00"

    clock.freezer.tick(86400)
    await pool.reset()
    await pool.reload()
    assert await ask(pool) is None
    await save(pool, "limits", member_1=budget(3, period="month"))
    assert await ask_often(pool, 2) == ["a", None]
    await pool.reset(clear_counters=True)
    assert await ask_often(pool, 4) == ["a", "a", "a", None]


@pytest.mark.parametrize(
    ("limit", "renewal"),
    [
        (budget(1), "2027-03-11T00:00:00+01:00"),
        (budget(1, period="month", renews_on=11), "2027-03-11T00:00:00+01:00"),
        (budget(1, period="month", renews_on=10), "2027-04-10T00:00:00+02:00"),
    ],
)
async def test_a_budget_renews_on_the_homes_clock(clock, hass, limit, renewal):
    await ask(pool := await pool_of(hass, member := Tasker("a"), limits=[limit]))
    key = f"budget_requests_{limit['budgets'][0]['period']}"
    assert pool.sensor(key, member).attributes["resets_at"] == renewal
    clock.freezer.move_to(renewal)
    clock.freezer.tick(-5)
    assert await ask(pool) is None
    await clock.advance(6)
    assert (pool.sensor(key, member).state, await ask(pool)) == ("1", "a")


async def test_a_month_keeps_its_first_day_to_the_end_and_past_the_new_year(clock, hass):
    clock.freezer.move_to("2027-12-15 12:00:00+01:00")
    pool = await pool_of(hass, Tasker("a"), limits=[budget(30, period="month", renews_on=15)])
    answers = []
    for _ in range(65):
        answers.append(await ask(pool))
        clock.freezer.tick(86400)
    assert [day for day, answer in enumerate(answers) if answer is None] == [30, 61]


async def test_it_counts_all_that_went_through_the_account_but_stops_only_its_member(hass):
    task, agent, stranger = Tasker("a"), Agent("b"), Tasker("c")
    await with_account(hass, task, agent)
    await ask(voice := await pool_of(hass, agent))
    await ask(await pool_of(hass, stranger))
    pool = await pool_of(hass, task, limits=[budget(2)])
    assert pool.sensor("budget_requests_day", task).state == "1"

    assert await ask_often(voice, 2) == ["b", "b"]
    sensor = pool.sensor("budget_requests_day", task)
    assert (sensor.state, sensor.attributes["used"], pool.statuses()) == ("0", 3, ["exhausted"])


async def test_calls_at_once_and_early_starts_pass_no_budget(clock, hass):
    slow, capped = Tasker("a", (40, BROKEN)), Tasker("b", (1, "b"))
    pool = await pool_of(hass, slow, capped, limits=[{}, budget(2)], max_wait=600)
    answers, seconds = await clock.time(asyncio.gather(*(ask(pool) for _ in range(4))))
    assert (answers.count("b"), len(capped.asked), seconds) == (2, 2, 40)


async def test_a_text_that_does_not_fit_is_passed_over_and_a_shorter_one_is_not(hass):
    first = Speaker("a")
    pool = await pool_of(hass, first, Speaker("b"), limits=[budget(10, "characters")])
    assert await speak(pool, "Morning") == WAV_HEADER + b"a"
    assert await speak(pool, "Noon") == WAV_HEADER + b"b"
    assert (await last_call(pool))["skipped"] == [{"member": first.entity_id, "reason": "budget"}]
    assert pool.statuses()[0] == "healthy"
    assert await speak(pool, "Bye") == WAV_HEADER + b"a"
    await hass.async_block_till_done()
    assert pool.statuses()[0] == "exhausted"


@pytest.mark.parametrize(
    ("cls", "limit", "call"),
    [
        (Listener, budget(0.005, "minutes"), lambda pool: transcribe(pool, RECORDING * 2)),
        (Tasker, budget(1, "tokens"), ask),
    ],
)
async def test_the_last_attempt_may_pass_a_budget(hass, cls, limit, call):
    first, second = cls("a"), cls("b")
    pool = await pool_of(hass, first, second, limits=[limit])
    for _ in range(2):
        await call(pool)
    await hass.async_block_till_done()
    sensor = pool.sensor(f"budget_{limit['budgets'][0]['counts']}_day", first)
    assert (len(first.asked), len(second.asked), float(sensor.state)) == (1, 1, 0)
    assert sensor.attributes["estimated"] == (cls is Tasker)


async def test_tokens_that_arrive_after_midnight_belong_to_the_day_of_their_request(clock, hass):
    clock.freezer.move_to("2027-03-10 23:59:55+01:00")
    limits = [
        {"budgets": [*budget(9, "tokens")["budgets"], *budget(9, "tokens", "month")["budgets"]]}
    ]
    pool = await pool_of(hass, member := Tasker("a", (10, "word " * 50)), limits=limits)
    await clock.time(ask(pool))
    left = [pool.sensor(f"budget_tokens_{period}", member).state for period in ("day", "month")]
    assert left == ["9", "0"]


async def test_dollars_are_each_models_tokens_at_its_own_price(hass, providers):
    from genai_prices import Usage, calc_price

    models = ["gemini-2.5-flash", "gemini-2.5-pro", "no-such-model"]
    account = await providers.add(GEMINI, "paid", ["ai_task"], model=f"models/{models[0]}")
    accounts = [account, *[await providers.add_model(account, "ai_task", m) for m in models[1:]]]
    for each in accounts:
        each.script.script(Reply(tokens=(150_000, 2000)))
    members = [each.entities["ai_task"] for each in accounts]
    await ask_often(await pool_of(hass, *members, strategy="round_robin"), 6)
    pool = await pool_of(hass, members[0], limits=[budget(5, "usd", "month")])

    usage = Usage(input_tokens=150_000, output_tokens=2000)
    cost = 2 * sum(calc_price(usage, m, provider_id="google").total_price for m in models[:2])
    sensor = pool.sensor("budget_usd_month", members[0])
    assert (float(sensor.state), sensor.attributes["estimated"]) == (
        pytest.approx(5 - float(cost)),
        True,
    )
    await save(pool, "limits", member_1=budget(float(cost) / 2, "usd", "month"))
    await hass.async_block_till_done()
    assert await ask(pool) is None


async def test_a_model_is_priced_only_where_its_provider_is_known(hass, providers):
    at_home = await providers.add(OLLAMA, "study", ["ai_task"], model="gpt-4o")
    nowhere = await with_account(hass, Tasker("a"), model="gpt-4o")
    for member in (at_home.entities["ai_task"], nowhere):
        with pytest.raises(ValueError, match="budget_without_price"):
            await pool_of(hass, member, limits=[budget(5, "usd")])

    url = "https://api.openai.com/v1"  # A stub never connects to its address.
    member = await with_account(hass, Tasker("b"), model="gpt-4o", base_url=url)
    await ask(pool := await pool_of(hass, member, limits=[budget(5, "usd")]))
    assert 4.99 < float(pool.sensor("budget_usd_day", member).state) < 5


@pytest.mark.parametrize("key", ["daily_limit", "budget_requests_day"])
async def test_runs_out_at_follows_the_pace_of_the_period(clock, hass, key):
    clock.freezer.move_to("2027-03-11 01:00:00+01:00")
    pool = await pool_of(hass, member := Tasker("a"), limits=[budget(20) | {"daily_limit": 20}])

    async def forecast(calls):
        await ask_often(pool, calls)
        return pool.sensor(key, member).attributes["runs_out_at"]

    assert await forecast(1) is None, "less than a tenth is used"
    assert await forecast(1) == "2027-03-11T10:00:00+01:00"
    clock.freezer.move_to("2027-03-11 12:00:00+01:00")
    assert await forecast(7) is None, "it lasts"
    assert await forecast(6) == "2027-03-11T16:00:00+01:00"
    assert await forecast(5) == "2027-03-11T12:00:00+01:00"
