from pytest_homeassistant_custom_component.common import MockEntityPlatform

from homeassistant.components import ai_task, conversation
from homeassistant.helpers import llm
from tools.stubs import Agent, Speaker, Tasker, Use

BUILT_IN = conversation.HOME_ASSISTANT_AGENT
FEED, LOOK, SWITCH_OFF = Use("feed"), Use("look"), Use("switch_off")
LONG = "This opening is long enough for a pipeline to start speaking it. "
SORRY = "Sorry, none of my assistants can answer right now."


def model(name, *steps):
    """Return a language model with the tools of the `home` fixture."""
    return Agent(name, *steps, api="home")


def able(name, features, *steps):
    return Tasker(name, *steps, _attr_supported_features=ai_task.AITaskEntityFeature(features))


def speaker(name, *steps, voices=(), **defaults):
    defaults |= {"voice": voices[0]} if voices else {}
    options = {"_attr_default_options": defaults, "_attr_supported_options": list(defaults)}
    return Speaker(name, *steps, voices=voices, **options)


def results(member):
    """Return the tool results that went with a member's last request."""
    return [content.result for content in member.history if content.role == "tool_result"]


def kinds(pool):
    return [event["kind"] for event in pool.failovers]


def run(pool, action, context=None, **data):
    data = {"entity_id": pool.entity_id, "task_name": "Art"} | data
    return pool.hass.services.async_call(
        "ai_task", action, data, True, context, return_response=True
    )


def task_with_tools(pool, api, **options):
    task = {"task_name": "Cat", "instructions": "Feed", "llm_api": api} | options
    return ai_task.async_generate_data(pool.hass, entity_id=pool.entity_id, **task)


async def join_as(hass, integration, stub):
    """Add a stub as an entity of an integration whose habits the pool knows."""
    platform = MockEntityPlatform(hass, domain=stub.domain, platform_name=integration)
    await platform.async_add_entities([stub])
    return stub


class OwnPromptAgent(Agent):
    """It writes its own prompt, and hands its tools to the chat log."""

    _attr_supported_features = conversation.ConversationEntityFeature.CONTROL

    async def _async_handle_message(self, user_input, chat_log):
        context = user_input.as_llm_context("stub")
        chat_log.llm_api = await llm.async_get_api(self.hass, "home", context)
        chat_log.content[0] = conversation.SystemContent("Be brief.")
        await self._chat(user_input, chat_log)
        return conversation.async_get_result_from_chat_log(user_input, chat_log)


class WholeSpeaker(Speaker):
    """It does not stream. Its one move is all of its audio."""

    def async_supports_streaming_input(self):
        return False

    async def async_get_tts_audio(self, message, language, options):
        (audio,) = [move async for move in self._play(message)]
        return "wav", audio
