"""An answer must have words, and must not be a tool call that was only printed."""

import json

from hypothesis import given, strategies as st
import pytest

from custom_components.ai_pool.calls.replies import WordFilter, is_printed_call, words_of
from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component
from tests.common import ask, pool_of
from tools.callers import Voice, converse, generate, speech
from tools.stubs import Agent, Tasker

from .common import BUILT_IN, FEED, LOOK, SORRY, kinds, model, task_with_tools

TOOLS = ("feed", "intent__HassTurnOn")
PRINTED = '{"name": "feed", "arguments": {}}'
BLANKS = [
    {},
    "",
    " \n",
    {"thinking_content": "Let me see"},
    "<think>Let me see</think>\n",
    "<think>Le",
]


@pytest.mark.parametrize("blank", BLANKS)
@pytest.mark.parametrize("stub", [Agent, Tasker])
async def test_a_reply_without_words_goes_to_the_next_member(hass, stub, blank):
    pool = await pool_of(hass, stub("a", blank), stub("b"))
    assert (await ask(pool), kinds(pool)) == ("b", ["unsupported"])
    assert pool.failovers[0]["message"] == "The reply had no words"


async def test_a_blank_is_never_the_best_that_there_is(hass):
    assert speech(await converse(await pool_of(hass, Agent("a", " ")))) == SORRY
    with pytest.raises(HomeAssistantError, match=r"a \(unsupported\)"):
        await generate(await pool_of(hass, Tasker("a", " ")))


@pytest.mark.parametrize(("tool", "answer"), [(FEED, " "), (LOOK, "b")])
async def test_silence_is_an_answer_only_after_an_action(hass, home, tool, answer):
    assert await ask(await pool_of(hass, model("a", (tool, " ")), model("b"))) == answer


async def test_never_mind_is_an_answer(hass):
    assert await async_setup_component(hass, "intent", {})
    turn = await converse(await pool_of(hass, BUILT_IN, spare := Agent("b")), "Never mind")
    assert (turn.response.speech, turn.response.error_code, spare.asked) == ({}, None, [])


async def test_a_printed_call_is_not_streamed_and_the_next_member_acts(hass, home, mouth):
    letters = tuple(f"<tool_call>\n{PRINTED}\n</tool_call>")
    pool = await pool_of(hass, model("a", letters), model("b", (FEED, "Fed.")))
    await (voice := Voice(hass, agent=pool, mouth=mouth)).run()
    assert (voice.streamed, mouth.read, home.done) == ("Fed.", ["Fed."], ["feed"])
    assert kinds(pool) == ["unsupported"]


async def test_a_task_may_print_a_call_only_of_a_tool_that_it_was_not_offered(hass, home):
    pool = await pool_of(hass, Tasker("a", PRINTED), Tasker("b"))
    assert ((await task_with_tools(pool, home)).data, await ask(pool)) == ("b", PRINTED)


def _shapes(name, arguments):
    plain = {"name": name, "arguments": arguments}
    return st.sampled_from(
        [
            plain,
            [plain, plain],
            {"tool": name, "parameters": arguments},
            {"type": "function", "function": plain},
            {"tool_calls": [{"id": "1", "function": plain}]},
        ]
    )


def calls_of(*names):
    arguments = st.dictionaries(
        st.text(max_size=4), st.text(max_size=4) | st.integers(), max_size=2
    )
    return st.builds(
        lambda thinking, wrapping, call, indent: (
            thinking + wrapping.format(json.dumps(call, indent=indent))
        ),
        st.sampled_from(["", "\n ", "<think>A > B</think>\n"]),
        st.sampled_from(
            [
                "{}",
                "{0}\n{0}",
                "```\n{}\n```",
                "```json\n{}```\n",
                "<tool_call>{}</tool_call>",
                "<tool_call>\n{}",
                "<tool_call>\n```json\n{}\n```\n</tool_call>",
                "```xml\n<tool_call>\n{}\n</tool_call>\n```",
            ]
        ),
        st.tuples(st.sampled_from(names), arguments).flatmap(lambda pair: _shapes(*pair)),
        st.sampled_from([None, 2]),
    )


def streamed(text, cuts, *, finish=True):
    """Return what passes the filter of a text that arrives in pieces."""
    sent, edges = [], [0, *sorted(cuts), len(text)]
    words = WordFilter(sent.append, lambda: TOOLS)
    words.take({"role": "assistant"})
    for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        words.take({"content": text[start:end]})
    if finish:
        words.end_message()
    return "".join(delta.get("content", "") for delta in sent)


CUTS = st.sets(st.integers(0, 120)) | st.just(range(1000))
FRAGMENTS = ["<think>", "</think>", "<tool_call>", "```", "json", PRINTED, *"{}[]<> \n`", "Yes"]


@given(calls_of("feed", "intent__HassTurnOn", "HassTurnOn"), CUTS)
def test_nothing_of_a_printed_call_passes_however_it_is_cut(text, cuts):
    assert is_printed_call(words_of(text), TOOLS)
    assert streamed(text, cuts) == ""


@given(calls_of("Anna") | calls_of("feed").map(lambda text: f"{text} Shall I?"), CUTS)
def test_a_reply_that_only_looks_like_a_call_passes_whole(text, cuts):
    assert not is_printed_call(words_of(text), TOOLS)
    assert streamed(text, cuts) == text


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join), CUTS)
def test_the_stream_has_all_of_an_answer_and_nothing_of_any_other_reply(text, cuts):
    is_answer = (words := words_of(text)) and not is_printed_call(words, TOOLS)
    assert streamed(text, cuts) == (text if is_answer else "")


@pytest.mark.parametrize("text", ["Y", "[laughs]", "<b>", "<think>Hm</think>Y", "```py\nprint("])
def test_words_are_not_held_back(text):
    assert streamed(text, range(len(text)), finish=False) == text


@pytest.mark.parametrize(
    "text",
    ['{"name": "feed", "calories": 3}', f"[{PRINTED}, 3]", '{"a":' * 100_000],
    ids=["other keys", "other items", "very deep"],
)
def test_other_json_is_no_call(text):
    assert not is_printed_call(text, TOOLS)
