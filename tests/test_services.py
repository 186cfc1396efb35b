"""The two actions, and the button."""

import asyncio

import pytest

from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError, Unauthorized
from homeassistant.helpers import entity_registry as er
from tools.callers import settle
from tools.providers import OLLAMA
from tools.stubs import READ_ALL, SILENT, STUBS, Agent, Listener, OpaqueAgent, Speaker, Tasker, Use

from .common import BUSY, LOCKED, SPENT, ask, causes, pool_of
from .flow.dialogs import budget


async def outcomes(pool, **data):
    return [result["outcome"] for result in (await pool.test_members(**data)).values()]


async def press(hass, context=None):
    target = {"entity_id": "button.pool_test_members"}
    await hass.services.async_call("button", "press", target, True, context)


@pytest.mark.parametrize(
    ("limits", "status", "note", "until"),
    [
        ({"daily_limit": 1}, "exhausted", "a is still at its daily limit", "03-11T00:00"),
        ({"rpm_limit": 1}, "throttled", "a is still at its per-minute limit", "03-10T12:01"),
        ({"budgets": [budget(1)]}, "exhausted", "a has still spent its budget", "03-11T00:00"),
    ],
)
async def test_a_reset_says_what_still_holds_and_what_lifts_it(
    clock, hass, limits, status, note, until
):
    await ask(pool := await pool_of(hass, Tasker("a"), limits=[limits]))
    (result,) = (await pool.reset()).values()
    assert (result["status"], result["until"][5:16]) == (status, until)
    assert (result["note"].startswith(note), "Clear counters" in result["note"]) == (True, True)

    lifted = {"ai_task.a": {"status": "healthy", "until": None, "note": None}}
    assert (await pool.reset(clear_counters=True), pool.statuses()) == (lifted, ["healthy"])


@pytest.mark.parametrize("action", ["reset", "test_members"])
async def test_an_action_takes_one_member_of_a_loaded_pool(hass, action):
    await ask(pool := await pool_of(hass, Tasker("a", BUSY, "a"), Tasker("b", BUSY, "b")))
    act = getattr(pool, action)
    assert list(await act(member="ai_task.b")) == ["ai_task.b"]
    assert pool.statuses() == ["cooling", "healthy"]

    with pytest.raises(ServiceValidationError, match=r"ai_task\.c is not a member of Pool"):
        await act(member="ai_task.c")
    with pytest.raises(ServiceValidationError):
        await act(pool="none")
    await hass.config_entries.async_unload(pool.entry.entry_id)
    with pytest.raises(ServiceValidationError):
        await act()


async def test_only_administrators_reset_and_test(hass, hass_admin_user, hass_read_only_user):
    pool = await pool_of(hass, member := Tasker("a"))
    hass_read_only_user.mock_policy({"entities": True})  # As every ordinary user.
    for act in (pool.reset, pool.test_members, lambda context: press(hass, context)):
        with pytest.raises(Unauthorized):
            await act(context=Context(user_id=hass_read_only_user.id))
    assert member.asked == []

    await press(hass, Context(user_id=hass_admin_user.id))
    assert (len(member.asked), pool.registered("button")[0].entity_category) == (1, "config")


@pytest.mark.parametrize("domain", STUBS)
async def test_a_test_is_one_request_each_and_no_call_of_the_pool(hass, domain):
    members = STUBS[domain]("a", BUSY), STUBS[domain]("b")
    pool = await pool_of(hass, *members, limits=[{}, {"standby": True}])

    failed, passed = (await pool.test_members()).values()

    assert min(failed.pop("seconds"), passed.pop("seconds")) >= 0
    assert failed == {"outcome": "failed", "kind": "capacity", "error": "Error code: 503"}
    assert passed == {"outcome": "ok", "kind": None, "error": None}
    assert [pool.about(member)["requests_today"] for member in members] == [1, 1]
    assert pool.statuses() == ["cooling", "healthy"]
    assert pool.failovers + pool.exhaustions + pool.standbys == []
    assert pool.sensor("fallback_rate").state == "unknown"


