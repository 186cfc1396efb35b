"""What every stand-in server can do."""

from abc import ABC, abstractmethod
from typing import Self


class Server(ABC):
    """A server that keeps its port when it is stopped and started again."""

    port = 0

    @abstractmethod
    async def start(self) -> None:
        """Accept connections."""

    @abstractmethod
    async def stop(self) -> None:
        """Drop the open connections, and refuse new ones."""

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()
