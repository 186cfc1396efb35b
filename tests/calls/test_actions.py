"""The home is never changed twice."""

import asyncio
from copy import copy
from functools import partial
from unittest.mock import patch

import pytest

from homeassistant.components import conversation
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import llm
from tests.common import BROKEN, ask, pool_of
from tools.callers import converse, settle, speech
from tools.stubs import SILENT, Agent, OpaqueAgent, Tasker, Use

from .common import FEED, LOOK, SWITCH_OFF, model, results, task_with_tools


def roles(member):
    return [content.role for content in member.history]


async def test_after_an_action_only_harmless_tools_run_and_the_note_lasts_one_turn(hass, home):
    first = model("a", (FEED, BROKEN), BROKEN)
    second = model("b", (FEED, LOOK, SWITCH_OFF, "Fed."), "Yes.", (FEED, "Again."))
    pool = await pool_of(hass, first, second, early_start=False)

    turn = await converse(pool)
    assert (speech(turn), home.done) == ("Fed.", ["feed", "look", "switch_off"])
    assert "42 grams" in second.history[0].content
    assert roles(second).count("user") == 1

    await converse(pool, "Did you?", turn)
    assert second.history[0].content.startswith("You are b.")
    assert "42 grams" not in second.history[0].content
    assert second.history[3].result.data == {"portion": "42 grams"}

    await converse(pool, "Once more", turn)
    assert home.done.count("feed") == 2


@pytest.mark.parametrize("harmless", [LOOK, Use("no_such_tool")])
async def test_a_member_that_changed_nothing_leaves_the_next_free_to_act(hass, home, harmless):
    pool = await pool_of(hass, model("a", (harmless, BROKEN)), model("b", (FEED, FEED, "Fed.")))
    assert (speech(await converse(pool)), home.done.count("feed")) == ("Fed.", 2)


async def test_a_tool_that_failed_is_not_tried_again(hass, home):
    second = model("b", (FEED, "Jammed."))
    await converse(await pool_of(hass, model("a", (Use("feed", jam=True), BROKEN)), second))
    assert home.done == ["feed"]
    assert "jammed" in second.history[0].content


async def test_a_tool_whose_stream_is_cut_finishes_before_the_next_member_is_asked(
    clock, hass, home
):
    started = {"tool_calls": [llm.ToolInput("feed", {"seconds": 9})]}
    pool = await pool_of(hass, model("a", (started, BROKEN)), second := model("b"))
    assert (await clock.time(converse(pool)))[1] == 9
    assert "42 grams" in second.history[0].content


async def test_a_tool_that_never_ends_holds_the_call_up_for_a_bounded_time(clock, hass, home):
    first, second = model("a", Use("feed", seconds=SILENT)), model("b", (FEED, "Unsure."))
    turn, seconds = await clock.time(converse(await pool_of(hass, first, second, timeout=10)))
    assert (speech(turn), seconds, home.done) == ("Unsure.", 60, ["feed"])
    assert "not known" in second.history[0].content


async def test_of_two_tool_calls_in_a_dead_heat_one_runs(clock, hass, home):
    gun = asyncio.Event()
    pool = await pool_of(hass, model("a", (gun, FEED, "a")), model("b", (gun, FEED, "b")))
    call = asyncio.create_task(converse(pool))
    await clock.advance(20)
    gun.set()
    assert (speech(await call), home.done) == ("a", ["feed"])


@pytest.mark.parametrize(("late", "said"), [((FEED, "Fed."), "Fed."), (("I cannot.",), "I acted")])
async def test_a_member_asked_before_the_action_speaks_only_once_it_knows(
    clock, hass, home, late, said
):
    pool = await pool_of(hass, model("a", (30, *late)), model("b", (FEED, BROKEN)))
    turn, _ = await clock.time(converse(pool))
    assert (speech(turn)[:7], home.done) == (said, ["feed"])


async def test_the_pool_says_that_it_acted_rather_than_return_a_decline(hass, home):
    picky, opaque = OpaqueAgent("picky", code="no_intent_match"), OpaqueAgent("opaque")
    pool = await pool_of(hass, picky, actor := model("a", (FEED, BROKEN), "Yes."), opaque)

    turn = await converse(pool)
    assert (speech(turn).startswith("I acted"), opaque.asked) == (True, [])
    await converse(pool, "Did you?", turn)
    assert roles(actor) == ["system", "user", "assistant", "tool_result", "assistant", "user"]


async def test_a_cancelled_call_stops_its_tool(clock, hass, home):
    pool = await pool_of(hass, model("a", (Use("feed", seconds=5), "Fed.")))
    call = asyncio.create_task(converse(pool))
    await settle()
    call.cancel()
    await clock.advance(10)
    assert (home.done, home.finished) == (["feed"], [])


