"""Many calls at once through flaky members: none is lost, and the pool's memory stays flat."""

import asyncio
from functools import partial
import gc
import random
import time
import tracemalloc

from homeassistant.components.tts.const import DATA_TTS_MANAGER
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..bench.card import open_card
from ..bench.defaults import pool_on_defaults
from ..callers import answer_of
from ..house import open_house
from ..pools import Pool
from ..report import table
from ..stubs import READ, SILENT, STUBS, Stub

CALLS, AT_ONCE, MEMBERS, LAPS = 10_000, 100, 12, 5
"""An AI task pool lets 100 calls wait, so no more than that may run at once."""
_WARM_UP = 60
"""Seconds until the per-minute windows are full. The recent timings fill sooner."""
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


def _flaky(dice: random.Random, domain: str, good: object) -> tuple[object, ...]:
    wait, luck = dice.expovariate(100), dice.random()
    if luck < 0.002:
        return (SILENT,)
    if luck < 0.2:
        failure = HomeAssistantError(f"Error code: {dice.choice((500, 500, 503, 404))}")
        return wait, *[READ] * (domain in ("stt", "tts")), failure
    return wait, *(good if isinstance(good, tuple) else (good,))


class _Traffic:
    """The calls to one pool, in laps."""

    def __init__(self, pool: Pool, members: list[Stub]) -> None:
        self._pool, self._members = pool, members
        self._lost = self._sent = 0

    async def _caller(self) -> None:
        for _ in range(CALLS // LAPS // AT_ONCE):
            answer = await answer_of(self._pool)
            self._lost += not (answer or "").startswith("m")

    async def lap(self) -> int:
        """Make one lap's calls, and return the bytes held after it."""
        await asyncio.gather(*(self._caller() for _ in range(AT_ONCE)))
        await asyncio.sleep(5.5)  # Overtaken attempts reach their deadline.
        self._pool.failovers.clear()
        for member in self._members:
            self._sent += len(member.asked)
            member.asked.clear()
        return await _held_by_pools(self._pool.hass)

    async def judge(self, name: str, baseline: int) -> tuple[list[object], bool]:
        """Run the measured laps. The counts include every lap so far."""
        held = [baseline] + [await self.lap() for _ in range(LAPS)]
        counted = sum(self._pool.about(member)["requests_today"] for member in self._members)
        running = sum(member.running for member in self._members)
        sizes = ", ".join(str(size // 1000) for size in held)
        flat = held[-1] - baseline < _ALLOWED_GROWTH
        met = flat and self._sent == counted and not (self._lost or running)
        return [name, self._lost, self._sent, counted, running, sizes], met


async def _run(domain: str) -> list[tuple[list[object], bool]]:
    dice = random.Random(domain)
    async with open_house() as hass:
        members = [await STUBS[domain](f"m{n}").join(hass) for n in range(MEMBERS)]
        for member in members:
            member.next_step = partial(_flaky, dice, domain, member.next_step())
        ids = [member.entity_id for member in members]
        pool = await pool_on_defaults(hass, ids, strategy="round_robin", cooldown=1, timeout=5)
        traffic = _Traffic(pool, members)
        tracemalloc.start()
        warm_at = time.monotonic() + _WARM_UP
        while time.monotonic() < warm_at:
            await traffic.lap()
        results = [await traffic.judge(domain, await traffic.lap())]
        async with open_card(pool):
            results.append(await traffic.judge(f"{domain}, card open", await traffic.lap()))
        tracemalloc.stop()
    return results


async def load() -> bool:
    results = [result for domain in STUBS for result in await _run(domain)]
    held = f"kB held after the warm-up, then each {CALLS // LAPS:,} calls"
    table(["Pool", "Lost", "Sent", "Counted", "Left running", held], (row for row, _ in results))
    return all(met for _, met in results)
