"""The history suits whoever gets it, and the chat log keeps what the winner made of it."""

import re

from hypothesis import given, strategies as st
import pytest

from custom_components.ai_pool.calls.history import history_for
from homeassistant.components import conversation
from homeassistant.components.conversation import AssistantContent, ToolResultContent, UserContent
from homeassistant.helpers import llm
from homeassistant.setup import async_setup_component
from tests.common import BROKEN, pool_of
from tools.callers import converse
from tools.stubs import Agent, OpaqueAgent

from .common import BUILT_IN, FEED, OwnPromptAgent, model

AGENTS = ("reader", "other", "runs_intents")


@st.composite
def histories(draw):
    """Each tool has a name of its own, which shows what result belongs to what call."""
    history = []
    for turn, agent in enumerate(draw(st.lists(st.sampled_from(AGENTS), max_size=5))):
        # Some providers use the same ids in every turn.
        ids = st.lists(
            st.sampled_from(["0", "call_1", "call00001"]) | st.text(), unique=True, max_size=3
        )
        calls = [
            llm.ToolInput(f"{agent} {turn} {number}", {}, call_id, external=draw(st.booleans()))
            for number, call_id in enumerate(draw(ids))
        ]
        words, sealed = draw(st.sampled_from([None, "Yes"])), draw(st.sampled_from([None, "seal"]))
        history += [
            UserContent("Hi"),
            AssistantContent(agent, words, sealed, calls or None, sealed),
        ]
        history += [
            ToolResultContent(agent, call.id, call.tool_name, llm.ToolResult({}))
            for call in draw(st.permutations(calls))
        ]
    return history


def for_reader(history):
    return list(history_for("reader", history, lambda agent: agent == "runs_intents"))


def calls_in(history):
    return [call for content in history for call in getattr(content, "tool_calls", None) or ()]


@given(histories())
def test_others_calls_get_new_ids_that_their_results_share(history):
    fitted = for_reader(history)
    ids = {call.tool_name: call.id for call in calls_in(fitted)}
    answered = [content for content in fitted if content.role == "tool_result"]
    assert {result.tool_name: result.tool_call_id for result in answered} == ids
    assert len(answered) == len(ids)

    new_ids = [ids[name] for name in ids if not name.startswith("reader")]
    assert all(re.fullmatch("[A-Za-z0-9]{9}", new_id) for new_id in new_ids)
    assert len(set(new_ids)) == len(new_ids)
    assert list(ids) == [
        call.tool_name
        for call in calls_in(history)
        if not (call.external and call.tool_name.startswith("other"))
    ]


@given(histories())
def test_the_readers_own_turns_and_all_words_stay_and_no_other_seal_does(history):
    def own(contents):
        return [
            content for content in contents if getattr(content, "agent_id", "reader") == "reader"
        ]

    def words(contents):
        return [text for content in contents if (text := getattr(content, "content", None))]

    fitted = for_reader(history)
    assert (own(fitted), words(fitted)) == (own(history), words(history))
    others = [c for c in fitted if c.role == "assistant" and c.agent_id != "reader"]
    assert not any(content.native or content.thinking_content for content in others)


@given(histories(), histories())
def test_ids_stay_the_same_as_the_conversation_grows(earlier, later):
    """Providers keep a cache of the start of a conversation."""
    before = calls_in(for_reader(earlier))
    assert calls_in(for_reader(earlier + later))[: len(before)] == before


async def test_a_search_at_a_provider_is_left_out_and_the_built_in_agents_intent_stays(hass):
    assert await async_setup_component(hass, "intent", {})
    search = llm.ToolInput("web_search", {}, "search_1", external=True)
    found = {"tool_call_id": search.id, "tool_name": "web_search", "result": llm.ToolResult({})}
    moves = (
        {"tool_calls": [search]},
        {"role": "tool_result"} | found,
        {"role": "assistant"},
        "Rain.",
    )
    pool = await pool_of(hass, BUILT_IN, Agent("a", moves, BROKEN), reader := Agent("b"))
    turn = await converse(pool, "Never mind", agent_id=BUILT_IN)
    for text in ("Never mind", "Ponder the sky", "Ponder jam"):
        turn = await converse(pool, text, turn)

    assert [call.tool_name for call in calls_in(reader.history)] == ["HassNevermind"] * 2
    assert [content.role for content in reader.history].count("tool_result") == 2
    assert reader.history[-2].content == "Rain."


def chat_log(hass, turn):
    return hass.data[conversation.chat_log.DATA_CHAT_LOGS][turn.conversation_id]


async def test_the_chat_log_adopts_the_winners_prompt_and_tools_without_the_note(hass, home):
    pool = await pool_of(hass, model("a", (FEED, BROKEN), BROKEN), winner := model("b"))
    turn = await converse(pool, extra_system_prompt="The bell rang.")
    log = chat_log(hass, turn)
    assert winner.history[0].content.startswith(f"{log.content[0].content}\nAnother assistant")
    assert log.content[0].content.startswith("You are b.")

    await log.llm_api.async_call_tool(llm.ToolInput("feed", {}))
    assert home.done == ["feed", "feed"]
    await converse(pool, "Who was it?", turn)
    assert winner.history[0].content.count("The bell rang.") == 1


@pytest.mark.skipif(not hasattr(conversation.ChatLog, "_llm_api_key"), reason="Since 2026.11")
async def test_a_prompt_is_kept_between_turns_only_for_the_member_that_made_it(hass, home):
    first = model("a", "a", "a", BROKEN, "a")
    pool = await pool_of(hass, first, OwnPromptAgent("b"))
    turn = await converse(pool)
    tools = chat_log(hass, turn).llm_api.tools
    await converse(pool, "Again", turn)
    assert chat_log(hass, turn).llm_api.tools is tools

    await converse(pool, "Again", turn)
    assert chat_log(hass, turn).content[0].content == "Be brief."
    await converse(pool, "Again", turn)
    assert first.history[0].content.startswith("You are a.")


async def test_an_agent_that_sets_no_prompt_leaves_the_last_one(hass, home):
    pool = await pool_of(hass, model("a", "a", BROKEN), OpaqueAgent("b"))
    turn = await converse(pool, "Again", await converse(pool))
    assert chat_log(hass, turn).content[0].content.startswith("You are a.")
