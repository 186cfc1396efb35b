"""The time that a pool adds to a call of an instant, in-process member."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from statistics import median
import time
from typing import Any

from ..callers import Voice, generate, settle, speak, transcribe
from ..house import open_house
from ..pools import make_pool
from ..report import table
from ..standins import HttpStandIn
from ..stubs import STUBS
from .router import litellm_router

CALLS, WARM_UP = 300, 30
SHAPES = [(1, 1), (3, 1), (12, 1), (12, 10)]
"""Members in a pool, and pools that share them."""

SENTENCE, ESSAY = "Turn on the light in the hall", "The cat sat by the door. " * 4000
WORD, SPEECH = bytes(32_000), bytes(960_000)


def _process(target: Any, text: str) -> Awaitable[Any]:
    data = {"agent_id": target.entity_id, "text": text}
    return target.hass.services.async_call(
        "conversation", "process", data, True, return_response=True
    )


def _pipeline(stage: str) -> Callable[[Any, Any], Awaitable[Any]]:
    return lambda target, said: Voice(target.hass, **{stage: target}).run(said)


@dataclass(frozen=True)
class Interface:
    """One way to call a pool, and a small and a large input for it."""

    domain: str
    name: str
    call: Callable[[Any, Any], Awaitable[Any]]
    small: Any = SENTENCE
    large: Any = ESSAY


INTERFACES = [
    Interface("ai_task", "action", generate),
    Interface("conversation", "action", _process),
    Interface("conversation", "pipeline", _pipeline("agent")),
    Interface("stt", "entity", transcribe, WORD, SPEECH),
    Interface("stt", "pipeline", _pipeline("ears"), WORD, SPEECH),
    Interface("tts", "stream", speak),
    # A new text each time, or Home Assistant's cache would answer.
    Interface("tts", "pipeline", lambda to, text: _pipeline("mouth")(to, f"{time.time()} {text}")),
]


async def added(interface: Interface, member: Any, pool: Any, given: Any) -> tuple[float, float]:
    """Return the median seconds added until the call returns, and until the loop has settled."""
    times = {member: [], pool: []}
    for _ in range(WARM_UP + CALLS):
        for target, seen in times.items():
            began = time.perf_counter()
            await interface.call(target, given)
            returned = time.perf_counter()
            await settle()
            seen.append((returned - began, time.perf_counter() - began))
    direct, pooled = (
        list(map(median, zip(*seen[WARM_UP:], strict=True))) for seen in times.values()
    )
    return pooled[0] - direct[0], pooled[1] - direct[1]


async def measure(interface: Interface, size: int, pools: int, given: Any) -> tuple[float, float]:
    async with open_house() as hass:
        members = [await STUBS[interface.domain](f"m{n}").join(hass) for n in range(size)]
        limits = [{"daily_limit": 10**6, "rpm_limit": 10**6}] * size
        strategy = "round_robin" if interface.domain == "ai_task" else "priority"  # The defaults.
        made = [
            await make_pool(hass, *members, limits=limits, strategy=strategy) for _ in range(pools)
        ]
        return await added(interface, members[0], made[0], given)


async def overhead() -> bool:
    async with HttpStandIn() as server, litellm_router() as router:
        routers = await router("overhead", url=server.url("openai"), calls=CALLS)
    print(f"LiteLLM's Router adds {routers * 1000:.2f} ms; the target is {routers * 100:.2f} ms.")
    print("Milliseconds added until the call returns (and until the loop has settled):\n")

    rows, met = [], True
    for interface in INTERFACES:
        cases = [(*shape, interface.small) for shape in SHAPES] + [(12, 1, interface.large)]
        figures = [await measure(interface, *case) for case in cases]
        met &= figures[SHAPES.index((12, 1))][0] <= routers / 10
        cells = (f"{returned * 1000:.2f} ({settled * 1000:.2f})" for returned, settled in figures)
        rows.append([f"{interface.domain} {interface.name}", *cells])
    table(["Interface", "1 member", "3", "12", "12, in 10 pools", "12, large input"], rows)
    return met
