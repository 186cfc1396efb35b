"""One simulated week through LiteLLM's Router. Prints the score as JSON.

It runs in LiteLLM's environment, with `tools/` on the path, and takes a household and a seed.
"""

import asyncio
import json
import logging
import sys
import time
from typing import Any

import anyio.to_thread
import litellm
from litellm.redis.stores.router_cooldowns import RouterCooldownStore
from litellm.router_utils import dynamic_queue, dynamic_queue_router
import simulated
from standins import HttpStandIn
from standins.households import HOUSEHOLDS, START
from standins.week import Week

_SPREAD = {"grouped": True, "num_retries": 12, "disable_cooldowns": True}
TUNINGS: dict[str, dict[str, Any]] = {
    "porch": {
        **_SPREAD,
        "enable_weighted_failover": True,
        "default_priority": 1,
        "dynamic_queue": {"enabled": True, "queue_timeout": 300, "max_waiting": 64},
    },
    "yard": {**_SPREAD, "retry_after": 15},
    "kitchen": {"grouped": False, "num_retries": 0, "cooldown_time": 300, "first_timeout": 3},
}
"""The best of ten or more tunings: it loses fewest calls, then pays least, then waits least.

`grouped` spreads calls over the free services, and tells the Router their true per-minute limits.
The other services are fallbacks, in order.
"""


def _queue_in_this_process() -> None:
    """Give the Router's queue, which is off without Redis, LiteLLM's own in-process back end."""

    def back_end(settings: Any) -> Any:
        return dynamic_queue.LocalQueueBackend(settings, time.monotonic)

    dynamic_queue_router.on_redis = lambda _: back_end


def _end_cooldowns_on_simulated_time() -> None:
    """End cooldowns by timer. The Router has them on the real clock, so one lasts all week."""
    put, timers = RouterCooldownStore.async_put, {}

    async def timed_put(store: Any, model_id: str, value: Any, ttl: float) -> None:
        await put(store, model_id, value, ttl)
        if timer := timers.get(model_id):
            timer.cancel()
        timers[model_id] = asyncio.get_running_loop().call_later(ttl, store.evict_local, model_id)

    RouterCooldownStore.async_put = timed_put


async def _live(
    week: Week, *, grouped: bool, first_timeout: float = 30, **settings: Any
) -> dict[str, float]:
    async with HttpStandIn() as server:
        first, models = week.household.services[0], []
        for service, script in week.scripts.items():
            server.accounts[service.name] = script
            parameters = {
                "model": f"openai/{service.name}",
                "api_key": service.name,
                "api_base": server.url(service.dialect),
                "timeout": first_timeout if service is first else 30,
                "max_retries": 0,
                "rpm": service.per_minute if grouped and service.per_minute else None,
            }
            group = first.name if grouped and not service.paid else service.name
            models.append({"model_name": group, "litellm_params": parameters})
        later = [model["model_name"] for model in models if model["model_name"] != first.name]
        fallbacks = [{first.name: later}] if later else []
        router = litellm.Router(models, fallbacks=fallbacks, allowed_fails=0, **settings)

        async def ask(text: str) -> str:
            request = {"model": first.name, "messages": [{"role": "user", "content": text}]}
            if week.household.platform == "ai_task":
                return (await router.acompletion(**request)).choices[0].message.content
            stream = await router.acompletion(**request, stream=True)
            return "".join([chunk.choices[0].delta.content or "" async for chunk in stream])

        return await week.live(ask)


if __name__ == "__main__":
    name, seed = sys.argv[1:]
    litellm.suppress_debug_info = True
    logging.disable(logging.CRITICAL)
    # Simulated time waits only for the loop's own threads.
    anyio.to_thread.run_sync = lambda function, *args, **_: asyncio.to_thread(function, *args)
    _queue_in_this_process()
    _end_cooldowns_on_simulated_time()
    score = simulated.run(_live(Week(HOUSEHOLDS[name], int(seed)), **TUNINGS[name]), START)
    print(json.dumps(score))
