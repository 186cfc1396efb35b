"""Send a member one tiny request, to see whether it works."""

import asyncio
from collections.abc import AsyncGenerator, Iterable
from contextlib import ExitStack
from enum import StrEnum
from typing import Any

from homeassistant.components import ai_task, conversation, stt, tts
from homeassistant.core import Context
from homeassistant.helpers.chat_session import ChatSession

from ..compat.members import small_evaluation
from ..compat.releases import EVALUATE, new_chat_session
from ..pool import readings
from ..pool.pool import Pool
from ..routing.member import Member
from ..routing.outcomes import Outcome, Unanswered
from .base import PoolCall
from .languages import own_tag
from .speech import Speech
from .tasks import DataTask, Evaluation
from .transcription import Transcription
from .turn import Turn

_NAME, _REQUEST, _SPOKEN = "Test", "Say OK.", "OK."
_SILENT_SECOND = bytes(32000)


class Result(StrEnum):
    """How a member's test ended."""

    OK = "ok"
    FAILED = "failed"
    SKIPPED = "skipped"


async def async_test_members(
    pool: Pool, members: Iterable[Member], context: Context
) -> dict[str, dict[str, Any]]:
    """Test members at the same time, and return the results by entity id."""
    members = list(members)
    try:
        results = await asyncio.gather(*(_test(pool, member, context) for member in members))
    except Unanswered as unanswered:
        raise pool.error(unanswered) from None
    return {member.entity_id: result for member, result in zip(members, results, strict=True)}


async def _test(pool: Pool, member: Member, context: Context) -> dict[str, Any]:
    result = {"outcome": Result.SKIPPED.value, "kind": None, "error": None, "seconds": None}
    if member.absence or member.is_capped():
        return result
    with new_chat_session(pool.hass, context) as session, ExitStack() as stack:
        if (call := _call_for(pool, member, context, session)) is None:
            return result
        call.is_test = True
        if isinstance(call, Speech | Transcription):
            stack.enter_context(call.input.flowing(pool.start_task, call.abort))
        has_room = not call.is_speech or member.meter.has_room_for_speech(len(_SPOKEN), pool.now())
        if call.may_be_opaque(member) or not (has_room and call.fits(member)):
            return result
        attempt = await pool.router.test(call, member)
    verdict = attempt.verdict
    return {
        "outcome": (Result.OK if attempt.outcome is Outcome.ANSWERED else Result.FAILED).value,
        "kind": verdict and verdict.kind.value,
        "error": verdict and verdict.message,
        "seconds": readings.seconds(attempt.trace.seconds),
    }


def _call_for(
    pool: Pool, member: Member, context: Context, session: ChatSession
) -> PoolCall[Any, Any] | None:
    entity, log = pool.entity_of(member), conversation.ChatLog(pool.hass, session.conversation_id)
    if isinstance(entity, ai_task.AITaskEntity):
        features = entity.supported_features
        if features & EVALUATE and not features & ai_task.AITaskEntityFeature.GENERATE_DATA:
            return Evaluation(pool, context, small_evaluation(_NAME, "Is this a test?"))
        return DataTask(pool, context, session, log, ai_task.GenDataTask(_NAME, _REQUEST))
    if isinstance(entity, conversation.ConversationEntity):
        user_input = conversation.ConversationInput(
            text=_REQUEST,
            context=context,
            conversation_id=session.conversation_id,
            device_id=None,
            satellite_id=None,
            language=_language(pool, entity.supported_languages),
            agent_id=entity.entity_id,
        )
        return Turn(pool, log, user_input)
    if isinstance(entity, stt.SpeechToTextEntity):
        metadata = stt.SpeechMetadata(
            _language(pool, entity.supported_languages),
            stt.AudioFormats.WAV,
            stt.AudioCodecs.PCM,
            stt.AudioBitRates.BITRATE_16,
            stt.AudioSampleRates.SAMPLERATE_16000,
            stt.AudioChannels.CHANNEL_MONO,
        )
        return Transcription(pool, metadata, _once(_SILENT_SECOND))
    if isinstance(entity, tts.TextToSpeechEntity):
        language = _language(pool, entity.supported_languages, entity.default_language)
        return Speech(pool, tts.TTSAudioRequest(language, {}, _once(_SPOKEN)))
    return None


def _language(pool: Pool, supported: Any, fallback: str | None = None) -> str:
    home = pool.hass.config
    tag = own_tag(home.language, supported, home.country) or fallback
    return tag or next(iter(supported), home.language)


async def _once[T](piece: T) -> AsyncGenerator[T]:
    yield piece
