"""Call an entity as automations, pipelines and media players do."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable
from dataclasses import replace
from typing import Any

from homeassistant.components import assist_pipeline, conversation, stt, tts
from homeassistant.components.assist_pipeline import PipelineEvent, PipelineStage
from homeassistant.core import Context, HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import chat_session

from .stubs import WAV_HEADER

RECORDING = bytes(range(256)) * 25
"""A fifth of a second."""


async def stream_of[T](pieces: Iterable[T]) -> AsyncGenerator[T]:
    for piece in pieces:
        yield piece


def microphone(audio: bytes, size: int = 640) -> AsyncGenerator[bytes]:
    return stream_of(audio[start : start + size] for start in range(0, len(audio), size))


def wav_metadata(language: str = "en-US") -> stt.SpeechMetadata:
    return stt.SpeechMetadata(
        language,
        stt.AudioFormats.WAV,
        stt.AudioCodecs.PCM,
        stt.AudioBitRates.BITRATE_16,
        stt.AudioSampleRates.SAMPLERATE_16000,
        stt.AudioChannels.CHANNEL_MONO,
    )


async def generate(
    target: Any, text: str = "Describe the porch", context: Context | None = None, **data: Any
) -> Any:
    """Run `ai_task.generate_data`. A target is anything with `hass` and `entity_id`."""
    data = {"entity_id": target.entity_id, "task_name": "Porch", "instructions": text} | data
    response = await target.hass.services.async_call(
        "ai_task", "generate_data", data, True, context, return_response=True
    )
    return response["data"]


async def converse(
    target: Any, text: str = "Feed the cat", after: Any = None, **options: Any
) -> conversation.ConversationResult:
    """Take one turn. `after` is the turn before it."""
    options = {"context": Context(), "agent_id": target.entity_id} | options
    chat = after and after.conversation_id
    return await conversation.async_converse(target.hass, text, chat, **options)


def speech(result: conversation.ConversationResult) -> str:
    return result.response.speech["plain"]["speech"]


async def transcribe(
    target: Any, audio: bytes | AsyncIterable[bytes] = RECORDING, language: str = "en-US"
) -> stt.SpeechResult:
    entity = stt.async_get_speech_to_text_entity(target.hass, target.entity_id)
    stream = microphone(audio) if isinstance(audio, bytes) else audio
    return await entity.internal_async_process_audio_stream(wav_metadata(language), stream)


def audio_stream(
    target: Any, text: str | AsyncGenerator[str], language: str | None = None, **options: Any
) -> AsyncIterable[bytes]:
    """Ask for WAV, streaming the text so that Home Assistant's cache stays out of it."""
    options = {"preferred_format": "wav"} | options
    stream = tts.async_create_stream(target.hass, target.entity_id, language, options)
    stream.async_set_message_stream(stream_of([text]) if isinstance(text, str) else text)
    return stream.async_stream_result()


async def speak(target: Any, text: Any = "Good morning", *args: Any, **options: Any) -> bytes:
    return b"".join([chunk async for chunk in audio_stream(target, text, *args, **options)])


async def answer_of(target: Any) -> str | None:
    """Make one call of the target's type. Return the answer as text, or None if there was none."""
    try:
        match target.entity_id.partition(".")[0]:
            case "ai_task":
                return await generate(target)
            case "conversation":
                result = await converse(target)
                return None if result.response.error_code else speech(result)
            case "stt":
                return (await transcribe(target)).text
            case _:  # A stub's audio is its words.
                return (await speak(target)).removeprefix(WAV_HEADER).decode("latin-1")
    except HomeAssistantError:
        return None


async def settle() -> None:
    """Run the loop until nothing is ready, without waiting for tasks that sleep."""
    loop = asyncio.get_running_loop()
    await asyncio.sleep(0)
    while loop._ready:  # noqa: ASYNC110
        await asyncio.sleep(0)


def _words_in(event: PipelineEvent) -> str:
    return (event.data or {}).get("chat_log_delta", {}).get("content") or ""


class Voice:
    """An Assist pipeline from its first given stage to its last."""

    def __init__(
        self, hass: HomeAssistant, *, ears: Any = None, agent: Any = None, mouth: Any = None
    ) -> None:
        self.hass = hass
        self.events: list[PipelineEvent] = []
        stages = {PipelineStage.STT: ears, PipelineStage.INTENT: agent, PipelineStage.TTS: mouth}
        self._stages = [stage for stage, engine in stages.items() if engine]
        self._pipeline = replace(
            assist_pipeline.async_get_pipeline(hass, conversation.HOME_ASSISTANT_AGENT),
            conversation_engine=agent.entity_id if agent else conversation.HOME_ASSISTANT_AGENT,
            stt_engine=ears and ears.entity_id,
            stt_language="en-US",
            tts_engine=mouth and mouth.entity_id,
            tts_language="en-US",
        )

    def event(self, kind: str) -> Any:
        return next(event.data for event in self.events if event.type == kind)

    @property
    def streamed(self) -> str:
        """The words that have reached the pipeline so far."""
        return "".join(map(_words_in, self.events))

    async def run(
        self, said: str | bytes = "Feed the cat", on_words: Callable[[], None] = lambda: None
    ) -> bytes:
        """Run it once, and return the audio of its answer if it has a mouth."""

        def note(event: PipelineEvent) -> None:
            self.events.append(event)
            if _words_in(event):
                on_words()

        self.events.clear()
        context = Context()
        run = assist_pipeline.PipelineRun(
            self.hass,
            context,
            self._pipeline,
            self._stages[0],
            self._stages[-1],
            note,
            tts_audio_output={"preferred_format": "wav"},
            audio_settings=assist_pipeline.AudioSettings(is_vad_enabled=False),
        )
        if isinstance(said, bytes):
            given = {"stt_metadata": wav_metadata(), "stt_stream": microphone(said)}
        else:
            given = {"intent_input": said, "tts_input": said}
        # Before 2026.11 a session has no owner.
        owner = {"context": context} if hasattr(chat_session.ChatSession, "user_id") else {}
        with chat_session.async_get_chat_session(self.hass, **owner) as session:
            await assist_pipeline.PipelineInput(run=run, session=session, **given).execute(True)
        if errors := [event.data for event in self.events if event.type == "error"]:
            raise RuntimeError(errors)
        if PipelineStage.TTS not in self._stages:
            return b""
        stream = tts.async_get_stream(self.hass, self.event("tts-end")["tts_output"]["token"])
        return b"".join([chunk async for chunk in stream.async_stream_result()])
