"""The smallest program that can run routers, and what every walk has in common."""

import asyncio
from collections import Counter
from datetime import UTC, datetime, timedelta
import random
from zoneinfo import ZoneInfo

from custom_components.ai_pool.failures.kinds import Verdict
from custom_components.ai_pool.routing.call import Call
from custom_components.ai_pool.routing.line import Line
from custom_components.ai_pool.routing.member import Member, Profile
from custom_components.ai_pool.routing.outcomes import Unanswered
from custom_components.ai_pool.routing.pace import Size
from custom_components.ai_pool.routing.router import Router
from custom_components.ai_pool.usage.counters import PoolDay, Usage
from custom_components.ai_pool.usage.periods import Moment
from custom_components.ai_pool.usage.providers import Provider
from custom_components.ai_pool.usage.registry import Registry, Source
from tools import simulated

ZONES = [ZoneInfo(name) for name in ("Europe/Berlin", "Pacific/Auckland", "America/Los_Angeles")]
# Just before daylight saving starts in Berlin, and just before a month ends there.
STARTS = [datetime(2027, 3, 28, 0, 59, tzinfo=UTC), datetime(2027, 3, 31, 21, 56, tzinfo=UTC)]
MOST_LOOKS_AT_ONE_TIME = 20_000
FOR_EVER = 10**6


class Refusal(Exception):
    """A failure that carries its own verdict."""

    def __init__(self, kind, **facts):
        self.verdict = Verdict(kind, kind.value, **facts)


class Pool:
    """The host of one router, and the owner of its members."""

    def __init__(self, world):
        self.world, self.now, self.members = world, world.now, []
        self.router = Router(self, world.line, PoolDay(), None)
        self.exhausted = Counter()

    def configure(self, policy, all_settings):
        """Take new settings. A member's entity id is its account, a dot, and its model."""
        world, known = self.world, {member.entity_id: member for member in self.members}
        self.members = []
        for settings in all_settings:
            account, model = settings.entity_id.split(".")
            source = Source(account, settings.entity_id, model, Provider())
            profile = Profile(source=source, label=settings.entity_id, local=account in "ac")
            if member := known.get(settings.entity_id):
                member.update(settings, profile)
            else:
                member = Member(self, world.registry, Usage(), settings, profile)
            self.members.append(member)
        self.router.update(policy, self.members)
        for member in world.members:
            same = [other for other in world.members if other.meter.account is member.meter.account]
            member.share_account_with(same)
        world.line.members_changed()

    def start_task(self, work):
        return asyncio.Task(work, loop=self.world.loop, eager_start=True)

    def member_changed(self, member):
        self.world.line.members_changed()

    def report_exhausted(self, call, attempts):
        self.exhausted[call] += 1

    def _nothing(self, *args, **kwargs):
        pass

    save = wake = report_failover = report_standby = calls_changed = _nothing


class WalkCall(Call):
    """A call that is routed as soon as it is made."""

    def __init__(self, world, pool):
        super().__init__()
        self.world, self.pool, self.number = world, pool, len(world.calls)
        self.attempts, self.cut_short = [], False
        world.calls.append(self)

    def start(self):
        self.task = self.pool.start_task(self._route())

    async def _route(self):
        try:
            return await self.pool.router.route(self)
        except Unanswered:
            return None

    def fits(self, member):
        return True

    def size(self):
        return Size()

    def deadline_message(self, seconds):
        return "Too late"

    def judge(self, member, error, deadline):
        if isinstance(error, Refusal):
            return error.verdict
        self.require(deadline is not None, f"{error!r} was taken for a member's failure")
        return super().judge(member, error, deadline)

    def require(self, holds, fault):
        self.world.require(holds, f"call {self.number}: {fault}")


class World:
    """A home whose wall clock can jump apart from the event loop's."""

    def __init__(self, seed):
        self.random, self.loop = random.Random(seed), asyncio.get_running_loop()
        self.pick = self.random.choice
        self.registry, self.line = Registry(), Line(self.now)
        self.pools, self.calls, self.faults = [], [], []
        self.seen = Counter()
        """The rare things that have happened, to show that the walks reach them."""
        self._zone, self._offset = ZONES[0], self.pick(STARTS) - datetime.now(UTC)
        self._looks = Counter()
        self.loop.set_exception_handler(lambda _, context: self.faults.append(context))

    @classmethod
    def run(cls, seeds):
        """Walk once for each seed, and return what the walks have seen."""

        async def walk(seed):
            world = cls(seed)
            try:
                await world.walk()
                assert not world.faults, world.faults[:3]
            except Exception as error:
                error.add_note(f"Seed {seed}")
                raise
            return world.seen

        return sum((simulated.run(walk(seed), STARTS[0]) for seed in seeds), Counter())

    async def walk(self):
        steps = self.steps()
        for _ in range(80):
            await self.pick(steps)()
            await self.after_step()
        await asyncio.sleep(3600)
        self.catch_up()
        self.require(asyncio.all_tasks() == {asyncio.current_task()}, "a task was left running")
        timers = [timer for timer in self.loop._scheduled if not timer.cancelled()]
        self.require(not timers, f"timers were left: {timers}")
        self.require(not any(pool.router.waiting for pool in self.pools), "the line is not empty")
        for call in self.calls:
            call.require(not any(attempt.running for attempt in call.attempts), "did not end")
            call.require(call.task.done() and call.cut_short >= call.task.cancelled(), "was lost")
            if call.task.done() and not call.task.cancelled():
                unanswered = call.task.result() is None
                call.require(call.pool.exhausted[call] == unanswered, "was reported wrongly")
        self.check_the_end()

    def require(self, holds, fault):
        if not holds:
            self.faults.append(fault)

    def chance(self, share):
        return self.random.random() < share

    def now(self):
        self._looks[self.loop.time()] += 1
        if self._looks[self.loop.time()] > MOST_LOOKS_AT_ONE_TIME:
            self._looks.clear()
            raise RuntimeError("Something looks again and again, and no time passes")
        now = (datetime.now(UTC) + self._offset).astimezone(self._zone)
        return Moment(now.timestamp(), now.toordinal(), self._zone)

    @property
    def members(self):
        return [member for pool in self.pools for member in pool.members]

    @property
    def running_calls(self):
        return [call for call in self.calls if not call.task.done()]

    def catch_up(self):
        """Do what the minute's refresh does."""
        self.roll()
        for pool in self.pools:
            pool.router.start_new_day()
        for member in self.members:
            member.standing(self.now())
        self.line.members_changed()

    def move_clock(self):
        if self.chance(0.3):
            self._zone = self.pick(ZONES)
        else:
            self._offset += timedelta(hours=self.pick([-26, -1, -0.005, 0.005, 1, 7, 30]))
        self.roll()

    async def cancel(self):
        if running := self.running_calls:
            call = self.pick(running)
            call.cut_short = True
            call.task.cancel()
            await asyncio.wait([call.task])
            call.require(
                not any(a.running for a in call.attempts), "runs on after its cancellation"
            )

    async def after_step(self):
        await asyncio.sleep(0)
