"""When the next member may start beside one that is silent."""

import math
from typing import Any

from .attempt import Attempt
from .call import Call
from .member import Member
from .pace import SUSPECT_HEAD_START

_LONGEST_SHARE_OF_DEADLINE = 0.75


def usual_head_start(call: Call[Any], attempt: Attempt[Any]) -> float:
    """Return the silence that is normal for this member and this request."""
    size, shortest = call.size(), call.timing.shortest_head_start
    if size is None or shortest is None:
        return math.inf
    return attempt.pace.head_start(size, attempt.clocks.seconds, shortest)


def _twice(attempt: Attempt[Any], head_start: float) -> float:
    """Double a head start that was learned. The one for a new member is long already."""
    if not attempt.pace.known:
        return head_start
    return min(2 * head_start, _LONGEST_SHARE_OF_DEADLINE * attempt.clocks.seconds)


def _is_costly(call: Call[Any], member: Member, follower: Member) -> bool:
    """Tell whether a needless start costs money, privacy, or a request that a later call needs."""
    return (
        follower.standby
        or (member.profile.local and not follower.profile.local)
        or (call.timing.saves_requests and follower.meter.allowance.is_tight)
    )


def overdue_at(call: Call[Any], attempt: Attempt[Any], follower: Member | None = None) -> float:
    """Return when a silent attempt has had its head start over the member that follows it."""
    member, since = attempt.member, attempt.clocks.silent_since
    if since is None or call.timing.shortest_head_start is None:
        return math.inf
    if member.health.suspect:
        return since + SUSPECT_HEAD_START
    head_start = usual_head_start(call, attempt)
    if follower is None:
        return since + head_start
    if call.may_be_opaque(follower):  # It could not be stopped if the slow member answered.
        return math.inf
    if _is_costly(call, member, follower):
        return since + _twice(attempt, head_start)
    return since + head_start


def stalls_at(call: Call[Any], attempt: Attempt[Any]) -> float:
    """Return when an attempt that has begun has been silent for too long."""
    if not call.timing.allows_takeover or (since := attempt.clocks.silent_since) is None:
        return math.inf
    return since + _twice(attempt, usual_head_start(call, attempt))
