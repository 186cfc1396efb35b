"""What a hundred waiting AI tasks cost, on simulated time."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
import time

from .. import simulated
from ..callers import generate, settle
from ..house import open_house
from ..report import table
from ..stubs import Tasker
from .defaults import pool_on_defaults

CALLS = 100
_STORES_ARE_WRITTEN, _WATCHED = 15, 40
"""Seconds. Together they end before the member's minute does."""
_SPARE_WAKE_UPS = 2
"""A timer of Home Assistant's own may fall inside one watch and outside the other."""


@dataclass
class _Cost:
    wake_ups: int = 0
    seconds: float = 0


@contextmanager
def _cost() -> Iterator[_Cost]:
    cost, wake_ups, seconds = _Cost(), simulated.wake_ups(), time.process_time()
    yield cost
    cost.wake_ups, cost.seconds = simulated.wake_ups() - wake_ups, time.process_time() - seconds


async def _measure() -> bool:
    async with open_house() as hass:
        member = await Tasker("a").join(hass)
        pool = await pool_on_defaults(hass, [member.entity_id], [{"rpm_limit": CALLS}])

        async def fill_the_minute() -> _Cost:
            await asyncio.sleep(300 - time.time() % 60)  # Each watch has the same part of a minute.
            with _cost() as cost:
                await asyncio.gather(*(generate(pool) for _ in range(CALLS)))
            await asyncio.sleep(_STORES_ARE_WRITTEN)
            member.asked.clear()
            return cost

        await fill_the_minute()
        with _cost() as idle:
            await asyncio.sleep(_WATCHED)

        at_once = await fill_the_minute()
        texts = [f"Call {number}" for number in range(CALLS)]
        with _cost() as arriving:
            calls = asyncio.gather(*(generate(pool, text) for text in texts))
            await settle()
        with _cost() as watched:
            await asyncio.sleep(_WATCHED)
        waited = CALLS - len(member.asked)
        with _cost() as draining:
            await calls
        in_order = [task.instructions for task in member.asked] == texts

    print(f"{waited} of {CALLS} calls waited. They went {'in' if in_order else 'out of'} order.\n")
    costs = {
        f"{_WATCHED} s with no call": idle,
        f"{_WATCHED} s with {CALLS} calls waiting": watched,
        f"{CALLS} calls arrive, and wait": arriving,
        f"{CALLS} calls leave the line, and are answered": draining,
        f"{CALLS} calls that need not wait": at_once,
    }
    table(
        ["", "Wake-ups of the loop", "Processor time"],
        ([name, cost.wake_ups, f"{cost.seconds * 1000:.1f} ms"] for name, cost in costs.items()),
    )
    return waited == CALLS and in_order and watched.wake_ups <= idle.wake_ups + _SPARE_WAKE_UPS


def waiting() -> bool:
    return simulated.run(_measure())
