"""A stream that is read once and can be heard by several members, each from the start."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Iterator, Sized
from contextlib import contextmanager
import math
from typing import TYPE_CHECKING, Any

from ..const import DOMAIN
from ..routing.call import Call, Unanswered

if TYPE_CHECKING:
    from ..coordinator import PoolCoordinator


class Reader[T]:
    """One member's place in the stream. Subclasses time their attempt by what happens to it."""

    position = 0
    closed = False

    def waiting(self) -> None:
        """Note that the member wants more than there is yet."""

    def received(self, chunk: T) -> None:
        """Note that the member is given a chunk."""

    def lagging(self) -> None:
        """Note that the buffer is full of what this member has not read."""

    def source_ended(self) -> None:
        """Note that all of the input has arrived."""


class Replay[T: Sized]:
    """Keeps up to `limit` of a source. Past that it only passes chunks on to those reading."""

    def __init__(self, source: AsyncIterable[T], limit: float = math.inf) -> None:
        self.chunks: dict[int, T] = {}
        self._source, self._limit = source, limit
        self._first = self._count = self._held = 0
        self._ended = False
        self._readers: list[Reader[T]] = []
        self._arrived, self._consumed = asyncio.Event(), asyncio.Event()

    @property
    def whole(self) -> bool:
        """Tell whether a new reader would get everything."""
        return self._first == 0

    def left_midway(self, reader: Reader[T]) -> bool:
        """Tell whether a reader has had some of the source, but not all that there will be."""
        return reader.position > 0 and (reader.position < self._count or not self._ended)

    @contextmanager
    def flowing(self, pool: PoolCoordinator, call: Call[Any]) -> Iterator[None]:
        """Read the source in a task of its own.

        Its end is then noticed even if no member reads, and no member can cancel or close it.
        """
        pump = pool.config_entry.async_create_background_task(
            pool.hass, self._pump(call), f"{DOMAIN} input"
        )
        try:
            yield
        finally:
            pump.cancel()

    @contextmanager
    def read_by(self, reader: Reader[T]) -> Iterator[AsyncGenerator[T]]:
        """Give a member its own stream."""
        self._readers.append(reader)
        if self._ended:
            reader.source_ended()
        self._consumed.set()  # If the buffer is already full, this reader has to hear of it.
        try:
            yield self._stream(reader)
        finally:
            reader.closed = True
            self._readers.remove(reader)
            self._arrived.set()

    async def _pump(self, call: Call[Any]) -> None:
        try:
            async for chunk in self._source:
                self.chunks[self._count] = chunk
                self._count += 1
                self._held += len(chunk)
                self._arrived.set()
                if self._held > self._limit:
                    await self._make_room()
        except asyncio.CancelledError:
            call.abort(Unanswered("interrupted"))
            raise
        except Exception as error:  # noqa: BLE001  The caller gets its own error back.
            call.abort(error)
            return
        self._ended = True
        self._arrived.set()
        for reader in self._readers:
            reader.source_ended()

    async def _make_room(self) -> None:
        while True:
            read_by_all = min((reader.position for reader in self._readers), default=0)
            while self._first < read_by_all:
                self._held -= len(self.chunks.pop(self._first))
                self._first += 1
            if self._held <= self._limit:
                return
            for reader in self._readers:
                reader.lagging()
            self._consumed.clear()
            await self._consumed.wait()

    async def _stream(self, reader: Reader[T]) -> AsyncGenerator[T]:
        while not reader.closed:
            if reader.position < self._count:
                chunk = self.chunks[reader.position]
                reader.position += 1
                reader.received(chunk)
                self._consumed.set()
                yield chunk
            elif self._ended:
                return
            else:
                reader.waiting()
                self._arrived.clear()
                await self._arrived.wait()
        # A task that outlives its attempt must not take part of the input for all of it.
        raise asyncio.CancelledError
