import asyncio
from contextlib import suppress
import json

from home_assistant_intents import get_intents
import pytest

from homeassistant.components import conversation
from homeassistant.core import Context
from homeassistant.helpers import chat_session, intent
from tests.common import BROKEN, INTEGRATION, ask, pool_of
from tools.callers import converse, settle, speech
from tools.stubs import Agent, OpaqueAgent, Use

from .common import BUILT_IN, FEED, SORRY, kinds, model


def turns(member):
    return [(content.role, content.content) for content in member.history[1:]]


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
    pool = await pool_of(hass, picky, BUILT_IN, spare := OpaqueAgent("b"))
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


async def test_a_question_that_gets_no_reply_is_forgotten_with_its_conversation(clock, hass):
    await converse(pool := await pool_of(hass, Agent("a", "Which?")))
    waiting = conversation.async_get_agent(hass, pool.entity_id)._awaiting_reply
    assert len(waiting) == 1
    await clock.advance(3 * chat_session.CONVERSATION_TIMEOUT.total_seconds())
    assert waiting == {}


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
    pool = await pool_of(hass, model("a", moves), Agent("b"), early_start=False)
    assert await clock.time(ask(pool)) == outcome


async def test_preparing_reaches_every_member_although_one_cannot(hass):
    prepared = []

    async def prepare(language):
        prepared.append(language)
        raise BROKEN

    pool = await pool_of(hass, *(Agent(name, async_prepare=prepare) for name in "ab"))
    await conversation.async_prepare_agent(hass, pool.entity_id, "de")
    assert prepared == ["de", "de"]


class Apologetic(Agent):
    """It turns whatever goes wrong into the error `failed_to_handle`."""

    async def _async_handle_message(self, user_input, chat_log):
        with suppress(ConnectionError):
            await super()._async_handle_message(user_input, chat_log)
        response = intent.IntentResponse(user_input.language)
        response.async_set_error(intent.IntentResponseErrorCode.FAILED_TO_HANDLE, "It went wrong.")
        return conversation.ConversationResult(response, user_input.conversation_id)


async def test_failed_to_handle_is_a_failure_only_if_the_stream_broke(hass):
    pool = await pool_of(hass, Apologetic("a", ConnectionResetError(), "No."), Agent("b"))
    assert [speech(await converse(pool)) for _ in range(2)] == ["b", "It went wrong."]
    assert kinds(pool) == ["transient"]


@pytest.mark.parametrize("order", [list, reversed])
async def test_an_outage_is_not_hidden_behind_a_decline(hass, order):
    picky = OpaqueAgent("picky", "No such lamp.", code="no_valid_targets")
    turn = await converse(await pool_of(hass, *order([picky, Agent("down", BROKEN)])))
    assert (speech(turn), turn.response.error_code) == (SORRY, "unknown")


@pytest.mark.parametrize(
    ("language", "translation"),
    [
        ("de", "de"),
        ("fr-CA", "fr"),
        ("pl", "pl"),
        ("zh-TW", "zh-Hant"),
        ("*", "nl"),
        ("en-GB", "en"),
    ],
)
async def test_the_pools_own_sentences_are_in_the_conversations_language(
    hass, home, language, translation
):
    await hass.config.async_update(language="nl")
    pool = await pool_of(hass, model("a", BROKEN, (FEED, BROKEN)))
    texts = json.loads((INTEGRATION / f"translations/{translation}.json").read_text())["common"]
    said = [speech(await converse(pool, language=language)) for _ in range(2)]
    assert said == [texts["sorry"], texts["acted"]]


async def test_without_a_translation_the_apology_is_assists_own_and_else_english(hass):
    pool = await pool_of(hass, Agent("a", BROKEN))
    icelandic = get_intents("is")["responses"]["errors"]["handle_error"]
    said = [speech(await converse(pool, language=language)) for language in ("is", "tlh")]
    assert said == [icelandic, SORRY]


needs_busy_error = pytest.mark.skipif(
    not hasattr(conversation, "ConversationBusyError"), reason="Since 2026.11"
)


@needs_busy_error
async def test_a_busy_conversation_is_the_callers_error_and_blames_nobody(hass):
    first = Agent("a", conversation.ConversationBusyError("chat"))
    pool = await pool_of(hass, first, second := Agent("b"))
    assert "busy" in speech(await converse(pool))
    await settle()
    assert (second.asked, pool.failures(first), pool.exhaustions) == ([], {}, [])


@needs_busy_error
async def test_a_second_message_does_not_disturb_the_turn_that_is_running(hass):
    pool = await pool_of(hass, member := Agent("a", "Hello.", (more := asyncio.Event(), "Done.")))
    greeting = await converse(pool)
    running = asyncio.create_task(converse(pool, "First", greeting))
    await settle()
    assert "busy" in speech(await converse(pool, "Second", greeting))
    more.set()
    assert (speech(await running), len(member.asked)) == ("Done.", 2)
