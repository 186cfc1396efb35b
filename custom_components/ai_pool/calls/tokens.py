"""Count an attempt's tokens: as its member traces them, or else by an estimate."""

from collections.abc import Mapping
from typing import Any

from ..routing.attempt import Attempt
from ..usage.request import Request

_CHARACTERS_PER_TOKEN = 4
_TRACED = ("input_tokens", "output_tokens", "cached_input_tokens")


def estimate_tokens(request: Request, sent: int, received: int) -> None:
    """Count tokens by the characters that were sent and received."""
    request.add_tokens(
        -(-sent // _CHARACTERS_PER_TOKEN), -(-received // _CHARACTERS_PER_TOKEN), traced=False
    )


class TokenCount:
    """Follows the requests of one attempt."""

    def __init__(self, attempt: Attempt[Any]) -> None:
        self._attempt = attempt
        self._traced: list[int] | None = None
        self.received = 0
        """Characters of output for the present request."""

    @property
    def needs_estimate(self) -> bool:
        """Tell whether the member has traced nothing for the present request."""
        return self._traced is None

    def trace(self, stats: Mapping[str, Any]) -> None:
        """Count traced tokens. Within one request they are running totals."""
        told = [value if isinstance(value := stats.get(name), int) else None for name in _TRACED]
        if told[0] is None and told[1] is None:
            return
        before = self._traced or [0, 0, 0]
        self._traced = [max(new or 0, old) for new, old in zip(told, before, strict=True)]
        sent, received, cached = (new - old for new, old in zip(self._traced, before, strict=True))
        self._attempt.requests[-1].add_tokens(sent, received, cached, traced=True)

    def estimate(self, sent: int) -> None:
        """Count the present request by its characters."""
        estimate_tokens(self._attempt.requests[-1], sent, self.received)

    def next_request(self) -> None:
        """Start again, for the request that carries the tools' results."""
        self._traced, self.received = None, 0
