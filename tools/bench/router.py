"""LiteLLM's Router, in a process and an environment of its own."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
import json
import os
from pathlib import Path
from typing import Any

from ..environments import python_with
from ..standins import HOST


@asynccontextmanager
async def litellm_router() -> AsyncIterator[Callable[..., Awaitable[Any]]]:
    """Give a function that sends the worker a command and returns its result."""
    process = await asyncio.create_subprocess_exec(
        python_with("litellm"),
        "-P",
        Path(__file__).with_name("litellm_worker.py"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ
        | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOG": "CRITICAL", "NO_PROXY": HOST},
    )

    async def command(name: str, **arguments: Any) -> Any:
        process.stdin.write(json.dumps([name, arguments]).encode() + b"\n")
        return json.loads(await process.stdout.readline())

    try:
        yield command
    finally:
        process.terminate()
        await process.wait()
