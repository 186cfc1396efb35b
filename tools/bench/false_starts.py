"""How often a call goes to a second member although the first is healthy."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
import math
import random
from typing import Any

from homeassistant.core import HomeAssistant

from .. import simulated
from ..callers import converse, generate, microphone, speak, transcribe
from ..house import open_house
from ..pools import Pool
from ..report import table
from ..stubs import STUBS
from .defaults import pool_on_defaults

POOLS, MEMBERS, WARM_UP, CALLS = 40, 3, 5, 100
SIGMA, LARGE_SHARE, TARGET = 0.5, 0.25, 0.02
_BYTES_A_SECOND = 32_000


def _text(characters: float) -> str:
    return ("word " * int(characters))[: int(characters)]


def _recording(pool: Pool, seconds: float) -> Awaitable[Any]:
    return transcribe(pool, microphone(bytes(int(seconds * _BYTES_A_SECOND)), _BYTES_A_SECOND))


@dataclass(frozen=True)
class Case:
    """Calls of two sizes. A member's median time is `fixed` seconds, and `each` for a unit."""

    name: str
    domain: str
    call: Callable[[Pool, float], Awaitable[Any]]
    sizes: tuple[float, float]
    fixed: float
    each: float
    spread: float = 0.25
    """How far a size may be from the nearer of the two, as a share of it."""


def _turn(pool: Pool, characters: float) -> Awaitable[Any]:
    return converse(pool, _text(characters))


def _task(pool: Pool, seconds: float) -> Awaitable[Any]:
    return generate(pool, task_name=f"Task of {seconds:g} s")


def _speech(pool: Pool, characters: float) -> Awaitable[Any]:
    return speak(pool, _text(characters))


CASES = [
    Case("Turns of one size", "conversation", _turn, (12, 12), 0.4, 0, spread=0),
    Case("Turns of 30 and 1,500 characters", "conversation", _turn, (30, 1500), 0.4, 0.0015),
    Case("Tasks of 2 and 12 s, by name", "ai_task", _task, (2, 12), 0, 1, spread=0),
    Case("Recordings of 2 and 12 s", "stt", _recording, (2, 12), 0.2, 0.25),
    Case("Texts of 30 and 400 characters", "tts", _speech, (30, 400), 0.2, 0.007),
]


async def _doubled(hass: HomeAssistant, case: Case, number: int) -> int:
    """Return how many calls of one new pool went to more than one member."""
    dice = random.Random(f"{case.name} {number}")
    members = [await STUBS[case.domain](f"m{number}_{n}").join(hass) for n in range(MEMBERS)]
    pool = await pool_on_defaults(hass, [member.entity_id for member in members])
    answer = members[0].next_step()
    # A speech member reads its input first.
    reading, output = (answer[:1], answer[1:]) if isinstance(answer, tuple) else ((), (answer,))

    doubled = []
    for _ in range(WARM_UP + CALLS):
        size = case.sizes[dice.random() < LARGE_SHARE] * (1 + dice.uniform(-1, 1) * case.spread)
        median = case.fixed + case.each * size
        for member in members:
            member.script((*reading, dice.lognormvariate(math.log(median), SIGMA), *output))
            member.asked.clear()
        await case.call(pool, size)
        doubled.append(sum(len(member.asked) for member in members) > 1)
    return sum(doubled[WARM_UP:])


async def _share(case: Case) -> float:
    async with open_house() as hass:
        counts = await asyncio.gather(*(_doubled(hass, case, n) for n in range(POOLS)))
    return sum(counts) / (POOLS * CALLS)


def false_starts() -> bool:
    shares = [simulated.run(_share(case)) for case in CASES]
    print(f"{POOLS * CALLS} calls each; {LARGE_SHARE:.0%} are large. The target is {TARGET:.0%}.\n")
    table(
        ["Pool", "Calls", "Doubled"],
        ([c.domain, c.name, f"{share:.2%}"] for c, share in zip(CASES, shares, strict=True)),
    )
    return max(shares) <= TARGET
