"""What a provider allows for one model on one account: its count, its waits and its limits."""

from dataclasses import dataclass, field
import math

from .counters import Daily, Second, for_writing, last_minute
from .periods import MINUTE, Moment

_SHORTEST_COOLDOWN, _LONGEST_COOLDOWN = 1, 3600
_MOST_DOUBLINGS = 3
_SHARE_BEFORE_TRIAL = 0.1
_FIRST_REST, _LONGEST_REST = MINUTE, 30 * MINUTE
_LEARNED_RPM_LASTS = 7 * 86400


@dataclass(slots=True)
class Wait:
    """A time in which requests are likely to be refused."""

    since: float = 0
    until: float = 0
    stated: bool = False
    """The provider named its end."""
    tried: bool = False
    """A request was sent in it."""

    def end(self, now: Moment) -> float | None:
        """Return its end, or None if it is over. A clock set back does not make it longer."""
        if self.until <= now.time:
            self.until = 0
            return None
        if now.time < self.since:
            self.since, self.until = now.time, now.time + self.until - self.since
        return self.until


@dataclass(slots=True)
class ProviderDay(Daily):
    """One day on the provider's clock."""

    requests: int = 0
    answered: int = 0
    last_used: float = 0


@dataclass(slots=True)
class Allowance:
    """Shared by every member that draws on it, in any pool. It outlives them."""

    day: ProviderDay = field(default_factory=ProviderDay)
    window: list[Second] = field(default_factory=list)
    cooldown: Wait = field(default_factory=Wait)
    refusals: int = 0
    """Cooldowns of the pool's own length since the last success."""
    spent: Wait = field(default_factory=Wait)
    """The provider said that the quota is spent."""
    rest: Wait = field(default_factory=Wait)
    """It said so again, and is not even a last resort."""
    rest_length: float = 0
    learned_rpm: int | None = None
    learned_rpm_at: float = 0
    learned_daily: int | None = None

    @property
    def is_tight(self) -> bool:
        """Tell whether the home has run into one of its limits."""
        return bool(self.learned_rpm or self.learned_daily)

    def today(self, now: Moment) -> ProviderDay:
        """Start a new day if one is due, and return its counts. `now` is the provider's."""
        self.day = for_writing(self.day, now)
        return self.day

    def start_cooldown(self, now: Moment, usual: float, stated: float | None) -> None:
        """Note a refusal for lack of capacity."""
        ends = self.cooldown.end(now)
        if stated is not None:
            length = min(max(stated, _SHORTEST_COOLDOWN), _LONGEST_COOLDOWN)
            self.cooldown = Wait(now.time, now.time + length, stated=True)
            return
        # Requests that were already on their way are refused too. They double nothing.
        if not (self.refusals and ends):
            self.refusals += 1
        until = now.time + usual * 2 ** min(self.refusals - 1, _MOST_DOUBLINGS)
        if until > (ends or 0):
            self.cooldown = Wait(now.time, until, tried=bool(ends) and self.cooldown.tried)

    @property
    def trial_at(self) -> float:
        """Return from when the cooldown may be put to the test: once, and only if it is a guess."""
        wait = self.cooldown
        if wait.stated or wait.tried:
            return math.inf
        return wait.since + _SHARE_BEFORE_TRIAL * (wait.until - wait.since)

    def mark_spent(self, now: Moment, until: float, *, stated: bool, again: bool) -> None:
        """Note a spent quota. `again` says that the request was sent as a last resort."""
        if not self.spent.end(now):
            self.rest_length = 0
        self.spent = Wait(now.time, until, stated)
        if again and not self.rest.end(now):
            self.rest_length = min(2 * self.rest_length or _FIRST_REST, _LONGEST_REST)
            self.rest = Wait(now.time, now.time + self.rest_length)
        self.rest.until = min(self.rest.until, until)

    def succeeded(self, sent_at: float) -> None:
        """End the waits. A request that was sent before a limit was reached says nothing of it."""
        self.refusals = 0
        if not self.cooldown.stated or sent_at >= self.cooldown.since:
            self.cooldown.until = 0
        if sent_at >= self.spent.since:
            self.spent.until = self.rest.until = 0

    def learn(self, now: Moment, rpm: int | None, daily: int | None) -> None:
        """Take the limits that a refusal stated."""
        if rpm:
            self.learned_rpm, self.learned_rpm_at = rpm, now.time
        self.learned_daily = daily or self.learned_daily

    def current_rpm(self, now: Moment) -> int | None:
        """Return the learned per-minute limit, unless it is too old."""
        if self.learned_rpm and now.time - self.learned_rpm_at > _LEARNED_RPM_LASTS:
            self.learned_rpm = None
        return self.learned_rpm

    def forget_passed_limits(self, now: Moment) -> None:
        """Forget a learned limit once more requests were answered. `now` is the provider's."""
        if self.learned_daily and self.today(now).answered > self.learned_daily:
            self.learned_daily = None
        if self.learned_rpm and self.learned_rpm < sum(
            second.answered for second in last_minute(self.window, now)
        ):
            self.learned_rpm = None

    def take_in(self, now: Moment, requests: int, marks: Allowance) -> None:
        """Add requests and marks that were kept elsewhere. `now` is the provider's."""
        self.today(now).requests += requests
        self.window = sorted([*self.window, *marks.window], key=lambda second: second.time)
        self.cooldown = max(self.cooldown, marks.cooldown, key=lambda wait: wait.until)
        self.spent = max(self.spent, marks.spent, key=lambda wait: wait.until)
        self.refusals = max(self.refusals, marks.refusals)

    def reset(self) -> None:
        """End every wait, and forget the learned per-minute limit."""
        self.cooldown, self.spent, self.rest = Wait(), Wait(), Wait()
        self.refusals, self.learned_rpm = 0, None

    def clear_counts(self) -> None:
        """Forget today."""
        self.day, self.window = ProviderDay(), []
