"""Kill Home Assistant under traffic, and see how far behind its counts and allowances are."""

import asyncio
import json
from pathlib import Path
import sys
import tempfile
import time

from ..callers import generate
from ..house import ROOT, open_house
from ..pools import Pool, make_pool
from ..report import table
from ..stubs import Tasker

_KILL_AFTER = (12.0, 15.5, 19.8)
_MOST_BEHIND, _DAILY_LIMIT = 10, 10**6


async def traffic(config_dir: Path) -> None:
    """Call a pool for ever, and print the time of each call."""
    async with open_house(config_dir) as hass:
        member = await Tasker("a").join(hass)
        pool = await make_pool(hass, member, limits=[{"daily_limit": _DAILY_LIMIT}])
        while True:
            await generate(pool)
            print(json.dumps(time.time()), flush=True)
            await asyncio.sleep(0.02)


async def _cut(config_dir: Path, seconds: float) -> tuple[list[object], bool]:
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
        member = await Tasker("a").join(hass)
        (entry,) = hass.config_entries.async_entries("ai_pool")
        about = Pool(hass, entry).about(member)
    row, met = [f"{seconds} s", len(calls)], True
    for kept in (about["requests_today"], _DAILY_LIMIT - about["rpd_remaining"]):
        behind = killed - calls[kept] if kept < len(calls) else 0
        row += [kept, f"{behind:.1f} s"]
        met &= behind <= _MOST_BEHIND and kept <= len(calls) + 1  # One call may have been running.
    return row, met


async def power_cut() -> bool:
    results = []
    for seconds in _KILL_AFTER:
        with tempfile.TemporaryDirectory() as directory:
            results.append(await _cut(Path(directory), seconds))
    heading = ["Killed after", "Calls made", "Counted", "Behind", "Allowance used", "Behind"]
    table(heading, (row for row, _ in results))
    return all(met for _, met in results)


if __name__ == "__main__":
    asyncio.run(traffic(Path(sys.argv[1])))
