"""What the router needs to know about one call."""

from abc import ABC, abstractmethod
import asyncio
from dataclasses import replace
import time
from typing import Any

from ..failures.classifier import judge
from ..failures.kinds import Kind, Verdict
from ..failures.quotes import CallerWords
from ..failures.redaction import one_line
from ..usage.request import Request
from .attempt import Attempt
from .clocks import Timing
from .member import Member
from .outcomes import MemberFailed, NoAnswer
from .pace import Size


class Call[T](ABC):
    """One request to a pool."""

    timing: Timing
    context: Any = None
    """Who made the call. Routing only passes it on."""
    task_name: str | None = None
    for_image = False
    is_speech = False
    """Its text is to be spoken, and so counts against a budget of characters."""

    def __init__(self) -> None:
        self.changed = asyncio.Event()
        """Set whenever the router has something to look at."""
        self.error: BaseException | None = None

    def abort(self, error: BaseException) -> None:
        """End the call with an error that is no member's fault."""
        self.error = self.error or error
        self.changed.set()

    @abstractmethod
    def fits(self, member: Member) -> bool:
        """Tell whether a member can do this call now."""

    @abstractmethod
    async def ask(self, attempt: Attempt[T]) -> T:
        """Ask one member. Take the floor before anything reaches the caller or the home."""

    @abstractmethod
    def deadline_message(self, seconds: float) -> str:
        """Return the sentence for a missed deadline."""

    def size(self) -> Size | None:
        """Return the size of the request, or None if nothing should be learned from it."""
        return None

    def characters(self) -> int:
        """Return the length of the caller's text, if all of it is there."""
        return 0

    def words(self) -> CallerWords:
        """Return all that was said so far, to keep it out of verdicts and messages."""
        return CallerWords()

    def prefers(self, member: Member) -> bool:
        """Tell whether a member goes before the others if it is healthy."""
        return False

    def may_be_opaque(self, member: Member) -> bool:
        """Tell whether a member may act without asking for the floor."""
        return False

    async def clear_floor(self, attempt: Attempt[T]) -> None:  # noqa: B027  Most leave nothing.
        """Wait for what an attempt left running, before another may have an effect."""

    def count_request(self, member: Member, *, first: bool) -> Request:
        """Count one request to a member. Only the first carries the caller's text."""
        chars = self.characters() if first else 0
        return member.count_request(chars, spoken=self.is_speech, for_image=self.for_image)

    def judge(self, member: Member, error: BaseException, deadline: float | None) -> Verdict:
        """Judge a failure. `deadline` is given if the attempt missed it."""
        if isinstance(error, NoAnswer):
            verdict = Verdict(error.kind, one_line(str(error)))
        else:
            verdict = judge(error, self.words(), time.time(), member.origin)
        if deadline is not None:
            # A library that was sleeping on a refusal leaves that refusal behind the cancellation.
            if verdict.kind in (Kind.CAPACITY, Kind.QUOTA):
                return verdict
            return Verdict(Kind.TRANSIENT, self.deadline_message(deadline), timed_out=True)
        if isinstance(error, asyncio.CancelledError):
            return replace(verdict, kind=Kind.TRANSIENT)
        if isinstance(error, MemberFailed) and error.kind:
            return replace(verdict, kind=error.kind)
        return verdict
