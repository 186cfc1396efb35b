"""Runs in LiteLLM's environment. Each line on stdin is a command, and gets one line back."""

import asyncio
import json
import statistics
import sys
import time
from typing import Any

import litellm
import openai

MESSAGES = [{"role": "user", "content": "Feed the cat"}]


def deployment(group: str, url: str, key: str) -> dict[str, Any]:
    parameters = {"model": "openai/stand-in", "api_base": url, "api_key": key, "max_retries": 0}
    return {"model_name": group, "litellm_params": parameters}


class Worker:
    """The commands."""

    async def overhead(self, url: str, calls: int) -> float:
        """Return the median seconds that a Router of 12 deployments adds to the bare library."""
        router = litellm.Router(
            [deployment("pool", url, f"key{n}") for n in range(12)], num_retries=0
        )
        bare = openai.AsyncOpenAI(base_url=url, api_key="bare", max_retries=0)
        times: dict[str, list[float]] = {"pool": [], "stand-in": []}
        for _ in range(calls + 50):
            for model, create in (
                ("pool", router.acompletion),
                ("stand-in", bare.chat.completions.create),
            ):
                began = time.perf_counter()
                await create(model=model, messages=MESSAGES)
                times[model].append(time.perf_counter() - began)
                await asyncio.sleep(0.003)  # The Router's own logging tasks finish untimed.
        return statistics.median(times["pool"][50:]) - statistics.median(times["stand-in"][50:])

    async def tune(self, url: str, keys: list[str], cooldown: float) -> None:
        self.router = litellm.Router(
            [deployment(key, url, key) for key in keys],
            fallbacks=[{keys[0]: keys[1:]}],
            num_retries=0,
            timeout=2,
            allowed_fails=0,
            cooldown_time=cooldown,
        )
        self.first = keys[0]

    async def call(self) -> tuple[str, float]:
        began = time.perf_counter()
        response = await self.router.acompletion(model=self.first, messages=MESSAGES)
        return response.choices[0].message.content, time.perf_counter() - began


async def main() -> None:
    litellm.suppress_debug_info = True
    worker = Worker()
    while line := await asyncio.to_thread(sys.stdin.readline):
        command, arguments = json.loads(line)
        print(json.dumps(await getattr(worker, command)(**arguments)), flush=True)


asyncio.run(main())
