"""A walk of several pools that share accounts: bursts, budgets, new settings and clock changes."""

import asyncio
from dataclasses import dataclass, replace
from datetime import date

from custom_components.ai_pool.failures.kinds import Kind
from custom_components.ai_pool.routing.clocks import Timing
from custom_components.ai_pool.routing.settings import MemberSettings, Policy, Strategy
from custom_components.ai_pool.routing.status import Reason

from .world import FOR_EVER, Pool, Refusal, WalkCall, World

NAMES = ["a.small", "a.large", "b.small", "c.small"]
REFUSALS = [
    (Kind.CAPACITY, {}),
    (Kind.CAPACITY, {"wait": 7}),
    (Kind.CAPACITY, {"wait": 50, "rpm_limit": 2}),
    (Kind.QUOTA, {"wait": 40}),
    (Kind.QUOTA, {}),
    (Kind.TRANSIENT, {}),
    (Kind.TRANSIENT, {"never_connected": True}),
]
ROUNDING = 0.001
LONGEST_DELAY = 0.3
"""From when a member is ready until a call that waits for it goes."""


@dataclass(eq=False)
class Sent:
    """The walk's own record of a request."""

    account: str
    model: str
    date: int
    time: float | None
    """None once it is a minute old."""
    requests: int = 1
    tokens: int = 0


class Task(WalkCall):
    timing = Timing(shortest_head_start=10)

    def __init__(self, world, pool):
        super().__init__(world, pool)
        self.max_wait = pool.router.policy.max_wait
        self.unfit = {name for name in NAMES if world.chance(0.1)}
        self.waited, self.idle_since, self._running = 0, world.loop.time(), 0

    async def _route(self):
        try:
            return await super()._route()
        finally:
            self._count_waiting()
            self.world.seen["calls that waited"] += self.waited > 1

    def _count_waiting(self):
        if not self._running:
            self.waited += self.world.loop.time() - self.idle_since
        self.require(self.waited <= self.max_wait + ROUNDING, f"waited {self.waited} s")

    def fits(self, member):
        return member.entity_id not in self.unfit

    def could_go(self):
        """Tell whether it waits, although a member that it may ask is ready."""
        world, policy = self.world, self.pool.router.policy
        if self._running or self.task.done() or self.idle_since == world.loop.time():
            return False
        kinds = {attempt.member: attempt.trace.kind for attempt in self.attempts}
        return len(self.attempts) < policy.max_attempts and any(
            member.standing(world.now()).ready
            for member in self.pool.members
            if self.fits(member) and kinds.get(member, Kind.CAPACITY) is Kind.CAPACITY
        )

    def count_request(self, member, *, first):
        self._count_waiting()
        if self.max_wait:
            earlier = self.world.calls[: self.number]
            self.require(not any(call.could_go() for call in earlier), "passed an earlier call")
        self._sent = self.world.count(self, member)
        return super().count_request(member, first=first)

    async def ask(self, attempt):
        world, sent = self.world, self._sent
        self.attempts.append(attempt)
        self._running += 1
        try:
            await asyncio.sleep(world.pick([0.1, 0.1, 1, 1, 4, 12, FOR_EVER]))
        finally:
            self._running -= 1
            self.idle_since = world.loop.time()
        if world.chance(0.25):
            kind, facts = world.pick(REFUSALS)
            sent.requests -= "never_connected" in facts
            raise Refusal(kind, **facts)
        sent.tokens = 100
        attempt.requests[-1].add_tokens(70, 30, traced=True)
        return attempt.member.entity_id


