"""An event loop whose clocks jump ahead whenever it would sleep, so that a week takes a minute.

Loopback sockets work as usual: what was written can be read before the clocks move. Work in the
loop's executor takes no simulated time. The clocks do not wait for another process.
"""

import asyncio
from collections.abc import Callable, Coroutine
from datetime import datetime
import selectors
import time
from typing import Any, override
from unittest.mock import patch

import time_machine


class _Clock(selectors.DefaultSelector):
    """Moves the time on where a selector would wait."""

    def __init__(self, move_to: Callable[[float], None]) -> None:
        super().__init__()
        self._move_to, self._start = move_to, time.time()
        self.elapsed, self.jumps, self.threads = 0.0, 0, 0

    @override
    def select(self, timeout: float | None = None) -> list[Any]:
        if (events := super().select(0)) or timeout == 0:
            return events
        if self.threads or timeout is None:
            return super().select(0.05)
        self.jumps += 1
        self.elapsed += timeout + 1e-6  # Just past the timer, whatever the rounding.
        self._move_to(self._start + self.elapsed)
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, clock: _Clock) -> None:
        super().__init__(clock)
        self.clock = clock

    @override
    def run_in_executor(self, *args: Any) -> asyncio.Future[Any]:
        def done(_: object) -> None:
            self.clock.threads -= 1

        future = super().run_in_executor(*args)
        self.clock.threads += 1
        future.add_done_callback(done)
        return future

    @override
    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        """Wait for the threads with no time-out, which would pass at once."""
        await super().shutdown_default_executor()


def wake_ups() -> int:
    """Return how often a timer has woken the running loop."""
    return asyncio.get_running_loop().clock.jumps


def run[T](main: Coroutine[Any, Any, T], start: datetime | None = None) -> T:
    """Run a coroutine on simulated time, from `start` or else from now."""
    with time_machine.travel(start.timestamp() if start else time.time(), tick=False) as traveller:
        clock = _Clock(traveller.move_to)
        with patch.object(time, "monotonic", lambda: 1000 + clock.elapsed):
            return asyncio.run(main, loop_factory=lambda: _Loop(clock))
