import pytest

from tools.callers import generate, settle
from tools.providers import GEMINI, OPENAI
from tools.standins import Reply
from tools.standins.script import Limit
from tools.stubs import Listener, Speaker, Tasker

from .common import SPENT, ask, ask_often, pool_of
from .flow.dialogs import budget, configure


def allowance_sensors(pool):
    keys = [entry.translation_key for entry in pool.registered("sensor")]
    return [key for key in keys if key.startswith(("daily_limit", "budget"))]


async def test_a_declared_limit_shows_what_is_left_and_never_less_than_nothing(clock, hass):
    pool = await pool_of(hass, member := Tasker("a"), Tasker("b"), limits=[{"daily_limit": 2}])
    await pool.switch("ai_task.b", "off")
    assert (allowance_sensors(pool), pool.sensor("daily_limit", member).state) == (
        ["daily_limit"],
        "2",
    )
    await ask_often(pool, 3)

    state = pool.sensor("daily_limit", member)
    assert state.state == "0"
    assert state.attributes == {
        "friendly_name": "Pool a requests left",
        "member": "ai_task.a",
        "counts": "requests",
        "period": "day",
        "limit": 2,
        "used": 3,
        "learned": False,
        "estimated": False,
        "resets_at": "2027-03-11T00:00:00+01:00",
        "runs_out_at": "2027-03-10T12:00:00+01:00",
    }


async def test_nothing_is_left_of_a_daily_limit_while_the_provider_says_so(hass):
    limits = [{"daily_limit": 20, "budgets": [budget(9)]}]
    await ask(pool := await pool_of(hass, member := Tasker("a", SPENT), limits=limits))
    assert [pool.sensor(key, member).state for key in allowance_sensors(pool)] == ["0", "8"]


@pytest.mark.parametrize(
    ("renews_on", "calls", "runs_out_at"),
    [
        (10, 1, None),  # Less than a tenth is used.
        (10, 2, "2027-03-15T00:00:00+01:00"),  # A tenth in half a day.
        (1, 2, None),  # A tenth in over nine days lasts.
    ],
)
async def test_the_forecast(clock, hass, renews_on, calls, runs_out_at):
    limits = [{"budgets": [budget(20, period="month", renews_on=renews_on)]}]
    await ask_often(pool := await pool_of(hass, member := Tasker("a"), limits=limits), calls)
    about = pool.sensor("budget_requests_month", member).attributes
    assert about["runs_out_at"] == runs_out_at
    assert about["resets_at"] == f"2027-04-{renews_on:02}T00:00:00+02:00"


async def test_a_sensor_follows_other_pools_and_renews_by_itself(clock, hass):
    clock.freezer.tick(12 * 3600 - 90)
    pool = await pool_of(hass, member := Tasker("a"), limits=[{"budgets": [budget(5)]}])
    await ask_often(await pool_of(hass, member, name="Other"), 2)
    assert pool.sensor("budget_requests_day", member).state == "3"
    await clock.advance(91)
    assert pool.sensor("budget_requests_day", member).state == "5"


async def test_the_sensor_of_a_learned_limit_comes_and_goes_with_it(clock, hass, providers):
    free = await providers.add(GEMINI, "Free", ["ai_task"])
    free.script.script(Reply(), Reply(limit=Limit(2, "day")), Reply())
    await ask(pool := await pool_of(hass, member := free.entities["ai_task"]))
    assert allowance_sensors(pool) == []

    await ask(pool)
    await hass.async_block_till_done()
    about = pool.sensor("daily_limit", member).attributes
    assert (about["limit"], about["learned"]) == (2, True)
    assert about["resets_at"] == "2027-03-11T09:00:00+01:00", "midnight in California"

    await ask_often(pool, 2)
    await hass.async_block_till_done()
    assert (allowance_sensors(pool), hass.states.get("sensor.pool_free_requests_left")) == (
        [],
        None,
    )


async def test_a_budget_keeps_its_sensor_when_it_is_raised_or_moved(hass):
    daily, monthly = budget(5), budget(50, period="month")
    limits = [{"daily_limit": 9, "budgets": [daily, monthly, budget(6)]}]
    await ask(pool := await pool_of(hass, member := Tasker("a"), limits=limits))
    sensor = pool.sensor("budget_requests_month", member).entity_id
    assert len(allowance_sensors(pool)) == 4

    typed = {"daily_limit": 0, "budgets": [monthly | {"amount": 70}]}
    await configure(pool, "limits", member_1=typed)

    assert allowance_sensors(pool) == ["budget_requests_month"]
    assert hass.states.get(sensor).state == "69"


@pytest.mark.parametrize(
    ("stub", "counts", "left", "unit"),
    [(Listener, "minutes", 999.9, "min"), (Speaker, "characters", 1000 - 30 * 12, None)],
)
async def test_budgets_of_speech(hass, stub, counts, left, unit):
    pool = await pool_of(hass, member := stub("a"), limits=[{"budgets": [budget(1000, counts)]}])
    await ask_often(pool, 30)
    state = pool.sensor(f"budget_{counts}_day", member)
    assert (float(state.state), state.attributes.get("unit_of_measurement")) == (left, unit)


async def test_dollars_and_untraced_tokens_are_shown_as_estimates(hass, providers):
    paid = await providers.add(OPENAI, "Paid", ["ai_task"], model="gpt-4o")
    limits = [{"budgets": [budget(5, "usd"), budget(10**6, "tokens")]}]
    pool = await pool_of(hass, member := paid.entities["ai_task"], limits=limits)
    await generate(pool, "word " * 20_000)
    await settle()

    dollars, tokens = (pool.sensor(key, member) for key in allowance_sensors(pool))
    assert (dollars.attributes["estimated"], tokens.attributes["estimated"]) == (True, True)
    assert (dollars.attributes["unit_of_measurement"], "estimate" in dollars.name) == ("USD", True)
    assert 5 - float(dollars.state) == pytest.approx(tokens.attributes["used"] * 2.5e-6, rel=0.01)
