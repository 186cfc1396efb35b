"""One household's week: stand-ins that enforce their limits, the calls, and the score.

Whoever routes the calls sees only HTTP. Luck belongs to the seed, the call and the service, so
that every router meets the same.
"""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import date, datetime
import json
import math
import random
import re
from statistics import fmean
import time
from typing import Any, override
from zoneinfo import ZoneInfo

from .households import DAY, HOUR, START, Household, Service
from .script import Limit, Reply, Script

_ANSWER = "The first half, and then the second half."
_CALLER_GIVES_UP, _MODEL_LOADS, _REFUSAL_TAKES = 600, 25, 0.25


def _day_at(service: Service, now: float) -> date:
    return datetime.fromtimestamp(now, ZoneInfo(service.zone)).date()


class _Provider(Script):
    """Decides each request of one service by its limits and by luck."""

    def __init__(self, service: Service, week: Week) -> None:
        super().__init__()
        self._service, self._week = service, week
        self._tries: Counter[int] = Counter()
        self._minute: deque[float] = deque()
        self._days: Counter[date] = Counter()
        self._warm_at: float | None = 0

    @override
    def reply_to(self, request: Any) -> Reply:
        service, week = self._service, self._week
        call = int(re.search(r"Call (\d+)", json.dumps(request))[1])
        self._tries[call] += 1
        dice = random.Random(f"{week.seed} {service.name} {call} {self._tries[call]}")
        seconds = service.seconds * math.exp(dice.gauss(0, 0.35))
        if random.Random(f"hard {week.seed} {call}").random() < 0.1:
            seconds *= 3
        week.counts["requests"] += 1
        if service.sleeps:
            return self._at_home(call, seconds, dice)
        week.counts["needless_uploads"] += week.home_would_answer.get(call, False)
        return self._in_the_cloud(seconds, dice)

    def _at_home(self, call: int, seconds: float, dice: random.Random) -> Reply:
        now = time.time()
        day, second = divmod(now - START.timestamp(), DAY)
        nap = random.Random(f"nap {self._week.seed} {day}").uniform(10, 20) * HOUR
        if not 7.5 * HOUR <= second < 23 * HOUR or nap <= second < nap + HOUR:
            self._warm_at = None
            return Reply(silent=True)
        if self._warm_at is None:
            self._warm_at = now + _MODEL_LOADS
        frozen = dice.random() < self._service.freezes
        self._week.home_would_answer[call] = self._warm_at <= now and not frozen
        return Reply(text=_ANSWER, delay=max(self._warm_at - now, 0) + seconds, stall=frozen)

    def _in_the_cloud(self, seconds: float, dice: random.Random) -> Reply:
        now, counts = time.time(), self._week.counts
        if limit := self._passed_limit(now, dice):
            counts["over_limit"] += 1
            return Reply(limit=limit, delay=_REFUSAL_TAKES, retried=True)
        if dice.random() < self._service.busy:
            return Reply(refusal="overloaded", delay=_REFUSAL_TAKES, retried=True)
        self._minute.append(now)
        self._days[_day_at(self._service, now)] += 1
        counts["paid"] += self._service.paid
        return Reply(text=_ANSWER, delay=seconds)

    def _passed_limit(self, now: float, dice: random.Random) -> Limit | None:
        service, minute = self._service, self._minute
        while minute and minute[0] <= now - 60:
            minute.popleft()
        if 0 < service.per_day <= self._days[_day_at(service, now)]:
            return Limit(service.per_day, "day", dice.randint(5, 55))  # Gemini's wait is false.
        if 0 < service.per_minute <= len(minute):
            return Limit(service.per_minute, "minute", math.ceil(minute[0] + 60 - now))
        return None


class Week:
    """Runs on simulated time, from `START`. Give each service's account its script first."""

    def __init__(self, household: Household, seed: int) -> None:
        self.household, self.seed = household, seed
        self.scripts = {service: _Provider(service, self) for service in household.services}
        self.counts = dict.fromkeys(("paid", "over_limit", "needless_uploads", "requests"), 0)
        self.home_would_answer: dict[int, bool] = {}

    async def live(self, ask: Callable[[str], Awaitable[str]]) -> dict[str, float]:
        """Make the calls through `ask`, which returns the answer or raises. Return the score."""
        random.seed(self.seed)  # For the libraries' own choices and pauses.
        times, waits = self.household.call_times(self.seed), []

        async def call(number: int) -> None:
            began = time.time()
            with suppress(Exception):
                answer = await asyncio.wait_for(ask(f"Call {number}"), _CALLER_GIVES_UP)
                if answer.strip().endswith(_ANSWER):
                    waits.append(time.time() - began)

        async with asyncio.TaskGroup() as group:
            for number, due in enumerate(times):
                await asyncio.sleep(due - time.time())
                group.create_task(call(number))
        waits.sort()
        return {
            "calls": len(times),
            "must_lose": self._must_lose(times),
            "lost": len(times) - len(waits),
            **self.counts,
            "mean": round(fmean(waits), 2),
            **{f"p{share}": round(waits[len(waits) * share // 100], 1) for share in (50, 95, 99)},
            "longest": round(waits[-1], 1),
        }

    def _must_lose(self, times: list[float]) -> int:
        """Count the calls beyond what all services allow in the first one's day."""
        services = self.household.services
        if not all(service.per_day for service in services):
            return 0
        allowed = sum(service.per_day for service in services)
        days = Counter(_day_at(services[0], due) for due in times)
        return sum(max(calls - allowed, 0) for calls in days.values())
