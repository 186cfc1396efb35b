"""What a stand-in does with the requests of one account."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

HOST = "127.0.0.1"
PCM = b"\x01\x00" * 2400
"""A tenth of a second at 24 kHz."""


class Raw(NamedTuple):
    """An HTTP response. A body that is a string is sent as it is, and any other as JSON."""

    status: int
    body: Any = ""
    headers: Mapping[str, str] = MappingProxyType({})


class Limit(NamedTuple):
    """A limit that was passed, and the seconds to wait."""

    requests: int
    period: Literal["minute", "day"]
    wait: int = 25
    model: str | None = None
    """The model that the refusal names, if not the one that was asked."""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """One response."""

    text: str | None = None
    tool: tuple[str, dict[str, Any]] | None = None
    """A tool and its arguments. For a Wyoming agent, an intent and its slots."""
    thinking: str | None = None
    """Comes before the text. With `text=""`, the reply is thinking alone."""
    sealed: str | None = None
    """Reasoning that only its maker can read: OpenAI's encrypted content, Gemini's signature."""
    tokens: tuple[int, int] | None = None
    """The input and output tokens to report."""
    refusal: str | None = None
    """A key of the dialect's table in `refusals.py`."""
    limit: Limit | None = None
    """Refuse, and state this limit."""
    raw: Raw | None = None
    retried: bool = False
    """Let OpenAI's library repeat a refused request by itself, as it does with real providers."""
    declines: bool = False
    """A Wyoming agent answers `not-handled`."""
    delay: float = 0
    silent: bool = False
    cut: bool = False
    """Drop the connection after the first words."""
    stall: bool = False
    """Fall silent after the first words."""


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
    models: dict[str, Script] = field(default_factory=dict)
    """The account's models that follow a script of their own."""

    def __post_init__(self) -> None:
        super().__init__(Reply())

    def reply_to(self, request: Any) -> Reply:
        self.requests.append(request)
        if self.quota is not None and len(self.requests) > self.quota:
            return Reply(refusal="quota")
        return self.next_step()
