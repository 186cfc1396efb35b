"""The home is never changed twice."""

import asyncio

import pytest

from homeassistant.components import ai_task, conversation
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import intent, llm
from homeassistant.setup import async_setup_component
from tests.common import BROKEN, pool_of
from tools.callers import converse, settle, speech
from tools.stubs import SILENT, Agent, OpaqueAgent, Tasker, Use

FEED, LOOK, SWITCH_OFF = Use("feed"), Use("look"), Use("switch_off")
BUILT_IN = conversation.HOME_ASSISTANT_AGENT


def model(name, *steps):
    return Agent(name, *steps, api="home")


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


async def test_nobody_acts_beside_an_opaque_agent(clock, hass, home):
    pool = await pool_of(hass, model("a", (20, FEED, "a")), OpaqueAgent("b", (10, "b")))
    turn, seconds = await clock.time(converse(pool))
    assert (speech(turn), seconds, home.done) == ("b", 25, [])


async def test_an_opaque_agent_that_misses_its_deadline_has_perhaps_acted(clock, hass, home):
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


async def test_tasks_act_once_and_as_their_own_caller(hass, home):
    pool = await pool_of(hass, Tasker("a", (FEED, BROKEN)), Tasker("b", (FEED, "Fed."), BROKEN))

    def feed(**options):
        task = {"task_name": "Cat", "instructions": "Feed", "llm_api": home} | options
        return ai_task.async_generate_data(hass, entity_id=pool.entity_id, **task)

    assert (await feed(context=(context := Context()))).data == "Fed."
    assert (await feed()).data.startswith("I acted")
    with pytest.raises(HomeAssistantError, match="may be unfinished"):
        await feed(structure=llm.Tool.parameters)
    assert home.callers == [context, None, None]
