"""`ai_pool.test_members`, for each type of pool."""

import pytest

from homeassistant.components.ai_task import AITaskEntityFeature as Feature
from tests.common import BUSY, LOCKED, ask, needs_evaluation, pool_of
from tools.stubs import READ_ALL, SILENT, STUBS, Agent, Listener, OpaqueAgent, Speaker, Tasker

from .common import BUILT_IN, FEED, OwnPromptAgent, able, model

SKIPPED = {"outcome": "skipped", "kind": None, "error": None, "seconds": None}


async def results_of(pool):
    return list((await pool.test_members()).values())


async def outcomes(pool):
    return [result["outcome"] for result in await results_of(pool)]


@pytest.mark.parametrize("stub", STUBS.values())
async def test_each_member_gets_one_request_with_the_usual_consequences(clock, hass, stub):
    members = stub("a"), stub("b", (2, BUSY)), stub("c", SILENT), stub("standby")
    pool = await pool_of(hass, *members, limits=[{}, {}, {}, {"standby": True}], timeout=10)
    (passed, refused, silent, standby), seconds = await clock.time(results_of(pool))

    assert passed == standby == {"outcome": "ok", "kind": None, "error": None, "seconds": 0}
    assert refused == {"outcome": "failed", "kind": "capacity", "error": str(BUSY), "seconds": 2}
    assert (silent["kind"], seconds) == ("transient", 10)
    assert [pool.about(member)["requests_today"] for member in members] == [1] * 4
    assert pool.statuses() == ["healthy", "cooling", "failing", "healthy"]
    assert (pool.failovers, pool.exhaustions) == ([], [])
    assert pool.sensor("fallback_rate").state == "unknown"


@pytest.mark.parametrize("stub", [Tasker, Agent])
async def test_a_pass_readmits_and_a_blank_is_no_pass(hass, stub):
    pool = await pool_of(hass, stub("a", LOCKED, "OK"), stub("b", LOCKED, " "))
    await ask(pool)
    assert (await outcomes(pool), pool.statuses()) == (["ok", "failed"], ["healthy", "disabled"])


async def test_no_tool_runs_and_opaque_agents_are_skipped(hass, home):
    members = model("a", FEED), OwnPromptAgent("b", FEED), (opaque := OpaqueAgent("c")), BUILT_IN
    pool = await pool_of(hass, *members)
    assert await outcomes(pool) == ["ok", "ok", "skipped", "skipped"]
    assert (home.done, opaque.asked) == ([], [])
    assert [content.role for content in members[0].history] == ["system", "user"]
    assert "You are a" not in members[0].history[0].content


async def test_hearing_nothing_is_a_pass_and_a_bare_error_is_not(hass):
    quiet = Listener("a", (READ_ALL, ""))
    assert await outcomes(await pool_of(hass, quiet, Listener("b", None))) == ["ok", "failed"]
    assert b"".join(quiet.read) == bytes(32000)


@pytest.mark.parametrize("stub", [Agent, Listener, Speaker])
async def test_a_member_is_tested_in_the_homes_language_or_else_in_its_own(hass, stub):
    def speaking(name, *tags):
        return stub(name, supported_languages=tags, _attr_default_language=tags[0])

    members = speaking("a", "fr", "en-GB"), speaking("b", "fr", "de")
    assert await outcomes(await pool_of(hass, *members)) == ["ok", "ok"]
    assert [member.asked[0].language for member in members] == ["en-GB", "fr"]


async def test_members_that_may_not_be_asked_are_skipped(hass):
    members = [Speaker(name) for name in "abcde"]
    limits = [
        {"daily_limit": 1},
        {"daily_limit": 1, "hard_limit": True},
        {"daily_limit": 1, "standby": True},
        {"budgets": [{"amount": 5, "counts": "characters", "period": "day"}]},
    ]
    pool = await pool_of(hass, *members, limits=limits)
    assert await outcomes(pool) == ["ok"] * 5
    await members[-1].async_remove()
    await hass.async_block_till_done()
    assert (await results_of(pool))[1:] == [SKIPPED] * 4
    assert [len(member.asked) for member in members] == [2, 1, 1, 1, 1]


async def test_no_image_is_made(hass):
    pool = await pool_of(hass, painter := able("a", Feature.GENERATE_IMAGE))
    assert (await results_of(pool), painter.asked) == ([SKIPPED], [])


@needs_evaluation
async def test_a_member_that_only_evaluates_gets_one_question(hass):
    pool = await pool_of(hass, judge := able("a", Feature.EVALUATE))
    assert (await outcomes(pool), len(judge.asked[0].questions)) == (["ok"], 1)
