"""Kill Home Assistant under traffic, and see how far behind the store is."""

import asyncio
import json
from pathlib import Path
import sys
import tempfile
import time

from custom_components.ai_pool.usage.ledger import SAVE_DELAY

from ..callers import generate
from ..house import ROOT, open_house
from ..pools import Pool, make_pool
from ..report import table
from ..stubs import Tasker

_KILL_AFTER = (12.0, 15.5, 19.8)


async def traffic(config_dir: Path) -> None:
    """Call a pool for ever, and print the time of each call."""
    async with open_house(config_dir) as hass:
        pool = await make_pool(hass, await Tasker("a").join(hass))
        while True:
            await generate(pool)
            print(json.dumps(time.time()), flush=True)
            await asyncio.sleep(0.02)


async def _lost_seconds(config_dir: Path, seconds: float) -> tuple[int, int, float]:
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-m",
        __name__,
        config_dir,
        cwd=ROOT,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    first = await process.stdout.readline()
    await asyncio.sleep(seconds)
    process.kill()
    killed = time.time()
    calls = [float(line) for line in (first + (await process.communicate())[0]).split()]

    async with open_house(config_dir) as hass:
        (entry,) = hass.config_entries.async_entries("ai_pool")
        kept = Pool(hass, entry).about("ai_task.a")["requests_today"]
    return len(calls), kept, killed - calls[kept] if kept < len(calls) else 0


async def power_cut() -> bool:
    results = []
    for seconds in _KILL_AFTER:
        with tempfile.TemporaryDirectory() as directory:
            results.append((seconds, *await _lost_seconds(Path(directory), seconds)))
    rows = [[f"{after} s", made, kept, f"{behind:.1f} s"] for after, made, kept, behind in results]
    table(["Killed after", "Calls made", "Calls in the store", "Behind"], rows)
    return all(behind <= SAVE_DELAY for *_, behind in results)


if __name__ == "__main__":
    asyncio.run(traffic(Path(sys.argv[1])))
