"""One request, as it is counted for its member, its allowance and its account."""

from collections.abc import Callable
from dataclasses import dataclass

from .account import Spending
from .allowance import ProviderDay
from .counters import MemberDay, Second


@dataclass(slots=True)
class Request:
    """It keeps the records that it was counted in, so later news of it reaches the same day."""

    sent_at: float
    for_image: bool
    while_spent: bool
    """The provider had already said that the quota is spent."""
    _member_day: MemberDay
    _member_second: Second
    _provider_day: ProviderDay
    _provider_second: Second
    _spending: Spending
    _on_count: Callable[[Spending], None]
    _chars: int = 0
    _spoken_chars: int = 0
    _seconds: float = 0

    def count(self, chars: int, *, spoken: bool) -> None:
        """Count the request, with the characters of the caller's text that it starts with."""
        self._add_requests(1)
        self.add_text(chars, spoken=spoken)

    def take_back(self) -> None:
        """Undo the count of a request that never left the home."""
        self._add_requests(-1)
        self._add_chars(-self._chars, -self._spoken_chars)
        self.add_audio(-self._seconds)

    def add_text(self, chars: int, *, spoken: bool) -> None:
        """Count characters of the caller's text."""
        self._add_chars(chars, chars if spoken else 0)
        self._on_count(self._spending)

    def add_audio(self, seconds: float) -> None:
        """Count audio that was sent."""
        self._seconds += seconds
        self._spending.seconds = max(self._spending.seconds + seconds, 0)
        self._on_count(self._spending)

    def add_tokens(self, sent: int, received: int, cached: int = 0, *, traced: bool) -> None:
        """Count tokens. The member's own figures show only traced ones."""
        spending, day = self._spending, self._member_day
        spending.input_tokens += sent
        spending.cached_tokens += min(cached, sent)
        spending.output_tokens += received
        if traced:
            day.input_tokens = (day.input_tokens or 0) + sent
            day.output_tokens = (day.output_tokens or 0) + received
        else:
            spending.estimated = True
        self._on_count(spending)

    def count_as_answered(self) -> None:
        """Count it as proof that the allowance had room for it."""
        self._provider_day.answered += 1
        self._provider_second.answered += 1

    def _add_requests(self, number: int) -> None:
        self._member_day.requests += number
        self._member_second.requests += number
        self._provider_day.requests += number
        self._provider_second.requests += number
        self._spending.requests += number

    def _add_chars(self, chars: int, spoken: int) -> None:
        self._chars += chars
        self._spoken_chars += spoken
        self._member_day.input_chars += chars
        self._member_second.chars += chars
        self._spending.characters += spoken
