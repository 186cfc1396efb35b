"""The time that a pool adds to a call of an instant, in-process member."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from statistics import median
import time
from typing import Any

from ..callers import Voice, generate, settle, speak, transcribe
from ..house import open_house
from ..report import table
from ..standins import HttpStandIn
from ..stubs import STUBS
from .card import open_card
from .defaults import pool_on_defaults
from .router import litellm_router

CALLS, WARM_UP = 300, 30
PLENTY = 10**6
UNITS = {"ai_task": "tokens", "conversation": "tokens", "stt": "minutes", "tts": "characters"}
"""What a budget of each type counts, besides requests."""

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


@dataclass(frozen=True)
class Column:
    """One set-up. Several pools share the same members."""

    name: str
    members: int = 12
    pools: int = 1
    large: bool = False
    budgets: bool = False
    card: bool = False
    judged: bool = False


COLUMNS = [
    Column("1 member", members=1),
    Column("3", members=3),
    Column("12", judged=True),
    Column("12, with budgets", budgets=True, judged=True),
    Column("12, card open", card=True, judged=True),
    Column("12, in 10 pools", pools=10),
    Column("12, large input", large=True),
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


async def measure(interface: Interface, column: Column) -> tuple[float, float]:
    section: dict[str, Any] = {"daily_limit": PLENTY, "rpm_limit": PLENTY}
    if column.budgets:
        section["budgets"] = [
            {"amount": PLENTY, "counts": "requests", "period": "day"},
            {"amount": PLENTY, "counts": UNITS[interface.domain], "period": "month"},
        ]
    async with open_house() as hass:
        members = [await STUBS[interface.domain](f"m{n}").join(hass) for n in range(column.members)]
        ids = [member.entity_id for member in members]
        pool, *_ = [
            await pool_on_defaults(hass, ids, [section] * len(ids)) for _ in range(column.pools)
        ]
        async with open_card(pool) if column.card else nullcontext():
            given = interface.large if column.large else interface.small
            return await added(interface, members[0], pool, given)


async def overhead() -> bool:
    async with HttpStandIn() as server, litellm_router() as router:
        routers = await router("overhead", url=server.url("openai"), calls=CALLS)
    print(f"LiteLLM's Router adds {routers * 1000:.2f} ms; the target is {routers * 100:.2f} ms.")
    print("Milliseconds added until the call returns (and until the loop has settled):\n")

    rows, met = [], True
    for interface in INTERFACES:
        figures = [await measure(interface, column) for column in COLUMNS]
        met &= all(
            returned <= routers / 10
            for column, (returned, _) in zip(COLUMNS, figures, strict=True)
            if column.judged
        )
        cells = (f"{returned * 1000:.2f} ({settled * 1000:.2f})" for returned, settled in figures)
        rows.append([f"{interface.domain} {interface.name}", *cells])
    table(["Interface", *(column.name for column in COLUMNS)], rows)
    return met
