"""How characters, minutes and tokens are counted against a budget."""

from dataclasses import replace

import pytest

from homeassistant.components import ai_task, conversation, stt
from tests.common import BROKEN, ask, needs_evaluation, pool_of
from tools.callers import converse, generate, settle, speak, stream_of, transcribe, wav_metadata
from tools.stubs import READ, Agent, Listener, OpaqueAgent, Speaker, Tasker

from .common import LOOK, able, model, run

SIX_SECONDS = bytes(6 * 32000)


def pool_with_budgets(hass, counts, *members, amount=1_000_000):
    budget = {"budgets": [{"amount": amount, "counts": counts, "period": "month"}]}
    return pool_of(hass, *members, limits=[budget] * len(members))


async def spent(pool, figure="used"):
    """Return a figure of each member's budget, in the order of their names."""
    await settle()
    sensors = [pool.hass.states.get(entry.entity_id) for entry in pool.registered("sensor")]
    budgets = [state.attributes for state in sensors if state and "counts" in state.attributes]
    return [budget[figure] for budget in sorted(budgets, key=lambda budget: budget["member"])]


def traces(**stats):
    """A move: report tokens, as Gemini and OpenAI do."""
    return lambda: conversation.chat_log.current_chat_log.get().async_trace({"stats": stats})


async def test_each_member_is_charged_the_characters_that_it_was_sent(hass):
    first = Speaker("a", (READ, BROKEN))
    pool = await pool_with_budgets(hass, "characters", first, Speaker("b"))

    async def text():
        yield "Good "
        await settle()
        yield "morning"

    await speak(pool, text())
    assert await spent(pool) == [5, 12]


async def test_a_whole_text_that_does_not_fit_is_passed_over(hass):
    pool = await pool_with_budgets(hass, "characters", Speaker("a"), Speaker("b"), amount=10)
    heard = [(await speak(pool, text))[-1:] for text in ("Seven..", "Four", "Two")]
    assert (heard, await spent(pool)) == ([b"a", b"b", b"a"], [10, 4])


async def test_each_member_is_charged_the_minutes_that_it_was_sent(hass):
    first = Listener("a", (READ, BROKEN))
    pool = await pool_with_budgets(hass, "minutes", first, Listener("b"), Listener("c"))
    await transcribe(pool, stream_of([SIX_SECONDS] * 5))
    assert await spent(pool) == [0.1, 0.5, 0]


@pytest.mark.parametrize(
    ("audio", "size"),
    [({"channel": stt.AudioChannels(2)}, 60 * 64000), ({"codec": stt.AudioCodecs.OPUS}, 60 * 3000)],
)
async def test_minutes_follow_the_audios_format(hass, audio, size):
    formats = {"supported_channels": [*stt.AudioChannels], "supported_codecs": [*stt.AudioCodecs]}
    pool = await pool_with_budgets(hass, "minutes", Listener("a", **formats))
    entity = stt.async_get_speech_to_text_entity(hass, pool.entity_id)
    metadata = replace(wav_metadata(), **audio)
    await entity.async_process_audio_stream(metadata, stream_of([bytes(size)]))
    assert await spent(pool) == [1]


@pytest.mark.parametrize(
    ("counts", "stub"), [("characters", Speaker), ("minutes", Listener), ("tokens", Agent)]
)
async def test_nothing_is_charged_for_a_connection_that_was_never_made(hass, counts, stub):
    pool = await pool_with_budgets(hass, counts, member := stub("a", ConnectionRefusedError()))
    await ask(pool)
    assert (await spent(pool), pool.about(member)["requests_today"]) == ([0], 0)


async def test_traced_tokens_are_running_totals_within_a_round_and_add_up_across_rounds(hass, home):
    first_round = (
        traces(input_tokens=100, output_tokens=2),
        traces(input_tokens=100, output_tokens=5),
    )
    member = model("a", (*first_round, LOOK, "Full.", traces(input_tokens=200, output_tokens=7)))
    await converse(pool := await pool_with_budgets(hass, "tokens", member))
    assert (await spent(pool), await spent(pool, "estimated")) == ([312], [False])


@pytest.mark.parametrize("stub", [Agent, OpaqueAgent, Tasker])
async def test_tokens_that_are_not_traced_are_estimated_from_the_characters(hass, stub):
    member = stub("a", ("word" * 1000, traces(input_tokens=None)))
    pool = await pool_with_budgets(hass, "tokens", member)
    await (generate if stub is Tasker else converse)(pool, "word" * 500)
    prompt = 0 if stub is OpaqueAgent else len(member.history[0].content)
    assert await spent(pool) == [pytest.approx(1500 + prompt / 4, abs=1)]
    assert await spent(pool, "estimated") == [True]
    assert pool.about(member)["input_tokens_today"] is None


async def test_a_refusal_costs_no_tokens_and_an_answer_that_broke_off_does(hass):
    members = Agent("a", BROKEN), Agent("b", ("word" * 1000, BROKEN)), Agent("c", "word")
    await converse(pool := await pool_with_budgets(hass, "tokens", *members))
    refused, broken, answered = await spent(pool)
    assert (refused, broken - answered) == (0, 999)


async def test_each_round_of_an_estimate_sends_the_history_again(hass, home):
    pool = await pool_with_budgets(hass, "tokens", model("a", (LOOK, "Full.")))
    await converse(pool, "word" * 10_000)
    assert await spent(pool) == [pytest.approx(20_000, rel=0.05)]


@needs_evaluation
async def test_an_evaluation_is_estimated_too(hass):
    pool = await pool_with_budgets(hass, "tokens", able("a", ai_task.AITaskEntityFeature.EVALUATE))
    questions = {"q": {"type": "noul", "instructions": "Warm?"}}
    await run(pool, "evaluate", state="word" * 1000, questions=questions)
    assert await spent(pool) == [pytest.approx(1000, rel=0.05)]
