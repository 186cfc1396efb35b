"""Print what a pool did, from its own diagnostics and sensors."""

import asyncio
from collections.abc import Iterator
from typing import Any

from homeassistant.loader import async_get_integration

from ..pools import Pool

_LEARNED = {"learned_rpm_limit": "minute", "learned_daily_limit": "day"}


class Narrator:
    """Tells each call of one pool once, and each limit that the pool learns."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._told = pool, 0
        self._limits = set(self._learned())
        print(f"\n{pool.entry.title} ({pool.entity_id})")

    async def catch_up(self) -> None:
        await asyncio.sleep(0.05)  # The sensors follow a moment after the answer.
        hass, entry = self._pool.hass, self._pool.entry
        integration = await async_get_integration(hass, entry.domain)
        platform = await integration.async_get_platform("diagnostics")
        calls = (await platform.async_get_config_entry_diagnostics(hass, entry))["last_calls"]
        for call in sorted(calls[self._told :], key=lambda call: -call["waited"]):
            self._told += 1
            print(f"  {self._told}. {self._describe(call)}")
        for limit in sorted(set(self._learned()) - self._limits):
            self._limits.add(limit)
            print(f"     Learned: {limit}")

    def _name(self, entity_id: str) -> str:
        return self._pool.hass.states.get(entity_id).name

    def _learned(self) -> Iterator[str]:
        for member in filter(lambda name: "." in name, self._pool.problem.attributes):
            for attribute, period in _LEARNED.items():
                if limit := self._pool.about(member)[attribute]:
                    yield f"{self._name(member)} allows {limit} requests a {period}"

    def _describe(self, call: dict[str, Any]) -> str:
        winner = "Nobody"
        steps = [
            f"{self._name(skipped['member'])} was passed over ({skipped['reason']})"
            for skipped in call["skipped"]
        ]
        for attempt in call["attempts"]:
            name = self._name(attempt["member"])
            if attempt["outcome"] == "answered":
                winner = name
            elif attempt["outcome"] == "failed":
                steps.append(f"{name} failed ({attempt['kind']})")
            elif attempt["early"]:
                steps.append(f"{name} started early, but was not needed")
            else:
                steps.append(f"{name} was silent, so the next started early")
        if call["waited"]:
            steps.append(f"waited {call['waited']:.1f} s in line")
        return f"{winner} answered: {'; '.join(steps) or 'first choice'}"
