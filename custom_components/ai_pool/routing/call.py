"""What a platform tells the router about one call, and what can come of it."""

from abc import ABC, abstractmethod
import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from homeassistant.core import Context

from ..failures.kinds import Kind
from ..failures.quotes import CallerWords

if TYPE_CHECKING:
    from ..member import Member
    from .attempt import Attempt


@dataclass(frozen=True, slots=True, kw_only=True)
class Timing:
    """How a platform's attempts are timed."""

    shortest_head_start: float | None = 0.5
    """None where a member always gets its whole deadline."""
    measures_silence: bool = False
    """Output restarts the deadline, and the home's tools hold it."""
    most_deadlines: int | None = None
    streams_input: bool = False
    """The head start waits for `Attempt.input_ended`."""
    timed_from_input: bool = False
    """So does the latency."""
    output_is_final: bool = False
    """Nobody can take over once there has been output."""
    trusts_a_decline: bool = False
    """After a decline, suspect members are not waited for."""


class Call[T](ABC):
    """One request to a pool."""

    timing: Timing
    context: Context | None = None
    task_name: str | None = None
    preferred: Member | None = None
    chars = 0
    """Characters of the caller's text that each attempt sends at its start."""

    def __init__(self) -> None:
        self.stirred = asyncio.Event()
        """Set whenever the router has something to look at."""
        self.error: BaseException | None = None

    def abort(self, error: BaseException) -> None:
        """End the call with an error that is no member's fault."""
        self.error = self.error or error
        self.stirred.set()

    def words(self) -> CallerWords:
        """Return the caller's words, to keep them out of verdicts and messages."""
        return CallerWords()

    @abstractmethod
    def fits(self, member: Member) -> bool:
        """Tell whether a loaded member can do this call now."""

    @abstractmethod
    async def ask(self, attempt: Attempt[T]) -> T:
        """Ask one member. Take the floor before anything reaches the caller or the home."""

    async def clear_floor(self, attempt: Attempt[T]) -> None:  # noqa: B027  Most leave nothing.
        """Wait for what a failed attempt left running, before another may have an effect."""


class Declined(Exception):
    """The member works, but has nothing for this request."""

    def __init__(self, reply: Any) -> None:
        super().__init__()
        self.reply = reply


class MemberFailed(Exception):
    """The member returned, but not with an answer."""

    def __init__(self, message: str, kind: Kind | None = None, reply: Any = None) -> None:
        """`kind` overrules the classifier; `reply` is returned if nobody does better."""
        super().__init__(message)
        self.kind = kind
        self.reply = reply


class Unanswered(Exception):
    """The pool has nothing to return."""

    def __init__(self, reason: str, failures: str = "") -> None:
        """`reason` is a translation key; `failures` names each member's kind of failure."""
        super().__init__(reason)
        self.reason = reason
        self.failures = failures
