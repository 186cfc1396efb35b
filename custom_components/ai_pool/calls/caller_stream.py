"""The words that reach the caller while a member writes them."""

from typing import Any

from homeassistant.components.conversation import ChatLog

from ..compat.chat_log import SpokenOnly
from ..routing.attempt import Attempt

_BREAK = "…\n"


class CallerStream:
    """One stream, which several members may write to in turn."""

    def __init__(self, log: ChatLog) -> None:
        self._log = log
        self._speaker: Attempt[Any] | None = None
        self._words: list[str] = []
        """What the present speaker has said."""
        self._has_words = False
        self._role: str | None = None

    def send(self, attempt: Attempt[Any], delta: dict[str, Any]) -> None:
        """Pass on a piece from the attempt that has the floor."""
        self._give_to(attempt)
        if words := delta.get("content"):
            self._words.append(words)
            self._has_words = True
        self._send(delta)

    def finish(self, attempt: Attempt[Any] | None, speech: str, *, is_error: bool) -> None:
        """Stream the final words too: a pipeline that has heard some speaks nothing else."""
        self._give_to(attempt)
        if self._has_words and speech.strip() not in "".join(self._words):
            # The Assist dialog shows an error's speech by itself.
            self._send(SpokenOnly(speech) if is_error else {"role": "assistant", "content": speech})

    def _give_to(self, attempt: Attempt[Any] | None) -> None:
        if attempt is self._speaker:
            return
        if self._words and attempt is not None and attempt.took_over:
            # A pipeline speaks only what comes under the role of the assistant.
            role = {} if self._role == "assistant" else {"role": "assistant"}
            self._send(role | {"content": _BREAK})
        self._speaker, self._words = attempt, []

    def _send(self, delta: dict[str, Any]) -> None:
        self._role = delta.get("role", self._role)
        if listener := self._log.delta_listener:
            listener(self._log, delta)