async def test_a_pass_readmits(hass):
    members = [Tasker(n, error, n) for n, error in zip("abc", (LOCKED, SPENT, BUSY), strict=True)]
    await ask(pool := await pool_of(hass, *members))
    assert await outcomes(pool) == ["ok"] * 3
    assert (pool.statuses(), await causes(hass)) == (["healthy"] * 3, [])


async def test_members_are_tested_together_and_none_past_the_deadline(clock, hass):
    pool = await pool_of(hass, Tasker("a", SILENT), Tasker("b", (8, "b")), timeout=10)
    results, seconds = await clock.time(pool.test_members())
    assert seconds == 10
    found = [(result["kind"], round(result["seconds"])) for result in results.values()]
    assert found == [("transient", 10), (None, 8)]


async def test_who_is_skipped(hass):
    limits = {
        "soft": {"daily_limit": 1},
        "hard": {"rpm_limit": 1, "hard_limit": True},
        "standby": {"daily_limit": 1, "standby": True},
        "capped": {"budgets": [budget(1)]},
        "off": {},
        "gone": {},
        "asleep": {"only_when": "switch.box"},
    }
    hass.states.async_set("switch.box", "on")
    pool = await pool_of(hass, *(members := [*map(Tasker, limits)]), limits=limits.values())
    assert await outcomes(pool) == ["ok"] * 7
    await pool.switch("ai_task.off", "off")
    er.async_get(hass).async_remove("ai_task.gone")
    hass.states.async_set("switch.box", "off")
    await hass.async_block_till_done()

    soft, *others = (await pool.test_members()).values()

    assert soft["outcome"] == "ok"
    assert others == [{"outcome": "skipped", "kind": None, "error": None, "seconds": None}] * 6
    assert [len(member.asked) for member in members] == [2] + [1] * 6


async def test_a_test_passes_no_budget_of_an_account_and_no_budget_of_characters(hass, providers):
    small = await providers.add(OLLAMA, "Box", ["ai_task"])
    large = await providers.add_model(small, "ai_task", "large")
    members = small.entities["ai_task"], large.entities["ai_task"]
    pool = await pool_of(hass, *members, limits=[{"budgets": [budget(1)]}] * 2)
    assert await outcomes(pool) == ["ok", "skipped"]

    pool = await pool_of(hass, Speaker("a"), limits=[{"budgets": [budget(2, "characters")]}])
    assert await outcomes(pool) == ["skipped"]


async def test_no_tool_runs_and_opaque_agents_are_skipped(hass, home):
    eager, opaque = Agent("a", (Use("feed"), "Fed"), api="home"), OpaqueAgent("b")
    pool = await pool_of(hass, eager, opaque)
    assert await ask(pool) == "Fed"
    assert await outcomes(pool) == ["ok", "skipped"]
    assert (home.done, opaque.asked) == (["feed"], [])


async def test_hearing_nothing_is_a_pass(hass):
    assert await outcomes(await pool_of(hass, Listener("a", (READ_ALL, "")))) == ["ok"]


async def test_a_test_lives_through_a_reload(hass):
    pool = await pool_of(hass, Tasker("a", (reloaded := asyncio.Event(), "a")))
    test = asyncio.ensure_future(outcomes(pool))
    await settle()
    await hass.config_entries.async_reload(pool.entry.entry_id)
    reloaded.set()
    assert await test == ["ok"]


async def test_the_button_names_those_that_failed(hass):
    pool = await pool_of(hass, Tasker("a", LOCKED), Tasker("b"), Tasker("c", SPENT))
    with pytest.raises(HomeAssistantError, match=r"failed the test: a \(auth\), c \(quota\)$"):
        await press(hass)
    assert await ask(pool) == "b"
