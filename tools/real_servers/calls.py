"""One call of each type, which can be disturbed before or during its stream."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from difflib import SequenceMatcher
import re

from homeassistant.exceptions import HomeAssistantError

from ..callers import Voice, audio_stream, microphone, speak, transcribe
from ..pools import Pool

QUESTION = "What is the capital of France?"
STORY = ["The cat sat by the door and waited for the rain to stop. "] * 4
_PCM_16K = {"preferred_sample_rate": 16000, "preferred_sample_channels": 1}
_SHORTEST_STORY = 10 * 2 * 22050
"""Piper takes about twelve seconds to read it."""

type Disturb = Callable[[str], None]
"""Is told "before" while the member has said nothing, and "during" once its stream is flowing."""


def plain(text: str | None) -> str:
    return re.sub(r"[^\w ]", "", text or "").strip().lower()


def is_the_question(text: str | None) -> bool:
    """Allow for the word or two that the smallest Whisper mishears."""
    return SequenceMatcher(None, plain(text), plain(QUESTION)).ratio() > 0.8


async def record(mouth: Pool) -> bytes:
    """Return the question as a microphone would give it."""
    wav = await speak(mouth, QUESTION, **_PCM_16K)
    return wav[wav.index(b"data") + 8 :]


async def tell(pool: Pool, disturb: Disturb, _recording: bytes) -> str:
    async def sentences() -> AsyncGenerator[str]:
        yield "Listen, "
        await asyncio.sleep(0.1)
        disturb("before")
        for sentence in STORY:
            yield sentence
            await asyncio.sleep(0.4)  # As a language model writes it.

    heard = 0
    try:
        async for chunk in audio_stream(pool, sentences()):
            heard += len(chunk)
            disturb("during")
    except HomeAssistantError:
        return "error"
    return "whole" if heard >= _SHORTEST_STORY else "cut short"


async def hear(pool: Pool, disturb: Disturb, recording: bytes) -> str:
    async def live() -> AsyncGenerator[bytes]:
        half = len(recording) // 4 * 2
        for part, then in ((recording[:half], "during"), (recording[half:], "before")):
            async for chunk in microphone(part):
                yield chunk
                await asyncio.sleep(0.002)
            asyncio.get_running_loop().call_later(0.1 * (then == "before"), disturb, then)

    text = (await transcribe(pool, live())).text
    return "whole" if is_the_question(text) else "cut short" if text else "error"


async def answer(pool: Pool, disturb: Disturb, _recording: bytes) -> str:
    voice = Voice(pool.hass, agent=pool)
    asyncio.get_running_loop().call_later(0.02, disturb, "before")
    await voice.run(QUESTION, on_words=lambda: disturb("during"))
    response = voice.event("intent-end")["intent_output"]["response"]
    if response["response_type"] == "error":
        return "error"
    return "whole" if "paris" in plain(response["speech"]["plain"]["speech"]) else "cut short"


CALLS = {"tts": tell, "stt": hear, "conversation": answer}
