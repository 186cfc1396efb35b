from datetime import timedelta
from unittest.mock import patch

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from tools.callers import generate, settle
from tools.stubs import Tasker

from .common import BROKEN, BUSY, LOCKED, SPENT, UNABLE, ask, ask_often, pool_of

MONTHLY = {"amount": 1, "counts": "requests", "period": "month"}


async def test_the_calls_sensor(clock, hass):
    first = Tasker("a", "a", UNABLE, "a", SPENT)
    pool = await pool_of(hass, first, Tasker("b"), limits=[{"daily_limit": 20, "rpm_limit": 10}])
    for _ in range(4):
        await generate(pool, "Ten chars.")
    await settle()

    expected = {
        "member": "ai_task.a",
        "model": None,
        "status": "exhausted",
        "daily_limit": 20,
        "rpm_limit": 10,
        "requests_today": 4,
        "requests_last_minute": 4,
        "rpd_remaining": 16,
        "rpm_remaining": 6,
        "remaining": 0,
        "input_chars_today": 40,
        "input_chars_last_minute": 40,
        "input_tokens_today": None,
        "success_rate": 50,
        "cooldown_until": None,
        "last_error": "Error code: 402",
        "shared_with": [],
        "failures_quota": 1,
        "failures_unsupported": 1,
    }
    state = pool.sensor("calls", first)
    assert (state.state, state.name) == ("2", "Pool a calls")
    assert {name: state.attributes[name] for name in expected} == expected
    assert pool.sensor("fallback_rate").state == "50.0"


async def test_latency_is_off_by_default_and_times_only_successes(clock, hass):
    pool = await pool_of(hass, member := Tasker("a", (3, "a"), (1, "a"), (9, UNABLE)))
    (latency,) = [entry for entry in pool.registered("sensor") if entry.disabled]
    er.async_get(hass).async_update_entity(latency.entity_id, disabled_by=None)
    await pool.reload()
    await clock.time(ask_often(pool, 3))

    state = pool.sensor("latency", member)
    names = "min_today", "max_today", "average_today", "average_recent"
    assert (state.state, [state.attributes[name] for name in names]) == ("1.0", [1, 3, 2, 2])


async def test_the_problem_sensor_ignores_standbys_unless_all_are(hass):
    pool = await pool_of(hass, Tasker("a", BUSY), Tasker("b"), limits=[{}, {"standby": True}])
    standbys = await pool_of(hass, "ai_task.b", limits=[{"standby": True}])
    assert await ask(pool) == "b"
    assert (pool.problem.state, standbys.problem.state) == ("on", "off")
    await pool.reset()
    assert pool.problem.state == "off"


async def test_the_pool_is_unavailable_only_when_nobody_could_be_asked(hass):
    box, cloud = Tasker("a", _attr_available=False), Tasker("b", SPENT, LOCKED)
    await ask(pool := await pool_of(hass, box, cloud))
    assert pool.state.state != "unavailable"
    await ask(pool)
    assert (pool.state.state, pool.statuses()) == ("unavailable", ["unavailable", "disabled"])

    box._attr_available = True
    box.async_write_ha_state()
    await hass.async_block_till_done()
    assert pool.state.state != "unavailable"


async def test_a_call_writes_only_what_it_changed_and_an_idle_pool_nothing(clock, hass):
    pool = await pool_of(hass, Tasker("a", (5, "a")), Tasker("b"))
    await clock.time(ask(pool))
    changes = async_capture_events(hass, "state_changed")
    await clock.time(ask(pool))
    assert [event.data["entity_id"] for event in changes] == [
        pool.entity_id,
        "ai_task.a",
        "sensor.pool_a_calls",
    ]

    await clock.advance(70)
    reported = [state.last_reported for state in hass.states.async_all("sensor")]
    await clock.advance(200)
    assert [state.last_reported for state in hass.states.async_all("sensor")] == reported


async def test_the_status_sensor_says_why_and_until_when(clock, hass):
    hass.states.async_set("switch.box", "off")
    members = {
        Tasker("off"): ({}, "offline", "switched_off", None),
        Tasker("box"): ({"only_when": "switch.box"}, "offline", "only_when", None),
        Tasker("away", _attr_available=False): ({}, "offline", "unavailable", None),
        Tasker("unloaded"): ({}, "offline", "not_loaded", None),
        Tasker("gone"): ({}, "missing", "missing", None),
        Tasker("locked", LOCKED): ({}, "disabled", "disabled", None),
        Tasker("spent", SPENT): ({}, "exhausted", "exhausted", "03-11T00:00"),
        Tasker("busy", BUSY): ({}, "cooling", "cooling", "03-10T12:05"),
        Tasker("broken", BROKEN): ({}, "failing", "failing", None),
        Tasker("fast"): ({"rpm_limit": 1}, "throttled", "throttled", "03-10T12:01"),
        Tasker("paid"): ({"budgets": [MONTHLY]}, "exhausted", "budget", "04-01T00:00"),
        Tasker("well"): ({}, "healthy", "healthy", None),
    }
    pool = await pool_of(hass, *members, limits=[row[0] for row in members.values()], cooldown=300)
    await pool.switch("ai_task.off", "off")
    await list(members)[3].async_remove()
    er.async_get(hass).async_remove("ai_task.gone")
    await hass.async_block_till_done()
    assert await ask_often(pool, 3) == ["fast", "paid", "well"]

    for member, (_, *expected) in members.items():
        state = pool.sensor("status", member)
        until = state.attributes["until"]
        assert [state.state, state.attributes["reason"], until and until[5:16]] == expected
    assert (state.name, state.attributes["device_class"]) == ("Pool well status", "enum")
    assert set(state.attributes["options"]) == {row[1] for row in members.values()}


async def test_the_status_sensor_is_written_when_a_wait_ends_and_not_for_each_call(clock, hass):
    pool = await pool_of(hass, Tasker("a", BUSY, "a"), Tasker("b"), cooldown=25)
    changes = async_capture_events(hass, "state_changed")
    await ask_often(pool, 3)
    await clock.advance(25.1)
    await ask_often(pool, 3)
    states = [event.data["new_state"] for event in changes]
    written = [(s.name, s.state) for s in states if s.entity_id.endswith("_status")]
    assert written == [("Pool a status", "cooling"), ("Pool a status", "healthy")]


@pytest.mark.parametrize("problem_sensor", [True, False])
async def test_a_clock_that_jumps_is_seen_within_a_minute(clock, hass, problem_sensor):
    await ask(pool := await pool_of(hass, member := Tasker("a", SPENT)))
    if not problem_sensor:
        disabled_by = er.RegistryEntryDisabler.USER
        er.async_get(hass).async_update_entity(pool.problem.entity_id, disabled_by=disabled_by)
    await clock.advance(70)
    assert pool.about(member)["status"] == "exhausted"

    # After a suspend the wall clock has moved on, and no timer has.
    with patch.object(dt_util, "now", lambda now=dt_util.now: now() + timedelta(days=1)):
        await clock.advance(61)
        assert (pool.about(member)["status"], pool.about(member)["requests_today"]) == (
            "healthy",
            0,
        )
        assert (pool.problem and pool.problem.state) == ("off" if problem_sensor else None)
