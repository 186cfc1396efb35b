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

# What LiteLLM would otherwise download when it is imported.
_DOWNLOADS = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)


def litellm_command(script: str) -> tuple[list[str | Path], dict[str, str]]:
    """Return the command and the variables that run a script of this folder with LiteLLM."""
    here = Path(__file__).parent
    variables = {f"LITELLM_LOCAL_{name}": "True" for name in _DOWNLOADS} | {
        "AWS_EC2_METADATA_DISABLED": "true",
        "HF_HUB_OFFLINE": "1",
        "LITELLM_LOG": "CRITICAL",
        "NO_PROXY": HOST,
        "no_proxy": HOST,
        "PYTHONPATH": str(here.parent),  # Importing the package `tools` would need Home Assistant.
    }
    return [python_with("litellm"), "-P", here / script], os.environ | variables


@asynccontextmanager
async def litellm_router() -> AsyncIterator[Callable[..., Awaitable[Any]]]:
    """Give a function that sends the worker a command and returns its result."""
    worker, environment = litellm_command("litellm_worker.py")
    process = await asyncio.create_subprocess_exec(
        *worker, stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE, env=environment
    )

    async def command(name: str, **arguments: Any) -> Any:
        process.stdin.write(json.dumps([name, arguments]).encode() + b"\n")
        return json.loads(await process.stdout.readline())

    try:
        yield command
    finally:
        process.terminate()
        await process.wait()
