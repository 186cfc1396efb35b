"""What passed through a chat is hidden in a member's error, and is no evidence."""

import pytest

from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.intent import IntentResponseErrorCode
from tests.common import pool_of
from tools.callers import converse, generate, settle
from tools.stubs import Agent, Tasker, Use

from .common import LOOK, kinds, model

SECRET = "grandma keeps an invalid api key under the mat"
ECHO = HomeAssistantError(f"Cannot parse {SECRET}")


async def assert_hidden(pool, member):
    await settle()
    assert (pool.about(member)["last_error"], kinds(pool)) == ("Cannot parse […]", ["unknown"])


@pytest.mark.parametrize(
    "output",
    [(SECRET[:11], SECRET[11:]), ({"thinking_content": SECRET},), (Use("look", at=SECRET),)],
    ids=["words", "thinking", "arguments"],
)
async def test_a_models_own_output(hass, home, output):
    pool = await pool_of(hass, member := model("a", (*output, ECHO)), Agent("b"))
    await converse(pool)
    await assert_hidden(pool, member)


async def test_the_output_of_a_task(hass):
    pool = await pool_of(hass, member := Tasker("a", (SECRET, ECHO)), Tasker("b"))
    await generate(pool)
    await assert_hidden(pool, member)


async def test_a_members_own_prompt(hass):
    pool = await pool_of(hass, member := Agent("a", ECHO, _attr_name=SECRET), Agent("b"))
    await converse(pool)
    await assert_hidden(pool, member)


async def test_an_earlier_turn(hass):
    pool = await pool_of(hass, member := Agent("a", SECRET, ECHO), Agent("b"))
    await converse(pool, "And then", await converse(pool))
    await assert_hidden(pool, member)


async def test_a_tools_result(hass, home):
    echo = HomeAssistantError("Cannot parse portion 42 grams")
    pool = await pool_of(hass, member := model("a", (LOOK, echo)), Agent("b"))
    await converse(pool)
    await assert_hidden(pool, member)


async def test_an_agents_own_error_sentence_is_evidence_even_if_it_was_streamed(hass):
    class Explains(Agent):
        async def _async_handle_message(self, user_input, chat_log):
            result = await super()._async_handle_message(user_input, chat_log)
            result.response.async_set_error(
                IntentResponseErrorCode.UNKNOWN, chat_log.content[-1].content
            )
            return result

    pool = await pool_of(hass, Explains("a", "Sorry, the rate limit was reached"), Agent("b"))
    await converse(pool)
    assert pool.failovers[0]["message"] == "Sorry, the rate limit was reached"
    assert kinds(pool) == ["capacity"]


async def test_an_error_is_withheld_where_the_prompt_is_too_large_to_search(hass):
    pool = await pool_of(hass, Tasker("a", ECHO), Tasker("b"))
    await generate(pool, "word " * 100_000 + SECRET)
    assert "grandma" not in pool.failovers[0]["message"]
    assert kinds(pool) == ["unknown"]
