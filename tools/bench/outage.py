"""What a dead member costs."""

from collections.abc import Awaitable, Callable
from functools import partial
from statistics import fmean
import time

from ..callers import converse, speech
from ..house import open_house
from ..pools import Pool, make_pool
from ..providers import LLAMA_CPP, stand_in_providers
from ..report import table
from ..standins import Reply, Script
from .router import litellm_router

USUAL = Reply(delay=0.2)
SILENT_CALLS, PATIENCE = 10, 50
COOLDOWNS = (1, 3, 5, 30)


async def outage(
    call: Callable[[], Awaitable[tuple[str, float]]], first: Script, second: Script
) -> tuple[float, int]:
    """Return the mean added wait while the first is silent, and the calls that then miss it."""
    first.script(USUAL)
    second.script(USUAL)
    healthy = [await call() for _ in range(12)][2:]
    first.script(Reply(silent=True))
    waits = [(await call())[1] for _ in range(SILENT_CALLS)]
    first.script(USUAL)
    missed = 0
    while missed < PATIENCE and (await call())[0] != healthy[0][0]:
        missed += 1
    return fmean(waits) - fmean(seconds for _, seconds in healthy), missed


async def dead_member() -> bool:
    async def through(pool: Pool) -> tuple[str, float]:
        began = time.perf_counter()
        return speech(await converse(pool)), time.perf_counter() - began

    async with (
        open_house() as hass,
        stand_in_providers(hass) as providers,
        litellm_router() as router,
    ):
        accounts = [await providers.add(LLAMA_CPP, key, ["conversation"]) for key in ("one", "two")]
        pool = await make_pool(hass, *(account.entities["conversation"] for account in accounts))
        ours = await outage(partial(through, pool), *(account.script for account in accounts))
        theirs = {}
        for cooldown in COOLDOWNS:
            keys = [f"one{cooldown}", f"two{cooldown}"]
            await router("tune", url=providers.server.url("openai"), keys=keys, cooldown=cooldown)
            scripts = (providers.server.accounts[key] for key in keys)
            theirs[f"Router, cooldown {cooldown} s"] = await outage(
                partial(router, "call"), *scripts
            )
    table(
        ["", "Mean added wait", "Calls that miss the member once it is back"],
        [
            [name, f"{wait * 1000:.0f} ms", f"{missed} or more" if missed == PATIENCE else missed]
            for name, (wait, missed) in ({"AI Pool, default settings": ours} | theirs).items()
        ],
    )
    return ours[0] <= min(wait for wait, _ in theirs.values()) / 2 and ours[1] == 0
