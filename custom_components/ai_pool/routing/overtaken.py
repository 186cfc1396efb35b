"""Attempts that lost their call in silence, and run on.

They let a cold model load, they show when a member is back, and they bring the true cause of a
failure. A member keeps at most two: its oldest, and one that began after that was overtaken. The
second is needed because the oldest may hang for good.
"""

import asyncio
from dataclasses import dataclass
from typing import Any

from .attempt import Attempt
from .member import Member


@dataclass(frozen=True, slots=True)
class _Kept:
    attempt: Attempt[Any]
    began: float
    overtaken_at: float
    overdue_at: float


class Overtaken:
    """The overtaken attempts of one pool."""

    def __init__(self) -> None:
        self._kept: dict[Member, list[_Kept]] = {}

    def keep_or_cancel(self, attempt: Attempt[Any], head_start: float) -> None:
        """Take an attempt that was just overtaken. `head_start` is its member's usual one."""
        now = asyncio.get_running_loop().time()
        clocks = attempt.clocks
        new = _Kept(attempt, clocks.began, now, (clocks.input_ended or now) + head_start)
        known = [*self._kept.get(attempt.member, ()), new]
        oldest = min(known, key=lambda kept: kept.began)
        later = [kept for kept in known if kept is not oldest and kept.began >= oldest.overtaken_at]
        # The second stays while it may still answer. If it gave way to each newer one, a member
        # that is back would never finish a request while calls overlap.
        second = [kept for kept in later if kept.overdue_at > now][:1] or later[-1:]
        self._kept[attempt.member] = staying = [oldest, *second]
        attempt.overtake()
        for kept in known:
            if kept not in staying:
                kept.attempt.cancel()

    def remove(self, attempt: Attempt[Any]) -> None:
        """Forget an attempt that has ended."""
        if rest := [k for k in self._kept.pop(attempt.member, ()) if k.attempt is not attempt]:
            self._kept[attempt.member] = rest
