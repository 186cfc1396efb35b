"""A seeded walk through Home Assistant, where the guard against repeated tools is.

The longer walks in `walks/` have only the router.
"""

import asyncio
from collections import Counter
from contextlib import aclosing
import random

import pytest

from tests.common import BROKEN, BUSY, UNABLE, pool_of
from tools.callers import converse, settle, speech
from tools.stubs import SILENT, Agent, Use

DEADLINE = 20
STALL = 18


class Gambler(Agent):
    """Draws each step at random, and reports what it does to the walk."""

    api = "home"

    async def _play(self, request, source=None):
        walk, text = self.walk, request.text
        pick = walk.random.choice
        walk.requests[self] += 1
        walk.asked[text].append(self)
        failure, pause = pick([BROKEN, BROKEN, BUSY, UNABLE, SILENT]), pick([2, STALL])
        feed = Use("feed", call=text, seconds=pick([0, 3, 30]))
        can_answer, *moves = pick(
            [(True, "Done"), (True, "Do", pause, "ne"), (True, feed, pause, "Done")] * 2
            + [(False, failure), (False, "Half", pause, failure), (False, feed, failure)]
        )
        if can_answer:
            walk.could_answer[text].add(self)
        self.script((pick([0, 0, 0.01, 1, 8, 15]), *moves))
        async with aclosing(super()._play(request, source)) as play:
            async for move in play:
                yield move
                walk.requests[self] += move is feed
                if self not in walk.had_the_floor[text]:
                    walk.had_the_floor[text].append(self)


class Walk:
    def __init__(self, seed, clock):
        self.random, self.clock = random.Random(seed), clock
        self.members = [Gambler(f"m{n}", walk=self) for n in range(self.random.randint(2, 5))]
        self.calls, self.asked, self.could_answer, self.had_the_floor = {}, {}, {}, {}
        self.requests, self.cancelled = Counter(), set()

    async def call(self):
        for _ in range(self.random.choice([1, 1, 4])):
            text = f"call {len(self.calls)}"
            self.asked[text], self.could_answer[text], self.had_the_floor[text] = [], set(), []
            self.calls[text] = asyncio.create_task(converse(self.pool, text))

    async def wait(self):
        await self.clock.advance(self.random.choice([0.01, 1, 6, 25]))

    async def cancel(self):
        if running := [text for text, call in self.calls.items() if not call.done()]:
            self.cancelled.add(text := self.random.choice(running))
            self.calls[text].cancel()

    async def reset(self):
        await self.pool.reset()

    async def reload(self):
        await self.pool.hass.config_entries.async_reload(self.pool.entry.entry_id)


@pytest.mark.parametrize("seed", range(6))
async def test_whatever_happens_no_tool_runs_twice(clock, hass, home, seed):
    walk = Walk(seed, clock)
    strategy = walk.random.choice(["priority", "round_robin", "least_used"])
    walk.pool = pool = await pool_of(hass, *walk.members, strategy=strategy, timeout=DEADLINE)
    tasks = asyncio.all_tasks()
    steps = [walk.call, walk.wait] * 8 + [walk.cancel, walk.reset] * 2 + [walk.reload]
    for _ in range(80):
        await walk.random.choice(steps)()
        await settle()
    await clock.advance(30 * DEADLINE)

    fed = Counter(arguments["call"] for arguments in home.arguments)
    assert set(fed.values()) == {1}
    overtaken = 0
    for text, call in walk.calls.items():
        assert call.done()
        assert len(set(walk.asked[text])) == len(walk.asked[text]), "a member was asked twice"
        # One that stalled and was overtaken is cancelled, whatever becomes of the next.
        lost_the_floor = {*walk.had_the_floor[text][:-1]}
        overtaken += len(walk.could_answer[text] & lost_the_floor)
        if text not in walk.cancelled and walk.could_answer[text] - lost_the_floor:
            words = speech(call.result())
            assert words == "Done" or (fed[text] and words.startswith("I acted")), text
    assert overtaken, "the walk has no takeover"
    for member in walk.members:
        assert (pool.about(member)["requests_today"], member.running) == (walk.requests[member], 0)
    assert asyncio.all_tasks() <= tasks
