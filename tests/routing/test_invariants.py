"""A seeded, stateful walk over calls, cancellations, resets, reloads and clock changes."""

import asyncio
from collections import Counter
from contextlib import aclosing
from datetime import UTC, datetime, timedelta
import random
from unittest.mock import patch

import pytest

from homeassistant.util import dt as dt_util
from tests.common import BROKEN, BUSY, LOCKED, SPENT, UNABLE, pool_of
from tools.callers import converse, settle, speech
from tools.stubs import SILENT, Agent, Use

DEADLINE = 20
ZONES = ["Europe/Berlin", "Pacific/Auckland", "America/Los_Angeles"]


class Gambler(Agent):
    """Draws each step at random, and reports what it is sent to the walk."""

    api = "home"

    async def _play(self, request, source=None):
        walk, text = self.walk, request.text
        walk.check_limits(self, text)
        walk.sent(self)
        walk.asked[text].append(self)
        delay = walk.random.choice([0, 0, 0.01, 1, 8, 15])
        failure = walk.random.choice([BROKEN, BROKEN, BUSY, SPENT, UNABLE, LOCKED, SILENT])
        feed = Use("feed", call=text, seconds=walk.random.choice([0, 3, 30]))
        can_answer, *moves = walk.random.choice(
            [(True, "Done"), (True, "Do", 5, "ne"), (True, feed, 2, "Done")] * 2
            + [(False, failure), (False, "Half", 4, failure), (False, feed, failure)]
        )
        if can_answer:
            walk.answerable.add(text)
        elif failure in (SPENT, LOCKED):  # From then on it may be without room.
            moves.insert(-1, lambda: walk.refused.add(self))
        self.script((delay, *moves))
        async with aclosing(super()._play(request, source)) as play:
            async for move in play:
                yield move
                if move is feed:
                    walk.sent(self)


class Walk:
    def __init__(self, seed, clock, home):
        self.random, self.clock, self.home = random.Random(seed), clock, home
        self.members = [Gambler(f"m{n}", walk=self) for n in range(self.random.randint(2, 5))]
        self.limits = {
            member: {"daily_limit": self.random.choice([0, 6, 15])}
            | {flag: self.random.random() < 0.25 for flag in ("hard_limit", "standby")}
            for member in self.members
        }
        self.calls, self.asked, self.answerable, self.cut_short = {}, {}, set(), set()
        self.today, self.counts, self.refused = None, Counter(), set()
        self.faults, self.offset = [], timedelta()

    def roll(self):
        today = dt_util.now().date()
        if self.today is not None and today > self.today:
            self.counts.clear()
        self.today = today

    def sent(self, member):
        self.roll()
        self.counts[member] += 1

    def has_room(self, member):
        limit = self.limits[member]["daily_limit"]
        return not limit or self.counts[member] < limit

    def check_limits(self, member, text):
        self.roll()
        if self.has_room(member):
            return
        if self.limits[member]["hard_limit"] or self.limits[member]["standby"]:
            self.faults.append(f"{member.name} was asked past a hard limit")
        for other in set(self.members) - {*self.asked[text]} - self.refused:
            if self.has_room(other):
                self.faults.append(f"{member.name} was asked past its limit before {other.name}")

    async def call(self):
        for _ in range(self.random.choice([1, 1, 4])):
            text = f"call {len(self.calls)}"
            self.asked[text] = []
            self.calls[text] = asyncio.create_task(converse(self.pool, text))

    async def wait(self):
        await self.clock.advance(self.random.choice([0.01, 1, 6, 25]))

    async def cancel(self):
        if running := [text for text, call in self.calls.items() if not call.done()]:
            self.cut_short.add(text := self.random.choice(running))
            self.calls[text].cancel()

    async def reset(self):
        if clear := self.random.random() < 0.5:
            self.counts.clear()
        if not any(not call.done() for call in self.calls.values()):
            self.refused.clear()
        await self.pool.reset(clear_counters=clear)

    async def reload(self):
        self.cut_short |= {text for text, call in self.calls.items() if not call.done()}
        await self.pool.hass.config_entries.async_reload(self.pool.entry.entry_id)

    async def jump(self):
        self.offset += timedelta(hours=self.random.choice([-26, -1, 1, 7, 30]))
        await self.move()

    async def move(self, zone=None):
        config = self.pool.hass.config
        await config.async_update(time_zone=zone or config.time_zone)
        self.roll()

    async def travel(self):
        await self.move(self.random.choice(ZONES))


@pytest.mark.parametrize("seed", range(30))
async def test_whatever_happens(clock, hass, home, seed):
    walk = Walk(seed, clock, home)
    # The wall clock starts just before daylight saving does, and jumps apart from the loop's.
    walk.offset = datetime(2027, 3, 28, 0, 59, tzinfo=UTC) - dt_util.utcnow()

    def now(zone=None):
        return (datetime.now(UTC) + walk.offset).astimezone(zone or dt_util.get_default_time_zone())

    with patch.object(dt_util, "now", now):
        strategy = walk.random.choice(["priority", "round_robin", "least_used"])
        walk.pool = pool = await pool_of(
            hass, *walk.members, limits=walk.limits.values(), strategy=strategy, timeout=DEADLINE
        )
        tasks = asyncio.all_tasks()
        steps = [walk.call] * 8 + [walk.wait] * 8 + [walk.cancel, walk.reset] * 2
        steps += [walk.reload, walk.jump, walk.travel]
        for _ in range(80):
            await walk.random.choice(steps)()
            await settle()
        await clock.advance(30 * DEADLINE)
        await walk.move()

    assert not walk.faults
    assert max(Counter(arguments["call"] for arguments in home.arguments).values(), default=1) == 1
    for text, call in walk.calls.items():
        assert call.done()
        assert len(set(walk.asked[text])) == len(walk.asked[text]), "a member was asked twice"
        if text in walk.answerable - walk.cut_short:
            acted = any(arguments["call"] == text for arguments in home.arguments)
            words = speech(call.result())
            assert words == "Done" or (acted and words.startswith("I acted")), text
    for member in walk.members:
        assert pool.about(member)["requests_today"] == walk.counts[member]
        assert member.running == 0
    assert asyncio.all_tasks() <= tasks
