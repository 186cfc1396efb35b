"""Run the named parts of a measuring script, and print Markdown tables."""

import argparse
import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
import logging
import os
import platform

from homeassistant.const import __version__

type Part = Callable[[], Awaitable[bool] | bool]
"""Prints its figures, and tells whether they meet their target."""


def table(heading: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    heading = list(heading)
    for row in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def run_parts(
    description: str | None, parts: Mapping[str, Part], prepare: Callable[[], None] = lambda: None
) -> int:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", choices=list(parts), help="by default, all of them")
    chosen = parser.parse_args().parts or parts
    prepare()
    # Members fail on purpose. Their records are still made, because a speech pool reads them.
    logging.getLogger().addHandler(logging.NullHandler())
    print(
        f"Home Assistant {__version__}, Python {platform.python_version()},"
        f" {platform.machine()}, {os.cpu_count()} cores"
    )
    missed = []
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        met = parts[name]()
        if not (met if isinstance(met, bool) else asyncio.run(met)):
            missed.append(name)
    print(f"\nMissed: {', '.join(missed)}" if missed else "\nEvery target was met.")
    return bool(missed)