class LineWalk(World):
    def __init__(self, seed):
        super().__init__(seed)
        self.sent = []
        self.pools = [Pool(self) for _ in range(self.random.randint(1, 3))]
        for pool in self.pools:
            self._configure(pool)

    def steps(self):
        rare = [self.cancel, self.reset, self.reload, self.jump, self.reload_member]
        return [self.call] * 3 + [self.wait] * 7 + rare

    def _configure(self, pool):
        pick = self.pick
        policy = Policy(
            strategy=pick(list(Strategy)),
            cooldown=pick([5, 60]),
            max_attempts=pick([2, 12, 12]),
            timeout=40,
            max_wait=pick([0, 30, 60.1, 120, 120, 600]),
        )
        members = [
            MemberSettings(
                key=name,
                entity_id=name,
                rpm_limit=pick([0, 1, 2, 3]),
                hard_limit=self.chance(0.3),
                standby=self.chance(0.15),
                budgets=[self._budget() for _ in range(pick([0, 0, 1, 2]))],
            )
            for name in self.random.sample(NAMES, pick([1, 2, 2, 3]))
        ]
        pool.configure(policy, members)

    def _budget(self):
        counts, amount = self.pick([("requests", 5), ("requests", 20), ("tokens", 1000)])
        period, renews_on = self.pick([("day", 1), ("month", 1), ("month", 28)])
        return {"amount": amount, "counts": counts, "period": period, "renews_on": renews_on}

    def roll(self):
        """Let old requests leave the minute. What a clock set back puts in the future is now."""
        now = self.now()
        for sent in self.sent:
            sent.date = min(sent.date, now.date)
            if sent.time is not None:
                sent.time = min(sent.time, now.time) if sent.time > now.time - 60 else None

    def count(self, call, member):
        self.roll()
        now, settings, (account, model) = self.now(), member.settings, member.entity_id.split(".")
        ours = [sent for sent in self.sent if sent.account == account]
        for budget in settings.budgets:
            first = now.date
            while (
                budget["period"] == "month" and date.fromordinal(first).day != budget["renews_on"]
            ):
                first -= 1
            used = sum(getattr(sent, budget["counts"]) for sent in ours if sent.date >= first)
            call.require(used < budget["amount"], "started on a spent budget")
        if settings.rpm_limit and (settings.hard_limit or settings.standby):
            used = sum(sent.requests for sent in ours if sent.model == model and sent.time)
            call.require(used < settings.rpm_limit, "passed a hard limit")
        self.sent.append(sent := Sent(account, model, now.date, now.time))
        return sent

    async def after_step(self):
        await asyncio.sleep(ROUNDING)
        self.seen["spent budgets"] += any(
            member.standing(self.now()).reason is Reason.BUDGET for member in self.members
        )
        if late := {call: len(call.attempts) for call in self.running_calls if call.could_go()}:
            await asyncio.sleep(LONGEST_DELAY)
            for call, attempts in late.items():
                forgotten = len(call.attempts) == attempts and call.could_go()
                call.require(not forgotten, "waits for a member that is ready")

    async def call(self):
        for _ in range(self.pick([1, 2, 6])):
            Task(self, self.pick(self.pools)).start()

    async def wait(self):
        await asyncio.sleep(self.pick([0.1, 2, 10, 30, 60]))

    async def reset(self):
        member, clear = self.pick(self.members), self.chance(0.3)
        if clear:
            account = member.profile.source.account
            self.sent = [sent for sent in self.sent if sent.account != account]
        member.reset(clear_counters=clear)

    async def reload(self):
        self.seen["reloads under waiting calls"] += (pool := self.pick(self.pools)).router.waiting
        self._configure(pool)

    async def reload_member(self):
        member = self.pick(self.members)
        for absence, seconds in ((Reason.NOT_LOADED, self.pick([1, 45])), (None, 0)):
            member.update(member.settings, replace(member.profile, absence=absence))
            self.line.members_changed()
            await asyncio.sleep(seconds)

    async def jump(self):
        self.catch_up()
        await asyncio.sleep(ROUNDING)
        self.move_clock()
        await self.call()  # Nothing has told the line yet.
        self.catch_up()

    def check_the_end(self):
        for call in self.calls:
            last = {}
            for attempt in call.attempts:
                if before := last.get(attempt.member):
                    self.seen["members asked again"] += 1
                    allowed = call.max_wait and before.trace.kind is Kind.CAPACITY
                    call.require(allowed, "asked a member twice")
                last[attempt.member] = attempt