async def test_a_member_that_adds_whole_messages_is_gated_too(hass, home):
    class Whole(Agent):
        async def _chat(self, request, chat_log):
            for tool_calls in ([llm.ToolInput("feed", {})], None):
                message = conversation.AssistantContent(
                    self.entity_id, "Fed.", tool_calls=tool_calls
                )
                async for _ in chat_log.async_add_assistant_content(message):
                    pass

    pool = await pool_of(hass, model("a", (FEED, BROKEN)), whole := Whole("b", api="home"))
    assert (speech(await converse(pool)), home.done) == ("Fed.", ["feed"])
    await hass.async_block_till_done()
    assert pool.about(whole)["requests_today"] == 2


async def test_a_member_whose_own_api_is_gone_has_failed(hass):
    class Explains(Agent):
        async def _async_handle_message(self, user_input, chat_log):
            try:
                return await super()._async_handle_message(user_input, chat_log)
            except conversation.ConverseError as error:
                return error.as_conversation_result()

    pool = await pool_of(hass, Explains("a", api="gone"), Agent("b"))
    assert (await ask(pool), pool.failovers[0]["message"]) == ("b", "Error preparing LLM API")


async def test_tasks_act_once_and_as_their_own_caller(hass, home):
    pool = await pool_of(hass, Tasker("a", (FEED, BROKEN)), Tasker("b", (FEED, "Fed."), BROKEN))
    feed = partial(task_with_tools, pool, home)

    assert (await feed(context=(context := Context()))).data == "Fed."
    assert (await feed()).data.startswith("I acted")
    with pytest.raises(HomeAssistantError, match="may be unfinished"):
        await feed(structure=llm.Tool.parameters)
    assert home.callers == [context, None, None]


@pytest.mark.parametrize("action", [FEED, SWITCH_OFF])
async def test_the_same_call_gets_the_recorded_result_and_a_look_is_always_new(hass, home, action):
    first, second = model("a", (LOOK, action, BROKEN)), model("b", (LOOK, action, "Done."))
    await converse(await pool_of(hass, first, second))
    assert home.done == ["look", action.tool, "look"]
    assert results(second) == results(first)


async def test_other_arguments_do_not_make_a_second_feeding_safe(hass, home):
    second = model("b", (Use("feed", grams=50), "Fed."))
    await converse(await pool_of(hass, model("a", (Use("feed", grams=40), BROKEN)), second))
    assert (home.arguments, results(second)[0].error) == ([{"grams": 40}], True)


async def test_an_idempotent_call_runs_only_if_its_request_told_what_was_done(clock, hass, home):
    hall, porch, shed = ({"room": room} for room in ("hall", "porch", "shed"))
    together = {"tool_calls": [llm.ToolInput("switch_off", porch)]}
    unaware = model("a", (30, together, Use("switch_off", **porch), Use("switch_off", **shed), "."))
    pool = await pool_of(hass, unaware, model("b", (Use("switch_off", **hall), BROKEN)))
    await clock.time(converse(pool))
    assert home.arguments == [hall, shed]
    assert [result.error for result in results(unaware)] == [True, True, False]
    assert "hall" in results(unaware)[0].data["error"]


async def test_a_tool_is_the_same_under_the_prefix_that_a_second_api_gives_it(hass, home):
    barn = copy(home)
    barn.id = barn.name = "barn"
    llm.async_register_api(hass, barn)
    second = Agent("b", (Use("home__feed"), "Fed."), api=["home", "barn"])
    await converse(await pool_of(hass, model("a", (FEED, BROKEN)), second))
    assert (home.done, results(second)[0].data) == (["feed"], {"portion": "42 grams"})


@pytest.mark.parametrize(
    "error", [RuntimeError("Error code: 401"), ValueError(), asyncio.CancelledError()]
)
async def test_an_exception_from_a_tool_is_its_result_and_blames_nobody(hass, home, error):
    member = model("a", (LOOK, "The calendar is locked."))
    pool = await pool_of(hass, member, spare := model("b"))
    with patch.object(llm.APIInstance, "async_call_tool", side_effect=error):
        assert await ask(pool) == "The calendar is locked."
    (result,) = results(member)
    assert (result.error, result.data["error"]) == (True, type(error).__name__)
    assert (pool.statuses(), pool.failures(member), spare.asked) == (["healthy"] * 2, {}, [])


@pytest.mark.parametrize("stub", [Agent, Tasker])
async def test_tools_that_cannot_be_listed_blame_nobody(hass, home, stub):
    pool = await pool_of(hass, member := stub("a", api="home"))
    with patch.object(home, "async_get_api_instance", side_effect=RuntimeError("Error code: 401")):
        if stub is Agent:
            assert (await converse(pool)).response.error_code == "unknown"
        else:
            with pytest.raises(HomeAssistantError):
                await task_with_tools(pool, home)
    await settle()
    assert (pool.statuses(), pool.failures(member)) == (["healthy"], {})
