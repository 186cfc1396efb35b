"""Members that live in this process and follow a script.

Each call takes the script's next step: one move, or a tuple of them. A string or bytes are
output, a number is slept, an exception is raised, an event is waited for, and a function is
called, and awaited if it is a coroutine function. `SILENT` never ends.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import aclosing
import json
import struct
from typing import Any, Self

from homeassistant.components import ai_task, conversation, stt, tts
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import intent, llm
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_component import DATA_INSTANCES

from .standins.script import Steps

SILENT = 10**9
WAV_HEADER = struct.pack(
    "<4sI4s4sIHHIIHH4sI", b"RIFF", 0, b"WAVE", b"fmt ", 16, 1, 1, 16000, 32000, 2, 16, b"data", 0
)
READ, READ_ALL = object(), object()
"""Moves of a speech member: read one piece of its input, or the rest of it."""


class Use:
    """A move: call a tool of the member's LLM API, which ends the round."""

    def __init__(self, tool: str, **arguments: Any) -> None:
        self.tool, self.arguments = tool, arguments


class Stub(Steps[Any], Entity):
    """Keeps what it was asked, and by default answers with its name."""

    domain: str
    _attr_should_poll = False

    def __init__(self, name: str, *steps: Any, **attributes: Any) -> None:
        super().__init__(name)
        if steps:
            self.script(*steps)
        self._attr_name = self._attr_unique_id = name
        self.entity_id = f"{self.domain}.{name}"
        self.asked: list[Any] = []
        self.running = 0
        for attribute, value in attributes.items():
            setattr(self, attribute, value)

    async def join(self, hass: HomeAssistant) -> Self:
        await hass.data[DATA_INSTANCES][self.domain].async_add_entities([self])
        await hass.async_block_till_done()
        return self

    async def _play(self, request: Any, source: Any = None) -> AsyncGenerator[Any]:
        self.asked.append(request)
        step = self.next_step()
        self.running += 1
        try:
            for move in step if isinstance(step, tuple) else (step,):
                if isinstance(move, BaseException):
                    raise move.with_traceback(None)
                if isinstance(move, int | float):
                    await asyncio.sleep(move)
                elif isinstance(move, asyncio.Event):
                    await move.wait()
                elif move is READ:
                    self.read = [await anext(source)]
                elif move is READ_ALL:
                    self.read = [piece async for piece in source]
                elif callable(move):
                    if asyncio.iscoroutine(work := move()):
                        await work
                else:
                    yield move
        finally:
            self.running -= 1

    async def _chat(self, request: Any, chat_log: conversation.ChatLog) -> None:
        async def one_round() -> AsyncGenerator[Any]:
            self.history = list(chat_log.content)
            yield {"role": "assistant"}
            async for move in moves:
                if isinstance(move, Use):
                    yield {"tool_calls": [llm.ToolInput(move.tool, move.arguments)]}
                    return
                yield move if isinstance(move, dict) else {"content": move}

        async with aclosing(self._play(request)) as moves:
            while True:
                async for _ in chat_log.async_add_delta_content_stream(self.entity_id, one_round()):
                    pass
                if not chat_log.unresponded_tool_results:
                    return


class Tasker(Stub, ai_task.AITaskEntity):
    """An AI task entity. With a structure, its output is read as JSON."""

    domain = "ai_task"
    _attr_supported_features = ai_task.AITaskEntityFeature.GENERATE_DATA

    async def _async_generate_data(self, task: Any, chat_log: conversation.ChatLog) -> Any:
        await self._chat(task, chat_log)
        if chat_log.content[-1].role != "assistant":
            raise HomeAssistantError("The model wrote nothing")
        text = chat_log.content[-1].content
        data = json.loads(text) if task.structure else text
        return ai_task.GenDataTaskResult(chat_log.conversation_id, data)

    async def _async_generate_image(self, task: Any, chat_log: conversation.ChatLog) -> Any:
        image = "".join([move async for move in self._play(task)]).encode()
        return ai_task.GenImageTaskResult(image, chat_log.conversation_id, "image/png")

    async def _async_evaluate(self, task: Any) -> Any:
        from homeassistant.components.ai_task import evaluation  # Since 2026.11.

        async for _ in self._play(task):
            pass
        answers = {key: evaluation.NoulAnswer(0.75) for key in task.questions}
        return evaluation.EvaluationTaskResult(answers)


class Agent(Stub, conversation.ConversationEntity):
    """A language model: it streams through the chat log, and has the tools of `api`."""

    domain = "conversation"
    supported_languages = "*"
    _attr_supports_streaming = True
    api: str | None = None

    async def _async_handle_message(self, user_input: Any, chat_log: conversation.ChatLog) -> Any:
        await chat_log.async_provide_llm_data(
            user_input.as_llm_context("stub"),
            self.api,
            f"You are {self.name}.",
            user_input.extra_system_prompt,
        )
        await self._chat(user_input, chat_log)
        return conversation.async_get_result_from_chat_log(user_input, chat_log)


class OpaqueAgent(Stub, conversation.ConversationEntity):
    """An agent that ignores the chat log. With a `code`, its words are an error."""

    domain = "conversation"
    supported_languages = "*"
    code: str | None = None

    async def async_process(self, user_input: Any) -> conversation.ConversationResult:
        words = "".join([move async for move in self._play(user_input)])
        response = intent.IntentResponse(user_input.language)
        response.async_set_speech(words)
        if self.code:
            response.async_set_error(intent.IntentResponseErrorCode(self.code), words)
        return conversation.ConversationResult(response, user_input.conversation_id)


class Listener(Stub, stt.SpeechToTextEntity):
    """A speech-to-text entity. The move `None` is a bare ERROR."""

    domain = "stt"
    supported_languages = ("en-US",)
    supported_formats = (stt.AudioFormats.WAV,)
    supported_codecs = (stt.AudioCodecs.PCM,)
    supported_bit_rates = (stt.AudioBitRates.BITRATE_16,)
    supported_sample_rates = (stt.AudioSampleRates.SAMPLERATE_16000,)
    supported_channels = (stt.AudioChannels.CHANNEL_MONO,)

    def __init__(self, name: str, *steps: Any, **attributes: Any) -> None:
        super().__init__(name, *(steps or [(READ_ALL, name)]), **attributes)

    async def async_process_audio_stream(self, metadata: Any, stream: AsyncIterable[bytes]) -> Any:
        (text,) = [move async for move in self._play(metadata, aiter(stream))]
        states = stt.SpeechResultState
        return stt.SpeechResult(text, states.ERROR if text is None else states.SUCCESS)


class Speaker(Stub, tts.TextToSpeechEntity):
    """A text-to-speech entity that streams WAV."""

    domain = "tts"
    _attr_default_language = "en-US"
    _attr_supported_languages = ("en-US",)
    voices: tuple[str, ...] = ()

    def __init__(self, name: str, *steps: Any, **attributes: Any) -> None:
        super().__init__(name, *(steps or [(READ_ALL, WAV_HEADER, name.encode())]), **attributes)

    def async_get_supported_voices(self, language: str) -> list[tts.Voice] | None:
        return [tts.Voice(voice, voice) for voice in self.voices] or None

    async def async_stream_tts_audio(self, request: tts.TTSAudioRequest) -> tts.TTSAudioResponse:
        return tts.TTSAudioResponse("wav", self._play(request, request.message_gen))


STUBS: dict[str, type[Stub]] = {cls.domain: cls for cls in (Tasker, Agent, Listener, Speaker)}
