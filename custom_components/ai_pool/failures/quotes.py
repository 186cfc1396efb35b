"""Find the caller's words in an error, so that they are neither evidence nor shown."""

from collections.abc import Iterable, Iterator
from functools import cached_property
import re

GAP = "[…]"

_RUN, _CERTAIN_RUN = 3, 8
_HEAD, _TAIL = 6000, 2000

# Scripts written without spaces count one character as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ESCAPE = re.compile(r"\\{1,4}(?:u([0-9a-fA-F]{4})|[nrt])")
# A short quotation in a sentence. The look-behinds leave the keys and values of JSON alone.
_QUOTATION = re.compile(
    r"""(?<![\w{\['"])(?<!['"}\]][:,] )(?<!['"][:,])['"“`]([^'"”`]{1,80})['"”`](?!:)"""
)
_CUT_OFF = re.compile(r"\W?\w{0,30}(?:\.\.\.|…)")


class CallerWords:
    """What the caller said in this call, and what else of theirs was sent with it."""

    def __init__(self, text: str = "", context: Iterable[str] = ()) -> None:
        self._text = text.strip()
        self._context = context

    @cached_property
    def _own(self) -> list[str]:
        return _WORD.findall(self._text.lower())

    @cached_property
    def _all(self) -> list[str]:
        return self._own + _WORD.findall(" ".join(self._context).lower())

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(self._all)

    def remove_from(self, text: str, *, only_certain: bool = False) -> str:
        """Return a bounded text with the whole of the words, and any run of them, taken out.

        A provider may use a short run by chance. `only_certain` leaves those in.
        """
        if len(self._own) >= _RUN:
            text = text.replace(self._text, GAP)
        text = _ESCAPE.sub(_unescape, _clip(text))
        if not self._all:
            return text
        fewest = min(_CERTAIN_RUN, len(self._own)) if only_certain else 0
        found = list(_WORD.finditer(text))
        pieces, position = [], 0
        for first, last in self._runs([match[0].lower() for match in found]):
            if last - first + 1 >= fewest:
                pieces += [text[position : found[first].start()], GAP]
                position = (_CUT_OFF.match(text, found[last].end()) or found[last]).end()
        text = "".join(pieces) + text[position:]
        return text if only_certain else _QUOTATION.sub(self._hide_quotation, text)

    def _runs(self, words: list[str]) -> list[list[int]]:
        """Return the first and last index of each stretch of words that the caller also used."""
        windows = list(_windows(words))
        quoted = set(windows).intersection(_windows(self._all))
        whole, runs = len(self._own), list[list[int]]()
        for index in range(len(words)):
            if index < len(windows) and windows[index] in quoted:
                last = index + _RUN - 1
            elif 0 < whole < _RUN and words[index : index + whole] == self._own:
                last = index + whole - 1
            else:
                continue
            if runs and index <= runs[-1][1] + 1:
                runs[-1][1] = max(runs[-1][1], last)
            else:
                runs.append([index, last])
        return runs

    def _hide_quotation(self, match: re.Match[str]) -> str:
        words = _WORD.findall(match[1].lower())
        return GAP if words and self._vocabulary.issuperset(words) else match[0]


def _windows(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(_RUN)), strict=False)


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else " "


def _clip(text: str) -> str:
    """Keep both ends of a huge text, without the pieces of words or keys at the cuts."""
    if len(text) <= _HEAD + _TAIL:
        return text
    return f"{text[:_HEAD].rpartition(' ')[0]} {GAP} {text[-_TAIL:].partition(' ')[2]}"
