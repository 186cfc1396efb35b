"""How a member stands, and why."""

from collections.abc import Sequence
from enum import StrEnum
import math
from typing import NamedTuple

from ..usage.meter import Cause, Hold


class Status(StrEnum):
    """A member's status: the first of these that holds."""

    MISSING = "missing"
    DISABLED = "disabled"
    UNAVAILABLE = "unavailable"
    EXHAUSTED = "exhausted"
    COOLING = "cooling"
    THROTTLED = "throttled"
    FAILING = "failing"
    HEALTHY = "healthy"


class Reason(StrEnum):
    """Why a member is not asked, where that says more than its status."""

    SWITCHED_OFF = "switched_off"
    ONLY_WHEN = "only_when"
    NOT_LOADED = "not_loaded"
    BUDGET = "budget"
    CANNOT = "cannot"
    STANDBY = "standby"


OUT_OF_REACH = frozenset({Status.MISSING, Status.DISABLED, Status.UNAVAILABLE})

_STATUS_OF = {
    Cause.BUDGET: Status.EXHAUSTED,
    Cause.DAILY_LIMIT: Status.EXHAUSTED,
    Cause.QUOTA: Status.EXHAUSTED,
    Cause.REST: Status.EXHAUSTED,
    Cause.COOLDOWN: Status.COOLING,
    Cause.MINUTE_LIMIT: Status.THROTTLED,
}


class Standing(NamedTuple):
    """A status, with all that routing needs to know about it."""

    status: Status
    reason: Status | Reason
    until: float | None = None
    """When this status ends by itself."""
    ready_at: float = math.inf
    """When nothing holds the member back any more. It is 0 if nothing does now."""
    trial_at: float = math.inf
    """When nothing does but a cooldown that one request may put to the test."""
    last_resort: bool = False
    """It is not ready, but may be asked if nobody else can."""
    worth_waiting: bool = False
    """A request before `ready_at` is bound to be refused."""

    @property
    def ready(self) -> bool:
        """Tell whether routing counts the member as healthy."""
        return not self.ready_at


HEALTHY = Standing(Status.HEALTHY, Status.HEALTHY, ready_at=0, trial_at=0)
FAILING = Standing(Status.FAILING, Status.FAILING, ready_at=0, trial_at=0)


def end_of(status: Status, holds: Sequence[Hold]) -> float | None:
    """Return when the last hold with this status ends, if there is one."""
    return max((hold.until for hold in holds if _STATUS_OF[hold.cause] is status), default=None)


def is_capped(holds: Sequence[Hold], *, strict: bool) -> bool:
    """Tell whether the user forbids a request now. `strict` is for standbys and hard limits."""
    caps = (Cause.BUDGET, Cause.DAILY_LIMIT, Cause.MINUTE_LIMIT) if strict else (Cause.BUDGET,)
    return any(hold.cause in caps for hold in holds)


def held_back(holds: Sequence[Hold], *, strict: bool) -> Standing:
    """Return the standing of a member that limits or waits hold back."""
    causes = {hold.cause for hold in holds}
    status = next(status for cause, status in _STATUS_OF.items() if cause in causes)
    return Standing(
        status,
        Reason.BUDGET if Cause.BUDGET in causes else status,
        until=end_of(status, holds),
        ready_at=max(hold.until for hold in holds),
        trial_at=max(min(hold.until, hold.trial_at) for hold in holds),
        last_resort=Cause.REST not in causes and not is_capped(holds, strict=strict),
        worth_waiting=any(hold.certain for hold in holds),
    )
