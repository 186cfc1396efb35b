"""The ways in which an attempt or a call can end without an answer."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..failures.kinds import Kind


class Outcome(StrEnum):
    """How an attempt or a call ended."""

    RUNNING = "running"
    ANSWERED = "answered"
    DECLINED = "declined"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(slots=True)
class Trace:
    """What the history keeps of an attempt."""

    member: str
    early: bool
    outcome: Outcome = Outcome.RUNNING
    kind: Kind | None = None
    seconds: float | None = None


class Declined(Exception):
    """The member works, but has nothing for this request."""

    def __init__(self, reply: Any, *, sure: bool = False) -> None:
        """`sure` says that there is nothing to answer, as with silence in a recording."""
        super().__init__()
        self.reply, self.sure = reply, sure


class MemberFailed(Exception):
    """The member told of a failure in words, and raised nothing."""

    def __init__(self, words: str, kind: Kind | None = None) -> None:
        """`kind` is used in place of what the words would be judged as."""
        super().__init__(words)
        self.kind = kind


class NoAnswer(Exception):
    """The pool found the member's reply to be no answer. The message is the pool's own."""

    def __init__(self, message: str, kind: Kind = Kind.UNSUPPORTED, reply: Any = None) -> None:
        """`reply` is returned if nobody does better."""
        super().__init__(message)
        self.kind, self.reply = kind, reply


class Unanswered(Exception):
    """The pool has nothing to return."""

    def __init__(self, reason: str, failures: list[tuple[str, Kind]] | None = None) -> None:
        """`reason` is a translation key. `failures` has each member's name and kind of failure."""
        super().__init__(reason)
        self.reason, self.failures = reason, failures or []
