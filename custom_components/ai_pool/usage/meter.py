"""One member's view of its allowance and its account. Only this file interprets a limit."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
import math
from typing import NamedTuple

from ..failures.kinds import Kind, Verdict
from .account import Spending
from .allowance import Allowance
from .counters import Usage, last_minute, this_second
from .limits import Balance, Limit, Period, Unit
from .periods import MINUTE, Moment, month_around, start_of
from .registry import Registry, Source
from .request import Request


class Cause(Enum):
    """What can hold a member back."""

    BUDGET = auto()
    DAILY_LIMIT = auto()
    QUOTA = auto()
    REST = auto()
    COOLDOWN = auto()
    MINUTE_LIMIT = auto()


class Hold(NamedTuple):
    """One thing that holds a member back now."""

    cause: Cause
    until: float
    certain: bool = False
    """A request before then is bound to be refused, and one after it is likely to be answered."""
    trial_at: float = math.inf
    """From then on, one request may find out whether it still holds."""


_CAUSE_BY_PERIOD = {Period.DAY: Cause.DAILY_LIMIT, Period.MINUTE: Cause.MINUTE_LIMIT}


def _dates(budget: Limit, now: Moment) -> tuple[int, int]:
    """Return the first date of a budget's present period, and of its next."""
    if budget.period is Period.MONTH:
        return month_around(now.date, budget.renews_on)
    return now.date, now.date + 1


def _waits(allowance: Allowance, now: Moment) -> list[Hold]:
    waits = {Cause.QUOTA: allowance.spent, Cause.REST: allowance.rest}
    holds = [
        Hold(cause, until, wait.stated) for cause, wait in waits.items() if (until := wait.end(now))
    ]
    if until := allowance.cooldown.end(now):
        holds.append(Hold(Cause.COOLDOWN, until, allowance.cooldown.stated, allowance.trial_at))
    return holds


