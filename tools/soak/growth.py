"""Ten times the input takes no more than about ten times as long, also when a member fails."""

from collections.abc import Awaitable, Callable
from functools import partial
from itertools import pairwise
import random
import time
from typing import Any

from homeassistant.components import conversation
from homeassistant.components.conversation.chat_log import DATA_CHAT_LOGS
from homeassistant.exceptions import HomeAssistantError

from ..callers import converse, generate, speak, stream_of, transcribe
from ..house import open_house
from ..pools import Pool, make_pool
from ..report import table
from ..stubs import READ_ALL, STUBS

_SIZES = (1, 10, 100)
_ALLOWED = 15
"""Ten, and room for noise and for caches that the larger input no longer fits."""


def _words(count: int) -> str:
    dice = random.Random(count)
    return " ".join(f"w{dice.randrange(50_000)}" for _ in range(count))


async def _history(pool: Pool, size: int) -> Callable[[], Awaitable[Any]]:
    turn = await converse(pool)
    content = pool.hass.data[DATA_CHAT_LOGS][turn.conversation_id].content
    for number in range(10 * size):
        content += [
            conversation.UserContent(_words(20 + number % 7)),
            conversation.AssistantContent(pool.entity_id, "Done"),
        ]
    return lambda: converse(pool, after=turn)


async def _recording(pool: Pool, size: int) -> Callable[[], Awaitable[Any]]:
    return partial(transcribe, pool, bytes(160_000 * size))


async def _prompt(pool: Pool, size: int) -> Callable[[], Awaitable[Any]]:
    return partial(generate, pool, _words(300 * size))


async def _speech(pool: Pool, size: int) -> Callable[[], Awaitable[Any]]:
    text = _words(30 * size).split()
    return lambda: speak(pool, stream_of(text))


async def growth() -> bool:
    rows, met = [], True
    for name, domain, prepare in (
        ("Recording of 5 s", "stt", _recording),
        ("Prompt of 300 words", "ai_task", _prompt),
        ("History of 10 turns", "conversation", _history),
        ("Streamed text of 30 words", "tts", _speech),
    ):
        async with open_house() as hass:
            moves = (
                *[READ_ALL] * (domain in ("stt", "tts")),
                HomeAssistantError("Error code: 404"),
            )
            members = [await STUBS[domain](*how).join(hass) for how in (("a", moves), ("b",))]
            pool = await make_pool(
                hass, *members, **{"audio_buffer_mb": 64} if domain == "stt" else {}
            )
            best = []
            for size in _SIZES:
                call, times = await prepare(pool, size), []
                for _ in range(7):
                    began = time.perf_counter()
                    await call()
                    times.append(time.perf_counter() - began)
                best.append(min(times))
        met &= all(larger < smaller * _ALLOWED for smaller, larger in pairwise(best))
        rows.append([name, *(f"{seconds * 1000:.1f} ms" for seconds in best)])
    table(["One failover", "As given", "10 times", "100 times"], rows)
    return met
