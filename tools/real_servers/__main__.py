"""Put real servers behind pools, then kill, freeze and restart each first member in mid-call."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from itertools import product
import signal
import sys
import time

from homeassistant.core import HomeAssistant

from ..callers import converse, speech, transcribe
from ..house import open_house
from ..pools import Pool, make_pool
from ..report import run_parts, table
from .calls import CALLS, QUESTION, is_the_question, plain, record
from .servers import Server, install

FAULTS = {"kill": signal.SIGKILL, "freeze": signal.SIGSTOP, "restart": signal.SIGTERM}


@asynccontextmanager
async def pool_of(hass: HomeAssistant, domain: str) -> AsyncIterator[tuple[Pool, Server]]:
    """Give a pool of two servers on default settings, and the first of them."""
    async with AsyncExitStack() as stack:
        servers = [await stack.enter_async_context(Server(domain, n)) for n in ("first", "second")]
        for server in servers:
            await server.join(hass)
        yield await make_pool(hass, *servers, name=domain), servers[0]


async def round_trip() -> bool:
    async with (
        open_house() as hass,
        pool_of(hass, "tts") as (mouth, _),
        pool_of(hass, "stt") as (ears, _),
        pool_of(hass, "conversation") as (agent, _),
    ):
        recording = await record(mouth)
        heard = (await transcribe(ears, recording)).text
        answer = speech(await converse(agent, heard))
    table(["Spoken", "Heard", "Answered"], [[QUESTION, heard, " ".join(answer.split())]])
    return is_the_question(heard) and "paris" in plain(answer)


async def _disturbed(
    pool: Pool, first: Server, recording: bytes, fault: str, when: str
) -> tuple[list[str], bool]:
    call, restarts, before = CALLS[first.domain], [], pool.failures(first)

    async def restart() -> None:
        await asyncio.sleep(0.2)
        await first.stop()
        await first.start()

    def disturb(moment: str) -> None:
        if moment == when and not restarts:
            first.send(FAULTS[fault])
            restarts.append(asyncio.create_task(restart()) if fault == "restart" else None)

    began = time.perf_counter()
    outcome = await call(pool, disturb, recording)
    seconds = time.perf_counter() - began
    if fault == "freeze":
        first.send(signal.SIGCONT)
    else:
        await (restarts[0] or restart())
    await asyncio.sleep(2)
    kinds = [kind for kind, count in pool.failures(first).items() if count > before.get(kind, 0)]

    for calls in range(1, 6):  # noqa: B007  The count is the result.
        await call(pool, lambda _: None, recording)
        await asyncio.sleep(0)
        if back := pool.state.attributes["last_member"] == first.entity_id:
            break
    # Audio that has been played cannot be taken back, but the caller has to learn of it.
    allowed = {"whole", "error"} if (first.domain, when) == ("tts", "during") else {"whole"}
    row = [fault, when, outcome, f"{seconds:.1f} s", ", ".join(kinds) or "none"]
    return [*row, f"call {calls}" if back else "no"], outcome in allowed and back


async def faults(domain: str) -> bool:
    async with open_house() as hass:
        async with pool_of(hass, "tts") as (mouth, _):
            recording = await record(mouth)
        async with pool_of(hass, domain) as (pool, first):
            for _ in range(6):  # The pool learns the first member's pace.
                began = time.perf_counter()
                await CALLS[domain](pool, lambda _: None, recording)
            print(f"An undisturbed call takes {time.perf_counter() - began:.1f} s.\n")
            results = [
                await _disturbed(pool, first, recording, *case)
                for case in product(FAULTS, ("before", "during"))
            ]
    heading = ["Fault", "When", "The caller got", "Took", "Counted as", "First member back"]
    table(heading, (row for row, _ in results))
    return all(met for _, met in results)


PARTS = {"round-trip": round_trip} | {domain: partial(faults, domain) for domain in CALLS}
sys.exit(run_parts(__doc__, PARTS, prepare=install))
