"""Many calls at once through flaky members: none is lost, and the pool's memory stays flat."""

import asyncio
from functools import partial
import gc
import random
import tracemalloc

from homeassistant.components.tts.const import DATA_TTS_MANAGER
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..callers import answer_of
from ..house import open_house
from ..pools import make_pool
from ..report import table
from ..stubs import READ, SILENT, STUBS

CALLS, AT_ONCE, MEMBERS, LAPS = 10_000, 100, 12, 5
_ALLOWED_GROWTH = 100_000


async def _held_by_pools(hass: HomeAssistant) -> int:
    """Return the live bytes that the integration's own lines allocated."""
    # Home Assistant keeps each call's chat log and audio for five minutes.
    speech_manager = hass.data[DATA_TTS_MANAGER]
    for cache in (speech_manager.mem_cache, speech_manager.token_to_stream):
        cache.clear()
    for name in ("conversation_chat_logs", "chat_session"):
        hass.data.get(name, {}).clear()
    for _ in range(2):  # A half-read stream is freed only after the loop has closed it.
        gc.collect()
        await asyncio.sleep(0.1)
    ours = [tracemalloc.Filter(True, "*/custom_components/ai_pool/*")]
    return sum(trace.size for trace in tracemalloc.take_snapshot().filter_traces(ours).traces)


async def _run(domain: str) -> tuple[list[object], bool]:
    dice = random.Random(domain)
    failures = [HomeAssistantError(f"Error code: {status}") for status in (500, 500, 503, 404)]

    def flaky(good: object) -> tuple[object, ...]:
        wait, luck = dice.expovariate(100), dice.random()
        if luck < 0.002:
            return (SILENT,)
        if luck < 0.2:
            return wait, *[READ] * (domain in ("stt", "tts")), dice.choice(failures)
        return wait, *(good if isinstance(good, tuple) else (good,))

    async def caller(calls: int) -> int:
        return sum([(await answer_of(pool) or "").startswith("m") for _ in range(calls)])

    async with open_house() as hass:
        members = [await STUBS[domain](f"m{n}").join(hass) for n in range(MEMBERS)]
        for member in members:
            member.next_step = partial(flaky, member.next_step())
        pool = await make_pool(hass, *members, strategy="round_robin", cooldown=1, timeout=5)
        tracemalloc.start()
        answered, sent, held = 0, 0, []
        for _ in range(LAPS):
            answered += sum(
                await asyncio.gather(*(caller(CALLS // LAPS // AT_ONCE) for _ in range(AT_ONCE)))
            )
            await asyncio.sleep(5.5)  # Overtaken attempts reach their deadline.
            pool.failovers.clear()
            for member in members:
                sent += len(member.asked)
                member.asked.clear()
            held.append(await _held_by_pools(hass))
        tracemalloc.stop()
        counted = sum(pool.about(member)["requests_today"] for member in members)
        running = sum(member.running for member in members)
    row = [domain, answered, sent, counted, running, ", ".join(str(size // 1000) for size in held)]
    flat = held[-1] - held[0] < _ALLOWED_GROWTH
    return row, answered == CALLS and sent == counted and not running and flat


async def load() -> bool:
    results = [await _run(domain) for domain in STUBS]
    heading = ["Pool", "Answered", "Sent", "Counted", "Left running", "kB held, each 2,000 calls"]
    table(heading, (row for row, _ in results))
    return all(met for _, met in results)
