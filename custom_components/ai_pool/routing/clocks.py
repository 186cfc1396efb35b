"""The clocks of one attempt: its deadlines, and how long it has been silent."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from .deadline import Deadline


@dataclass(frozen=True, slots=True, kw_only=True)
class Timing:
    """How the attempts of one type of call are timed."""

    shortest_head_start: float | None = 0.5
    """None where a member always gets its whole deadline."""
    measures_silence: bool = False
    """Output restarts the deadline, and the home's tools pause it."""
    most_deadlines: int | None = None
    streams_input: bool = False
    """The head start runs from the end of the input."""
    timed_from_input: bool = False
    """Measure latency from the end of the input."""
    output_is_final: bool = False
    """Nobody can take over once there has been output."""
    allows_takeover: bool = False
    """Another member may take over from one that falls silent after it has begun."""
    saves_requests: bool = False
    """A request from a tight allowance is worth more than a quicker answer."""


class Clocks:
    """Times are the event loop's."""

    def __init__(self, timing: Timing, seconds: float, expire: Callable[[], None]) -> None:
        self._timing, self.seconds = timing, seconds
        self._time = asyncio.get_running_loop().time
        self.began = self.last_heard = self._time()
        self.input_ended = None if timing.streams_input else self.began
        self.first_output: float | None = None
        self._running_tools = 0
        self.deadline = Deadline(seconds, expire)
        self._deadlines = [self.deadline]
        if timing.most_deadlines:
            self._deadlines.append(Deadline(seconds * timing.most_deadlines, expire))

    @property
    def silent_since(self) -> float | None:
        """Return since when the member owes output. None while it waits for input or a tool."""
        if self.first_output is None:
            return self.input_ended
        return None if self._running_tools else self.last_heard

    @property
    def time_to_first_output(self) -> float | None:
        """Return how long the member took. None until it has output and its input has ended."""
        if self.first_output is None or self.input_ended is None:
            return None
        # Output that came before the input ended took at most the time since the start.
        streamed = self.first_output < self.input_ended
        return self.first_output - (self.began if streamed else self.input_ended)

    @property
    def latency(self) -> float:
        """Return the seconds that the attempt has taken."""
        since = self.input_ended if self._timing.timed_from_input else self.began
        return 0 if since is None else self._time() - since

    def end_input(self) -> None:
        """Note that the member has all that it needs."""
        self.input_ended = self._time()

    def hear(self) -> bool:
        """Note a piece of output, and tell whether it was the first."""
        self.last_heard = self._time()
        if self._timing.measures_silence:
            self.deadline.restart()
        if first := self.first_output is None:
            self.first_output = self.last_heard
        return first

    def tool_started(self) -> None:
        """Do not count the time that one of the home's tools takes."""
        self._running_tools += 1
        if self._timing.measures_silence:
            self.deadline.hold("tools")

    def tool_ended(self) -> None:
        """Count silence again once the last tool has ended."""
        self._running_tools -= 1
        self.hear()
        if not self._running_tools:
            self.deadline.release("tools")

    def pause(self) -> None:
        """Stop counting while the attempt waits for the floor."""
        for deadline in self._deadlines:
            deadline.hold("floor")

    def resume(self) -> None:
        """Count on. The wait for the floor was not silence."""
        self.last_heard = self._time()
        for deadline in self._deadlines:
            deadline.release("floor")

    def stop(self) -> None:
        """Stop for good."""
        for deadline in self._deadlines:
            deadline.cancel()
