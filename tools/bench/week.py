"""A simulated week of three households, through a pool and through LiteLLM's Router.

One week of the pool alone:   uv run python -m tools.bench.week_pool HOUSEHOLD SEED
"""

import asyncio
from collections.abc import Callable
from itertools import product
import json
from statistics import fmean
import subprocess
import sys
from types import SimpleNamespace as Score
from typing import Any

from ..house import ROOT
from ..report import table
from .router import litellm_command

SEEDS, SIDES, AT_ONCE = range(1, 11), ("AI Pool", "Router"), 2

type Target = Callable[[Score, Score], tuple[float, float]]
"""Takes the pool's score and the Router's. Returns a figure, and the most that it may be."""

_LOST: dict[str, Target] = {
    "Lost only when the day's allowance is spent": lambda pool, _: (pool.lost, pool.must_lose)
}
_REFUSED: dict[str, Target] = {
    "Requests refused: at most 5% of calls": lambda pool, _: (pool.over_limit, 0.05 * pool.calls)
}
_NONE_LOST: dict[str, Target] = {"None lost": lambda pool, _: (pool.lost, 0)}
TARGETS: dict[str, dict[str, Target]] = {
    "porch": {
        **_LOST,
        **_REFUSED,
        "Mean wait: at most 0.9 of the Router's": lambda pool, its: (pool.mean, 0.9 * its.mean),
    },
    "yard": {**_NONE_LOST, "None paid": lambda pool, _: (pool.paid, 0), **_REFUSED},
    "kitchen": {
        **_NONE_LOST,
        "Needless uploads: at most 1.5% of calls": lambda pool, _: (
            pool.needless_uploads,
            0.015 * pool.calls,
        ),
        # Means have two decimals.
        "Mean wait: below the Router's": lambda pool, its: (pool.mean, round(its.mean - 0.01, 2)),
        "Longest wait: at most 20 s": lambda pool, _: (pool.longest, 20),
    },
}
_COUNTS = {
    "calls": "Calls",
    "must_lose": "Past the day's allowance",
    "lost": "Lost",
    "paid": "Paid",
    "over_limit": "Refused for a limit",
    "needless_uploads": "Needless uploads",
}
_COLUMNS = {**_COUNTS, "mean": "Mean wait, s", "longest": "Longest, s"}


async def _scores() -> dict[tuple[str, int, str], Score]:
    """Run each week in a process of its own, which has its own clocks."""
    commands = [([sys.executable, "-m", "tools.bench.week_pool"], None)]
    commands.append(litellm_command("week_router.py"))
    sides = dict(zip(SIDES, commands, strict=True))
    free = asyncio.Semaphore(AT_ONCE)

    async def score(household: str, seed: int, side: str) -> Score:
        command, environment = sides[side]
        async with free:
            printed = await asyncio.to_thread(
                subprocess.check_output, [*command, household, str(seed)], cwd=ROOT, env=environment
            )
        return Score(**json.loads(printed))

    runs = list(product(TARGETS, SEEDS, sides))
    return dict(zip(runs, await asyncio.gather(*(score(*run) for run in runs)), strict=True))


def _together(weeks: list[Score]) -> Score:
    """Return the score of several weeks as one."""
    counts = {name: sum(getattr(week, name) for week in weeks) for name in _COUNTS}
    mean = fmean([week.mean for week in weeks], [week.calls - week.lost for week in weeks])
    return Score(**counts, mean=round(mean, 2), longest=max(week.longest for week in weeks))


def _print(headings: list[str], scores: dict[Any, Score]) -> None:
    table(
        [*headings, *_COLUMNS.values()],
        ([*run, *(getattr(score, name) for name in _COLUMNS)] for run, score in scores.items()),
    )
    print()


async def week() -> bool:
    scores = await _scores()
    totals = {
        (household, side): _together([scores[household, seed, side] for seed in SEEDS])
        for household, side in product(TARGETS, SIDES)
    }
    print("The households are a model, not recordings.")
    print("The pool has default settings, and the Router its best tuning.")
    print("An upload is needless if the local server would have answered.\n")
    _print(["Household", "Seed", "Through"], scores)
    print("The targets hold for a household's weeks together.\n")
    _print(["Household", "Through"], totals)
    rows = []
    for household, targets in TARGETS.items():
        for name, target in targets.items():
            figure, most = target(*(totals[household, side] for side in SIDES))
            verdict = "met" if figure <= most else "missed"
            rows.append([household, name, f"{figure:g}", f"{most:.4g}", verdict])
    table(["Household", "Target", "Figure", "At most", "Verdict"], rows)
    return all(row[-1] == "met" for row in rows)
