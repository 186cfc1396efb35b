"""Tell a language model's words from its thinking, and from a tool call that it only printed."""

from collections.abc import Callable, Collection, Iterator
import json
import re
from typing import Any

_THINK, _END_OF_THINKING, _TAG, _FENCE = "<think>", "</think>", "<tool_call>", "```"
_OPENING = re.compile(rf"\s*(?:(?:{_TAG}|{_FENCE}\w*)\s*)*(?:\[\s*)?")
_WRAPPING = re.compile(rf"</?tool_call>|{_FENCE}\w*")
_SEPARATOR = re.compile(r"[\s,;]*")
_NAME_KEYS = ("name", "tool", "tool_name", "function", "function_name")
_CALL_KEYS = {*_NAME_KEYS, "args", "arguments", "id", "input", "parameters", "params"}
_CALL_KEYS |= {"tool_args", "tool_input", "type"}
_DECODER = json.JSONDecoder(strict=False)


def words_of(text: str) -> str:
    """Return a reply without the thinking that some models print before it."""
    text = text.strip()
    return text.partition(_END_OF_THINKING)[2].strip() if text.startswith(_THINK) else text


def _after_opening(words: str) -> str:
    match = _OPENING.match(words)
    return words[match.end() :] if match else words


def is_printed_call(words: str, tool_names: Collection[str]) -> bool:
    """Tell whether a reply is nothing but calls of the tools on offer, as JSON."""
    if not (tool_names and _after_opening(words).startswith("{")):
        return False
    # A model may leave out the prefix, as in `HassTurnOn` for `intent__HassTurnOn`.
    names = {*tool_names, *(name.rpartition("__")[2] for name in tool_names)}
    try:
        return all(_is_call(value, names) for value in _values(_WRAPPING.sub(" ", words)))
    except ValueError, RecursionError:
        return False


def _values(text: str) -> Iterator[Any]:
    position = 0
    while (gap := _SEPARATOR.match(text, position)) and gap.end() < len(text):
        value, position = _DECODER.raw_decode(text, gap.end())
        yield value


def _is_call(value: Any, names: Collection[str]) -> bool:
    if isinstance(value, list):
        return bool(value) and all(_is_call(item, names) for item in value)
    if not isinstance(value, dict):
        return False
    for wrapper in ("tool_calls", "tool_call", "function_call", "function"):
        if isinstance(value.get(wrapper), dict | list):
            return _is_call(value[wrapper], names)
    return value.keys() <= _CALL_KEYS and any(
        isinstance(name := value.get(key), str) and name in names for key in _NAME_KEYS
    )


class WordFilter:
    """Passes a stream on, but holds back a message while it may turn out to be no words."""

    def __init__(
        self, send: Callable[[dict[str, Any]], None], tool_names: Callable[[], Collection[str]]
    ) -> None:
        self._send, self._tool_names = send, tool_names
        self._held: list[str] = []
        self._is_words = False
        self._holds_until: str | None = None
        """Looking again is of no use before this character comes. Empty: before the end."""

    def take(self, delta: dict[str, Any]) -> None:
        """Pass on one piece, or hold its text."""
        if delta.get("role"):
            self.end_message()
        if (text := delta.get("content")) and not self._is_words:
            self._held.append(text)
            until = self._holds_until
            if (until is None or (until and until in text)) and self._has_words():
                self._is_words = True
                delta = delta | {"content": "".join(self._held)}
                self._held.clear()
            else:
                delta = {key: value for key, value in delta.items() if key != "content"}
        if delta:
            self._send(delta)

    def end_message(self) -> None:
        """Pass on what was held, if it was words after all."""
        text, self._held = "".join(self._held), []
        self._is_words, self._holds_until = False, None
        if (words := words_of(text)) and not is_printed_call(words, self._tool_names()):
            self._send({"content": text})

    def _has_words(self) -> bool:
        text = "".join(self._held).lstrip()
        if text.startswith(_THINK) and _END_OF_THINKING not in text:
            self._holds_until = ">"
            return False
        self._holds_until = None
        words = words_of(text)
        if _THINK.startswith(words):
            return False
        if not self._tool_names():
            return True
        rest = _after_opening(words)
        if rest.startswith("{"):
            self._holds_until = ""
            return False
        return not (_TAG.startswith(rest) or _FENCE.startswith(rest))