class Meter:
    """Counts a member's requests, and measures them against its limits."""

    def __init__(self, registry: Registry, source: Source, limits: Sequence[Limit]) -> None:
        self.model, self.provider = source.model, source.provider
        self.account = registry.account(source)
        self.allowance = registry.allowance(source)
        self.budgets = [limit for limit in limits if limit.is_budget]
        self._declared = {limit.period: limit for limit in limits if not limit.is_budget}
        # These two hold only waits: those that are about one model, or about images.
        self._model = registry.model_allowance(source)
        self._images = registry.image_allowance(source)
        self._for_text = [self.allowance]
        if self._model is not self.allowance:
            self._for_text.append(self._model)
        self._for_images = [*self._for_text, self._images]

    def limit_for(self, period: Period, now: Moment) -> Limit | None:
        """Return the provider's limit of requests a minute or a day. A declared one wins."""
        if declared := self._declared.get(period):
            return declared
        allowance = self.allowance
        learned = allowance.learned_daily if period is Period.DAY else allowance.current_rpm(now)
        return Limit(learned, Unit.REQUESTS, period, learned=True) if learned else None

    def balance_for(self, period: Period, now: Moment) -> Balance | None:
        """Return how the provider's limit for a minute or a day stands, if one is known."""
        limit = self.limit_for(period, now)
        return None if limit is None else self.balance(limit, now)

    def balance(self, limit: Limit, now: Moment) -> Balance:
        """Return how any limit stands."""
        if limit.is_budget:
            first, following = _dates(limit, now)
            used, estimated = self.account.total(limit.counts, first, now)
            since, resets_at = start_of(first, now.zone), start_of(following, now.zone)
            return Balance(limit, used, since, resets_at, self.account.last_used, estimated)
        if limit.period is Period.DAY:
            now = now.seen_from(self.provider.zone)
            day, since = self.allowance.today(now), start_of(now.date, now.zone)
            return Balance(limit, day.requests, since, now.midnight, day.last_used)
        used = self._used(limit, now)
        room_at, too_many = now.time, used - limit.amount
        for second in self.allowance.window:
            if too_many < 0:
                break
            room_at, too_many = second.time + MINUTE, too_many - second.requests
        return Balance(limit, used, now.time - MINUTE, room_at)

    def _used(self, limit: Limit, now: Moment) -> float:
        if limit.is_budget:
            return self.account.total(limit.counts, _dates(limit, now)[0], now)[0]
        if limit.period is Period.DAY:
            return self.allowance.today(now.seen_from(self.provider.zone)).requests
        return sum([second.requests for second in last_minute(self.allowance.window, now)])

    def holds(self, now: Moment, *, for_image: bool = False) -> list[Hold]:
        """Return all that holds the member back."""
        holds = []
        # A learned daily limit is left out, so that no free request stays unused.
        daily, minute = self._declared.get(Period.DAY), self.limit_for(Period.MINUTE, now)
        for limit in (*self.budgets, daily, minute):
            if limit is not None and self._used(limit, now) >= limit.amount:
                cause = Cause.BUDGET if limit.is_budget else _CAUSE_BY_PERIOD[limit.period]
                holds.append(Hold(cause, self.balance(limit, now).resets_at, limit is minute))
        for allowance in self._for_images if for_image else self._for_text:
            if allowance.spent.until or allowance.cooldown.until:
                holds += _waits(allowance, now)
        return holds

    def has_room_for_speech(self, characters: int, now: Moment) -> bool:
        """Tell whether a text fits every budget of characters."""
        return all(
            characters <= self.balance(budget, now).left
            for budget in self.budgets
            if budget.counts is Unit.CHARACTERS
        )

    def next_change(self, now: Moment) -> float:
        """Return when a wait or the provider's day ends, or a request leaves the minute."""
        times = [now.seen_from(self.provider.zone).midnight]
        times += [second.time + MINUTE for second in last_minute(self.allowance.window, now)[:1]]
        for allowance in self._for_text:
            times += filter(None, (allowance.spent.end(now), allowance.cooldown.end(now)))
        return min(times)

    def open_request(
        self, now: Moment, usage: Usage, on_count: Callable[[Spending], None], *, for_image: bool
    ) -> Request:
        """Return a request that is ready to be counted."""
        allowance = self.allowance
        day = allowance.today(now.seen_from(self.provider.zone))
        day.last_used = now.time
        for asked in self._for_images if for_image else self._for_text:
            asked.cooldown.tried = True
        return Request(
            now.time,
            for_image,
            bool((self._images if for_image else allowance).spent.end(now)),
            usage.today(now),
            this_second(usage.window, now),
            day,
            this_second(allowance.window, now),
            self.account.open_record(now, self.model or ""),
            on_count,
        )

    def answered(self, requests: Sequence[Request], now: Moment) -> None:
        """Note the requests of an attempt that succeeded."""
        last = requests[-1]
        if last.for_image:
            self._images.succeeded(last.sent_at)
            if self.provider.has_image_model:
                return
        for allowance in self._for_text:
            allowance.succeeded(last.sent_at)
        for request in requests:
            request.count_as_answered()
        self.allowance.forget_passed_limits(now.seen_from(self.provider.zone))

    def refused(self, request: Request, verdict: Verdict, now: Moment, cooldown: float) -> None:
        """Start the wait that a failure calls for, and learn the limits that it states."""
        allowance = self._refused_by(request, verdict)
        if allowance is self.allowance:
            allowance.learn(now, verdict.rpm_limit, verdict.daily_limit)
        if verdict.kind is Kind.CAPACITY:
            allowance.start_cooldown(now, cooldown, verdict.wait)
        elif verdict.kind is Kind.QUOTA:
            returns = now.seen_from(self.provider.zone).midnight
            if verdict.wait is not None:
                returns = now.time + max(verdict.wait, 1)
            stated = verdict.wait is not None and returns <= now.midnight
            allowance.mark_spent(
                now, min(returns, now.midnight), stated=stated, again=request.while_spent
            )

    def _refused_by(self, request: Request, verdict: Verdict) -> Allowance:
        if request.for_image:
            return self._images
        return self._model if verdict.model_only else self.allowance

    def reset(self, *, clear_counters: bool) -> None:
        """End every wait, and forget the counts too if asked."""
        for allowance in self._for_images:
            allowance.reset()
        if clear_counters:
            self.allowance.clear_counts()
            self.account.clear()
