"""Find a member's entity, and call it as Home Assistant does."""

from collections.abc import AsyncGenerator, AsyncIterable, Callable
from typing import TYPE_CHECKING

from homeassistant.components import ai_task, conversation, stt, tts
from homeassistant.components.ai_task.const import DATA_COMPONENT as AI_TASKS
from homeassistant.components.conversation.chat_log import current_chat_log
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers.chat_session import ChatSession
from homeassistant.helpers.entity import Entity

from .changes import INTERNALS

if TYPE_CHECKING:
    from homeassistant.components.ai_task.evaluation import EvaluationTask, EvaluationTaskResult

_GETTERS: dict[str, Callable[[HomeAssistant, str], object]] = {
    ai_task.DOMAIN: lambda hass, entity_id: hass.data[AI_TASKS].get_entity(entity_id),
    conversation.DOMAIN: conversation.async_get_agent,
    stt.DOMAIN: stt.async_get_speech_to_text_entity,
    tts.DOMAIN: tts.get_engine_instance,
}


def get_entity(hass: HomeAssistant, domain: str, entity_id: str) -> Entity | None:
    """Return the entity object, or None while it is not loaded."""
    entity = _GETTERS[domain](hass, entity_id) if domain in hass.config.components else None
    return entity if isinstance(entity, Entity) else None


def forget_name(entity: Entity) -> None:
    """Have an entity work out its name again. A new placeholder alone does not do that."""
    vars(entity).pop("name", None)


async def converse(
    agent: conversation.ConversationEntity,
    user_input: conversation.ConversationInput,
    log: conversation.ChatLog,
) -> conversation.ConversationResult:
    """Take one turn in the given chat log. The task that calls this keeps that log."""
    with INTERNALS:
        current_chat_log.set(log)
        agent.async_set_context(user_input.context)
        return await agent.internal_async_process(user_input)


async def generate_data(
    entity: ai_task.AITaskEntity,
    session: ChatSession,
    task: ai_task.GenDataTask,
    context: Context | None,
    log: conversation.ChatLog,
) -> ai_task.GenDataTaskResult:
    """Run a task in the given chat log."""
    with INTERNALS:
        current_chat_log.set(log)
        return await entity.internal_async_generate_data(session, task, context)


async def generate_image(
    entity: ai_task.AITaskEntity,
    session: ChatSession,
    task: ai_task.GenImageTask,
    context: Context | None,
    log: conversation.ChatLog,
) -> ai_task.GenImageTaskResult:
    """Make an image in the given chat log."""
    with INTERNALS:
        current_chat_log.set(log)
        return await entity.internal_async_generate_image(session, task, context)


async def evaluate(
    entity: ai_task.AITaskEntity, task: EvaluationTask, context: Context | None
) -> EvaluationTaskResult:
    """Answer the questions of a task."""
    with INTERNALS:
        return await entity.internal_async_evaluate(task, context)


def small_evaluation(name: str, question: str) -> EvaluationTask:
    """Return a task with one question. Only call this for a member that can evaluate."""
    from homeassistant.components.ai_task.evaluation import EvaluationTask  # Since 2026.11.

    return EvaluationTask(name, {"answer": {"type": "noul", "instructions": question}}, name)


async def transcribe(
    entity: stt.SpeechToTextEntity, metadata: stt.SpeechMetadata, audio: AsyncIterable[bytes]
) -> stt.SpeechResult:
    """Turn audio into text."""
    with INTERNALS:
        return await entity.internal_async_process_audio_stream(metadata, audio)


async def speak(
    entity: tts.TextToSpeechEntity, request: tts.TTSAudioRequest
) -> tts.TTSAudioResponse:
    """Turn text into a stream of audio, also with an entity that takes only whole texts."""
    if entity.async_supports_streaming_input():
        with INTERNALS:
            return await entity.internal_async_stream_tts_audio(request)

    message = "".join([piece async for piece in request.message_gen])
    with INTERNALS:
        spoken = await entity.async_internal_get_tts_audio(
            message, request.language, request.options
        )
    extension, data = spoken

    async def whole() -> AsyncGenerator[bytes]:
        if extension and data:
            yield data

    return tts.TTSAudioResponse(extension or "", whole())
