"""A countdown that can be held."""

import asyncio
from collections.abc import Callable


class Deadline:
    """Calls back once its seconds have run, not counting the time that it was held."""

    def __init__(self, seconds: float, expire: Callable[[], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._seconds = self._left = seconds
        self._expire = expire
        self._holds: set[object] = set()
        self._due = self._loop.time() + seconds
        self._timer: asyncio.TimerHandle | None = self._loop.call_at(self._due, self._check)

    def restart(self) -> None:
        """Count from the full time again. This runs for every word, so it sets no timer."""
        self._left = self._seconds
        self._due = self._loop.time() + self._seconds

    def hold(self, reason: object) -> None:
        """Stop counting until every reason is released."""
        if not self._holds:
            self._left = self._due - self._loop.time()
        self._holds.add(reason)

    def release(self, reason: object) -> None:
        """Count on, if nothing else holds it."""
        if reason not in self._holds:
            return
        self._holds.remove(reason)
        if not self._holds:
            self._due = self._loop.time() + self._left
            self._timer = self._timer or self._loop.call_at(self._due, self._check)

    def cancel(self) -> None:
        """Stop for good."""
        self._holds.add(self)
        if self._timer is not None:
            self._timer.cancel()

    def _check(self) -> None:
        assert self._timer is not None
        set_for, self._timer = self._timer.when(), None
        if self._holds:
            return
        if self._due > set_for:
            self._timer = self._loop.call_at(self._due, self._check)
        else:
            self._expire()
