"""What a pipeline speaks, and what the Assist dialog shows."""

import asyncio

import pytest

from homeassistant.helpers.json import json_dumps
from tests.common import BROKEN, pool_of
from tools.callers import Voice, settle
from tools.stubs import SILENT, Agent, OpaqueAgent

from .common import FEED, LONG, SORRY, model


def shown(voice):
    """Return the deltas as they are sent to the Assist dialog."""
    return json_dumps([event.data for event in voice.events if event.type == "intent-progress"])


async def test_words_reach_a_pipeline_as_they_arrive_and_are_spoken_once(hass, mouth):
    pool = await pool_of(hass, Agent("a", (LONG, more := asyncio.Event(), "The end.")))
    voice = Voice(hass, agent=pool, mouth=mouth)
    run = asyncio.create_task(voice.run())
    await settle()
    assert voice.streamed == LONG
    more.set()
    await run
    assert "".join(mouth.read) == LONG + "The end."


@pytest.mark.parametrize("stub", [Agent, OpaqueAgent])
async def test_after_half_an_answer_the_final_words_are_streamed_too(hass, mouth, stub):
    pool = await pool_of(hass, Agent("a", (LONG, BROKEN)), stub("b", "Noon."))
    await (voice := Voice(hass, agent=pool, mouth=mouth)).run()
    assert ("".join(mouth.read), shown(voice).count("Noon.")) == (LONG + "Noon.", 1)


@pytest.mark.parametrize("opening", ["", LONG])
async def test_the_apology_is_spoken_once_and_shown_once(hass, mouth, opening):
    pool = await pool_of(hass, Agent("a", (opening, BROKEN)), Agent("b", BROKEN))
    await (voice := Voice(hass, agent=pool, mouth=mouth)).run()
    assert "".join(mouth.read) == opening + SORRY
    assert SORRY not in shown(voice)
    response = voice.event("intent-end")["intent_output"]["response"]
    assert (response["response_type"], response["speech"]["plain"]["speech"]) == ("error", SORRY)


async def test_a_pipeline_that_is_already_speaking_says_that_the_pool_acted(hass, home, mouth):
    pool = await pool_of(hass, model("a", ("One moment. ", FEED, BROKEN)))
    await (voice := Voice(hass, agent=pool, mouth=mouth)).run()
    assert "".join(mouth.read).startswith("One moment. I acted on that")
    assert shown(voice).count("I acted") == 1


@pytest.mark.parametrize(
    ("moves", "words", "done"),
    [
        ((LONG, 40, "Too late."), f"{LONG}…\nNoon.", []),
        ((LONG, FEED, SILENT), f"{LONG}…\nNoon.", ["feed"]),
        ((FEED, SILENT), "Noon.", ["feed"]),
        (({"thinking_content": "Hm"}, SILENT), "Noon.", []),
    ],
    ids=["in mid-answer", "in a later round", "before any words", "while thinking"],
)
async def test_the_words_of_a_stalled_member_are_closed_and_the_next_goes_on(
    clock, hass, home, mouth, moves, words, done
):
    pool = await pool_of(hass, first := model("a", moves), model("b", (1, "Noon.")))
    voice = Voice(hass, agent=pool, mouth=mouth)
    _, seconds = await clock.time(voice.run())
    await clock.advance(60)
    assert (voice.streamed, "".join(mouth.read), seconds) == (words, words, 15 + 1)
    assert (home.done, first.running, pool.failures(first)) == (done, 0, {})


async def test_a_member_that_goes_on_first_is_not_interrupted(clock, hass, mouth):
    second = Agent("b", (10, "Noon."))
    pool = await pool_of(hass, Agent("a", (LONG, 20, "The end.")), second)
    await clock.time(Voice(hass, agent=pool, mouth=mouth).run())
    assert ("".join(mouth.read), len(second.asked)) == (LONG + "The end.", 1)


async def test_each_of_two_stalls_is_closed_once(clock, hass, mouth):
    stalling = [Agent(name, (LONG, SILENT)) for name in "ab"]
    pool = await pool_of(hass, *stalling, Agent("c", "Noon."))
    await clock.time(Voice(hass, agent=pool, mouth=mouth).run())
    assert "".join(mouth.read) == f"{LONG}…\n{LONG}…\nNoon."
