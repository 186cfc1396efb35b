"""Agents that act outside the chat log."""

from functools import partial

from aiohttp import ConnectionTimeoutError
import pytest

from homeassistant.components import conversation
from homeassistant.core import callback
from homeassistant.helpers import intent
from homeassistant.setup import async_setup_component
from tests.common import BROKEN, LOCKED, ask, ask_often, pool_of
from tools.callers import converse, speech
from tools.stubs import SILENT, Agent, OpaqueAgent

from .common import BUILT_IN, FEED, OwnPromptAgent, model


@pytest.fixture
def run_script(hass, home):
    """A move: feed the cat through one of Home Assistant's actions."""
    hass.services.async_register("cat", "feed", callback(lambda _: home.done.append("script")))
    return partial(hass.services.async_call, "cat", "feed", blocking=True)


class StreamingAgent(Agent):
    """It streams its words through the chat log, and takes no prompt or tools from it."""

    async def _async_handle_message(self, user_input, chat_log):
        await self._chat(user_input, chat_log)
        return conversation.async_get_result_from_chat_log(user_input, chat_log)


@pytest.mark.parametrize("stub", [OpaqueAgent, StreamingAgent, Agent])
async def test_a_script_is_not_run_again_after_the_agent_that_ran_it_fails(
    hass, home, run_script, stub
):
    second = model("b", (FEED, "Unsure."))
    assert await ask(await pool_of(hass, stub("a", (run_script, BROKEN)), second)) == "Unsure."
    assert home.done == ["script"]
    assert "may already have acted" in second.history[0].content


@pytest.mark.parametrize("words", ["Fed.", ""])
async def test_an_agent_that_runs_a_script_and_answers_keeps_its_answer(
    hass, home, run_script, words
):
    pool = await pool_of(hass, OpaqueAgent("a", (run_script, words)), spare := model("b"))
    assert (await ask(pool), home.done, spare.asked) == (words, ["script"], [])


async def test_an_action_of_somebody_else_is_not_the_agents(clock, hass, home, run_script):
    pool = await pool_of(hass, OpaqueAgent("a", (2, BROKEN)), model("b", (FEED, "Fed.")))
    hass.loop.call_later(1, lambda: hass.async_create_task(run_script()))
    await clock.time(converse(pool))
    assert home.done == ["script", "feed"]


async def test_an_exception_from_an_action_is_no_evidence_about_the_agent(hass, home, run_script):
    async def refuse(_call):
        raise LOCKED

    hass.services.async_register("cat", "feed", refuse)
    pool = await pool_of(hass, first := OpaqueAgent("a", run_script), model("b", (FEED, "Unsure.")))
    assert (await ask(pool), home.done) == ("Unsure.", [])
    assert (pool.statuses(), pool.failures(first)) == (["healthy"] * 2, {})


async def test_its_words_after_an_action_may_be_about_that_action(hass, home, run_script):
    first = OpaqueAgent("a", (run_script, "It went wrong: 401 Unauthorized"), code="unknown")
    pool = await pool_of(hass, first, model("b"))
    assert (await ask(pool), pool.statuses()) == ("b", ["healthy"] * 2)


@pytest.mark.parametrize(
    ("failure", "done"),
    [
        (TimeoutError(), []),
        ("The request timed out", []),
        (ConnectionTimeoutError("Connection timeout to host"), ["feed"]),
        ("Timed out while connecting to the server", ["feed"]),
        (BROKEN, ["feed"]),
    ],
)
async def test_its_own_time_out_means_perhaps_acted_unless_it_was_still_connecting(
    hass, home, failure, done
):
    pool = await pool_of(hass, OpaqueAgent("a", failure, code="unknown"), model("b", (FEED, "b")))
    assert (await ask(pool), home.done) == ("b", done)


async def test_one_that_misses_its_deadline_has_perhaps_acted(clock, hass, home):
    second = model("b", (FEED, "Unsure."), BROKEN)
    pool = await pool_of(hass, OpaqueAgent("a", SILENT), second)
    turn, seconds = await clock.time(converse(pool))
    assert (speech(turn), seconds, home.done) == ("Unsure.", 60, [])
    assert speech((await clock.time(converse(pool)))[0]).startswith("I may have acted")


async def test_an_intent_that_breaks_in_the_built_in_agent_is_not_done_again(hass, home):
    class Breaks(intent.IntentHandler):
        intent_type = "HassNevermind"

        async def async_handle(self, intent_obj):
            home.done.append("feed")
            raise ValueError

    assert await async_setup_component(hass, "intent", {})
    intent.async_register(hass, Breaks())
    pool = await pool_of(hass, BUILT_IN, model("b", (FEED, "Unsure.")))
    assert (speech(await converse(pool, "Never mind")), home.done) == ("Unsure.", ["feed"])


async def test_it_does_not_start_early_behind_a_member_that_is_only_slow(clock, hass, home):
    pool = await pool_of(hass, model("a", (50, FEED, "a")), opaque := OpaqueAgent("b"))
    assert (await clock.time(ask(pool)), opaque.asked) == (("a", 50), [])


async def test_nobody_acts_beside_one_that_started_behind_a_suspect_member(clock, hass, home):
    first = model("a", BROKEN, BROKEN, (5, FEED, "a"))
    pool = await pool_of(hass, first, OpaqueAgent("b", "b", "b", (10, "b")))
    await ask_often(pool, 2)
    assert (await clock.time(ask(pool)), home.done) == (("b", 10.02), [])


async def test_an_agent_with_its_own_prompt_and_the_logs_tools_is_not_opaque(clock, hass, home):
    asleep, awake = OwnPromptAgent("a", SILENT), OwnPromptAgent("c", (FEED, "Fed."))
    pool = await pool_of(hass, asleep, model("b", (FEED, BROKEN)), awake)
    assert (await clock.time(ask(pool)), home.done) == (("Fed.", 15), ["feed"])
    assert awake.history[0].content.startswith("Be brief.\n")
    assert "42 grams" in awake.history[0].content


async def test_an_agent_that_only_streams_words_can_be_overtaken(clock, hass):
    pool = await pool_of(hass, StreamingAgent("a", SILENT), Agent("b"))
    assert await clock.time(ask(pool)) == ("b", 15)
