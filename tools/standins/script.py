"""What a stand-in does with the requests of one account."""

from dataclasses import dataclass, field
from typing import Any

HOST = "127.0.0.1"
PCM = b"\x01\x00" * 2400
"""A tenth of a second at 24 kHz."""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """One response."""

    text: str | None = None
    tool: tuple[str, dict[str, Any]] | None = None
    refusal: str | None = None
    """A key of the dialect's table in `refusals.py`."""
    delay: float = 0
    silent: bool = False
    cut: bool = False
    """Drop the connection after the first words."""


class Steps[T]:
    """Steps that are taken in order. The last one repeats."""

    def __init__(self, usual: T) -> None:
        self._steps = [usual]

    def script(self, *steps: T) -> None:
        self._steps = list(steps)

    def next_step(self) -> T:
        return self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]


@dataclass
class Script(Steps[Reply]):
    """One account: its replies, its quota, and what it has been sent."""

    quota: int | None = None
    requests: list[Any] = field(default_factory=list)
    open_requests: int = 0

    def __post_init__(self) -> None:
        super().__init__(Reply())

    def reply_to(self, request: Any) -> Reply:
        self.requests.append(request)
        if self.quota is not None and len(self.requests) > self.quota:
            return Reply(refusal="quota")
        return self.next_step()
