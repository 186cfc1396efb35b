"""A walk over calls, stalls, cancellations, resets, new settings and clock changes."""

import asyncio
from collections import Counter
from itertools import pairwise

from custom_components.ai_pool.failures.kinds import Kind
from custom_components.ai_pool.routing.clocks import Timing
from custom_components.ai_pool.routing.outcomes import Outcome
from custom_components.ai_pool.routing.settings import MemberSettings, Policy, Strategy

from .world import FOR_EVER, Pool, Refusal, WalkCall, World

DEADLINE = 20
SPEAK, FEED, START_FEEDING, ACT_UNSEEN = "speak", "feed", "start feeding", "act unseen"
FAILURES = [Kind.TRANSIENT, Kind.TRANSIENT, Kind.CAPACITY, Kind.QUOTA, Kind.UNSUPPORTED, Kind.AUTH]


class Turn(WalkCall):
    """Each member wants to feed the cat, and knows only of a feeding that has finished.

    So the cat is fed once only if the router keeps one member's effects apart from the next one's.
    """

    timing = Timing(measures_silence=True, most_deadlines=5, allows_takeover=True)

    def __init__(self, world, pool):
        super().__init__(world, pool)
        self.speakers, self.feedings, self.could_answer = [], [], []

    def may_be_opaque(self, member):
        return member.entity_id in self.world.opaque

    def count_request(self, member, *, first):
        self.world.count(self, member, first=first)
        return super().count_request(member, first=first)

    async def clear_floor(self, attempt):
        if self.feedings:
            await asyncio.wait(self.feedings)
        await asyncio.sleep(self.world.pick([0, 0, 3]))

    async def ask(self, attempt):
        self.attempts.append(attempt)
        for move in self._plan(attempt):
            if isinstance(move, Kind):
                if move in (Kind.QUOTA, Kind.AUTH):
                    self.world.refused.add(attempt.member)
                raise Refusal(move)
            if isinstance(move, str):
                await self._have_effect(attempt, move)
            else:
                await asyncio.sleep(move)
        return attempt.member.entity_id

    def _plan(self, attempt):
        pick = self.world.pick
        delay, pause = pick([0, 0, 0.01, 1, 8, 15]), pick([2, 5, 18])
        failure = pick([*FAILURES, FOR_EVER, FOR_EVER])
        answers = [[SPEAK], [SPEAK, pause, SPEAK], [FEED, pause, SPEAK]]
        failures = [[], [SPEAK, pause], [FEED, pause], [START_FEEDING, 1]]
        if self.may_be_opaque(attempt.member):
            attempt.floor.reserve(attempt)
            answers = failures = [[], [ACT_UNSEEN]]
        if self.world.chance(0.4):
            return [delay, *pick(failures), failure]
        self.could_answer.append(attempt)
        return [delay, *pick(answers)]

    async def _have_effect(self, attempt, move):
        if move != ACT_UNSEEN:
            await attempt.take_floor()
        self.require(not self.task.done(), "had an effect after its end")
        if attempt not in self.speakers:
            self.require(not any(old.running for old in self.speakers), "two have the floor")
            self.speakers.append(attempt)
        self.require(attempt is self.speakers[-1], "a member went on after a takeover")
        if move == SPEAK or any(feeding.done() for feeding in self.feedings):
            return
        seconds = self.world.pick([0, 3, 30])
        feeding = self.pool.start_task(attempt.run_tool(asyncio.sleep(seconds)))
        self.feedings.append(feeding)
        if move == FEED:
            await asyncio.shield(feeding)
            attempt.count_request()

    def check(self):
        self.require(len(self.feedings) <= 1, "a tool ran twice")
        asked = [attempt.member for attempt in self.attempts]
        self.require(len(set(asked)) == len(asked), "a member was asked twice")
        self.world.seen["takeovers"] += any(attempt.took_over for attempt in self.attempts)
        if self.cut_short:
            return
        answers = [attempt for attempt in self.attempts if attempt.outcome is Outcome.ANSWERED]
        if (winner := self.task.result()) is not None:
            self.require(answers == [winner], "not one answer was kept")
            self.require(winner.reply == winner.member.entity_id, "got another's reply")
            self.require(winner not in self.speakers[:-1], "the last words were another's")
            self.world.seen["early starts that won"] += winner.trace.early
            return
        # One that stalled and was overtaken is cancelled, whatever becomes of the next.
        overtaken = {old for old, new in pairwise(self.speakers) if new.took_over}
        self.require({*self.could_answer} <= overtaken, "was lost, though a member could answer")


class RaceWalk(World):
    def __init__(self, seed):
        super().__init__(seed)
        self.names = [f"{account}.model" for account in "abcde"[: self.random.randint(2, 5)]]
        self.opaque = {name for name in self.names if self.chance(0.15)}
        self.today, self.counts, self.refused = None, Counter(), set()
        self.pools = [Pool(self)]
        self._configure()

    def steps(self):
        return [self.call, self.wait] * 8 + [self.cancel, self.reset, self.jump] * 2 + [self.reload]

    def _configure(self):
        policy = Policy(
            strategy=self.pick(list(Strategy)), timeout=DEADLINE, early_start=self.chance(0.9)
        )
        members = [
            MemberSettings(
                key=name,
                entity_id=name,
                daily_limit=self.pick([1000, 6, 15]),
                hard_limit=self.chance(0.25),
                standby=self.chance(0.25),
            )
            for name in self.random.sample(self.names, len(self.names))
        ]
        self.pools[0].configure(policy, members)

    def roll(self):
        today = self.now().date
        if self.today is not None and today > self.today:
            self.counts.clear()
        self.today = today

    def _has_room(self, member):
        return self.counts[member] < member.settings.daily_limit

    def count(self, call, member, *, first):
        self.roll()
        if first and not self._has_room(member):
            self.seen["soft limits passed"] += 1
            strict = member.settings.hard_limit or member.settings.standby
            call.require(not strict, "passed a hard limit")
            others = {*self.members} - {attempt.member for attempt in call.attempts} - self.refused
            call.require(not any(map(self._has_room, others)), "passed a limit, and one had room")
        self.counts[member] += 1

    async def call(self):
        for _ in range(self.pick([1, 1, 4])):
            Turn(self, self.pools[0]).start()

    async def wait(self):
        await asyncio.sleep(self.pick([0.01, 1, 6, 25]))

    async def reset(self):
        if clear := self.chance(0.5):
            self.counts.clear()
        if not self.running_calls:
            self.refused.clear()
        for member in self.members:
            member.reset(clear_counters=clear)

    async def reload(self):
        self._configure()

    async def jump(self):
        self.catch_up()
        self.move_clock()
        self.catch_up()

    def check_the_end(self):
        for call in self.calls:
            call.check()
        for member in self.members:
            self.require(member.today(self.now()).requests == self.counts[member], "miscounted")
