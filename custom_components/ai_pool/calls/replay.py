"""A stream that is read once, and that several members can each read from the start."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Coroutine, Iterator, Sized
from contextlib import contextmanager
import math
from typing import Any

from ..routing.outcomes import Unanswered


class Reader[T]:
    """One member's place in the stream. Subclasses time their attempt by what happens to it."""

    position = 0
    length = 0
    """Of all that it was given."""
    closed = False

    def waiting(self) -> None:
        """Note that the member wants more than there is yet."""

    def moved_on(self) -> None:
        """Note that the member reads again, after `waiting` or `lagging`."""

    def lagging(self) -> None:
        """Note that the buffer is full of what this member has not read."""

    def source_ended(self) -> None:
        """Note that all of the input has arrived."""


class Replay[T: Sized]:
    """Keeps up to `limit` of a source. Past that it only passes chunks on to those reading."""

    def __init__(self, source: AsyncIterable[T], limit: float = math.inf) -> None:
        self.chunks: list[T] = []
        self.length = 0
        """Of all that has arrived."""
        self.ended = False
        self._source, self._limit = source, limit
        self._first = self._dropped = 0
        """The number and the length of the chunks that are no longer kept."""
        self._released = False
        self._readers: list[Reader[T]] = []
        self._arrived, self._consumed = asyncio.Event(), asyncio.Event()

    @property
    def whole(self) -> bool:
        """Tell whether a new reader would get everything."""
        return self._first == 0

    def left_midway(self, reader: Reader[T]) -> bool:
        """Tell whether a reader has had some of the source, but not all that there will be."""
        return reader.position > 0 and (reader.length < self.length or not self.ended)

    @contextmanager
    def flowing(
        self,
        start_task: Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]],
        abort: Callable[[BaseException], None],
    ) -> Iterator[None]:
        """Read the source in a task of its own.

        Its end is then noticed even if no member reads, and no member can cancel or close it.
        """
        pump = start_task(self._pump(abort))
        try:
            yield
        finally:
            pump.cancel()

    def release(self) -> None:
        """Keep only what a member that is still running has yet to read."""
        self._released = True
        self._drop_what_was_read(without_readers=len(self.chunks))

    @contextmanager
    def read_by(self, reader: Reader[T]) -> Iterator[AsyncGenerator[T]]:
        """Give a member its own stream."""
        self._readers.append(reader)
        if self.ended:
            reader.source_ended()
        self._consumed.set()  # If the buffer is already full, this reader has to hear of it.
        try:
            yield self._stream(reader)
        finally:
            reader.closed = True
            self._readers.remove(reader)
            self._arrived.set()
            if self._released:
                self.release()

    async def _pump(self, abort: Callable[[BaseException], None]) -> None:
        keep, arrived = self.chunks.append, self._arrived
        try:
            async for chunk in self._source:
                keep(chunk)
                self.length += len(chunk)
                arrived.set()
                if self.length - self._dropped > self._limit:
                    await self._make_room()
        except asyncio.CancelledError:
            abort(Unanswered("interrupted"))
            raise
        except Exception as error:  # noqa: BLE001  The caller gets its own error back.
            abort(error)
            return
        self.ended = True
        arrived.set()
        for reader in self._readers:
            reader.source_ended()

    def _drop_what_was_read(self, without_readers: int = 0) -> None:
        positions = [reader.position - self._first for reader in self._readers]
        number = min(positions, default=without_readers)
        self._dropped += sum(map(len, self.chunks[:number]))
        self._first += number
        del self.chunks[:number]

    async def _make_room(self) -> None:
        while True:
            self._drop_what_was_read()
            if self.length - self._dropped <= self._limit:
                return
            for reader in self._readers:
                reader.lagging()
            self._consumed.clear()
            await self._consumed.wait()

    async def _stream(self, reader: Reader[T]) -> AsyncGenerator[T]:
        chunks, consumed, waited = self.chunks, self._consumed, False
        while not reader.closed:
            if (index := reader.position - self._first) < len(chunks):
                chunk = chunks[index]
                reader.position += 1
                reader.length += len(chunk)
                if waited or not consumed.is_set():
                    waited = False
                    reader.moved_on()
                    consumed.set()
                yield chunk
            elif self.ended:
                return
            else:
                waited = True
                reader.waiting()
                self._arrived.clear()
                await self._arrived.wait()
        # A task that outlives its attempt must not take part of the input for all of it.
        raise asyncio.CancelledError
