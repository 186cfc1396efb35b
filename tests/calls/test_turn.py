import asyncio

import pytest

from homeassistant.components import conversation
from homeassistant.core import Context
from homeassistant.setup import async_setup_component
from tests.common import BROKEN, ask, pool_of
from tools.callers import Voice, converse, settle, speech
from tools.stubs import Agent, OpaqueAgent, Speaker, Use

LONG = "This opening is long enough for a pipeline to start speaking it. "


@pytest.fixture
async def speaker(hass):
    assert await async_setup_component(hass, "assist_pipeline", {})
    return await Speaker("speaker").join(hass)


def turns(member):
    return [(content.role, content.content) for content in member.history[1:]]


async def test_words_reach_a_pipeline_as_they_arrive_and_are_spoken_once(hass, speaker):
    pool = await pool_of(hass, Agent("a", (LONG, more := asyncio.Event(), "The end.")))
    voice = Voice(hass, agent=pool, mouth=speaker)
    run = asyncio.create_task(voice.run())
    await settle()
    assert voice.streamed == LONG
    more.set()
    await run
    assert "".join(speaker.read) == LONG + "The end."


@pytest.mark.parametrize(
    ("spare", "final"),
    [
        (lambda: Agent("b", "Noon."), "Noon."),
        (lambda: OpaqueAgent("b", "Noon."), "Noon."),
        (lambda: Agent("b", BROKEN), "Sorry, none of my assistants can answer right now."),
    ],
)
async def test_after_half_an_answer_the_final_words_are_streamed_too(hass, speaker, spare, final):
    pool = await pool_of(hass, Agent("a", (LONG, BROKEN)), spare())
    await Voice(hass, agent=pool, mouth=speaker).run()
    assert "".join(speaker.read) == LONG + final


async def test_history_carries_across_members_and_a_failure_leaves_nothing_in_it(hass):
    first = Agent("a", "Hello.", ("Half", BROKEN), "Bye.")
    pool = await pool_of(hass, first, OpaqueAgent("b", "Anna."))
    turn = await converse(pool, "I am Anna")
    await converse(pool, "Who am I", turn)
    await converse(pool, "Thanks", turn)
    assert [words for _, words in turns(first)] == [
        "I am Anna",
        "Hello.",
        "Who am I",
        "Anna.",
        "Thanks",
    ]


async def test_each_member_gets_its_own_prompt_and_language_and_the_callers_details(hass):
    english, broken = Agent("a", supported_languages=["en"]), Agent("b", BROKEN)
    german = Agent("c", supported_languages=["fr", "de_DE"])
    pool = await pool_of(hass, english, broken, german)
    details = {"context": Context(), "device_id": "hall", "extra_system_prompt": "It rang."}

    assert speech(await converse(pool, language="de", **details)) == "c"
    assert (english.asked, broken.asked[0].language, german.asked[0].language) == (
        [],
        "de",
        "de_DE",
    )
    assert {name: getattr(german.asked[0], name) for name in details} == details
    assert german.history[0].content.startswith("You are c.")
    assert german.history[0].content.count("It rang.") == 1


async def test_the_pool_offers_its_members_languages(hass):
    some = await pool_of(
        hass, Agent("a", supported_languages=["en"]), Agent("b", supported_languages=["de"])
    )
    every = await pool_of(hass, "conversation.a", Agent("c"))
    languages = [
        conversation.async_get_agent(hass, p.entity_id).supported_languages for p in (some, every)
    ]
    assert languages == [["en", "de"], "*"]


async def test_declining_is_not_failing(hass):
    picky = OpaqueAgent("a", "No such lamp.", code="no_valid_targets")
    pool = await pool_of(hass, picky, conversation.HOME_ASSISTANT_AGENT, spare := OpaqueAgent("b"))
    assert speech(await converse(pool, "Ponder jam")) == "b"

    spare.code = "no_intent_match"
    assert speech(await converse(pool, "Ponder jam")) == "No such lamp."
    picky.code = "failed_to_handle"
    assert (await converse(pool)).response.error_code == "failed_to_handle"
    assert (len(spare.asked), pool.failovers, pool.exhaustions) == (2, [], [])


async def test_an_error_reply_is_judged_by_its_words(hass):
    pool = await pool_of(hass, OpaqueAgent("a", "Rate limit reached", code="unknown"), Agent("b"))
    assert (await ask(pool), pool.statuses()) == ("b", ["cooling", "healthy"])


async def test_the_reply_to_a_question_goes_to_the_member_that_asked(hass):
    pool = await pool_of(hass, Agent("a", "Which?", "a"), Agent("b"), strategy="round_robin")
    question = await converse(pool)
    assert [speech(await converse(pool, "That", question)) for _ in range(2)] == ["a", "b"]


@pytest.mark.parametrize(
    ("moves", "outcome"),
    [
        (("x", 50) * 3, ("xxx", 150)),
        (("x", 70), ("b", 60)),
        (({"thinking_content": "Hm"}, 50, {"thinking_content": "Hm"}, 50, "x"), ("x", 100)),
        (("x", 50) * 9, ("b", 300)),
        ((Use("look", seconds=200), 50, "x"), ("x", 250)),
    ],
)
async def test_the_deadline_measures_the_members_own_silence(clock, hass, home, moves, outcome):
    pool = await pool_of(hass, Agent("a", moves, api="home"), Agent("b"))
    assert await clock.time(ask(pool)) == outcome


async def test_preparing_reaches_every_member_although_one_cannot(hass):
    prepared = []

    async def prepare(language):
        prepared.append(language)
        raise BROKEN

    pool = await pool_of(hass, *(Agent(name, async_prepare=prepare) for name in "ab"))
    await conversation.async_prepare_agent(hass, pool.entity_id, "de")
    assert prepared == ["de", "de"]
