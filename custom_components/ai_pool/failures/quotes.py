"""Find the caller's words in an error, so that they are neither evidence nor shown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
import re

GAP = "[…]"

MOST_BYTES = 200_000
"""More words than this, in UTF-8, would take too long to search in the event loop."""
_BYTES_PER_ITEM = 20  # Many small items also take time.

_RUN = 3  # So many shared words in a row are hidden.
_CERTAIN_RUN = 6  # So many are not shared by chance.

# In scripts that are written without spaces, each character counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
# A short quotation in a sentence. The look-behinds skip the keys and values of JSON.
_QUOTATION = re.compile(
    r"""['"“`](?<![\w{\['"].)(?<!['"}\]][:,] .)(?<!['"][:,].)([^'"”`]{1,80})['"”`](?!:)"""
)
_CUT_OFF = re.compile(r"\W?\w{0,30}(?:\.\.\.|…)")
_OPENINGS = ("'", '"', "“", "`", ": ", "...", "…")
_CLOSING = re.compile(rf"""[.!?]?(?:['"”`]|\s*\Z)|{_CUT_OFF.pattern}""")

type _Words = tuple[str, ...]


@dataclass(frozen=True, slots=True, order=True)
class Quote:
    """A part of an error's text that the caller's words also contain."""

    start: int
    end: int
    certain: bool
    """False if the provider may have used the same words by chance."""


@dataclass(frozen=True, slots=True)
class _Sent:
    """What was sent, as lower-case words."""

    words: list[str]
    short_items: dict[_Words, bool]
    """Each item of a few words, and whether it is the caller's own text."""


class CallerWords:
    """What the caller said in this call, and the other private text that went with it."""

    def __init__(self, text: str = "", context: Iterable[str] = ()) -> None:
        self._text = text
        self._context = context

    def find_in(self, texts: Sequence[str]) -> list[list[Quote]] | None:
        """Return the quotes in each of some short texts, or None if there is too much to search."""
        if (sent := self._sent) is None:
            return None
        if not sent.words:
            return [[] for _ in texts]
        found = [list(_WORD.finditer(text)) for text in texts]
        words = [tuple(match[0].lower() for match in matches) for matches in found]
        # Only the error's few words are kept in sets. The many that were sent pass by once.
        runs = set(chain.from_iterable(map(_windows, words))).intersection(_windows(sent.words))
        singles = set(chain.from_iterable(words)).intersection(sent.words)
        return [
            sorted([*_shared(text, matches, its_words, runs, sent), *_quotations(text, singles)])
            for text, matches, its_words in zip(texts, found, words, strict=True)
        ]

    @cached_property
    def _sent(self) -> _Sent | None:
        sent, room = _Sent([], {}), MOST_BYTES
        items = []
        for item in chain([self._text], self._context):
            if len(item) > room:
                return None
            room -= len(item.encode(errors="replace")) + _BYTES_PER_ITEM
            items.append(item)
        if room < 0:
            return None
        for index, item in enumerate(items):
            words = _WORD.findall(item.lower())
            sent.words.extend(words)
            if 0 < len(words) < _CERTAIN_RUN and (index == 0 or _is_distinctive(words)):
                sent.short_items.setdefault(tuple(words), index == 0)
        return sent


def hide(text: str, quotes: Iterable[Quote]) -> str:
    """Put a gap in the place of each quote. They must be in order."""
    pieces, position = list[str](), 0
    for quote in quotes:
        between = text[position : quote.start]
        if not pieces or between.strip():
            pieces += [between, GAP]
        position = max(position, quote.end)
    return "".join(pieces) + text[position:]


def _is_distinctive(words: list[str]) -> bool:
    """Tell a name or a code from an answer such as "no" or "20", which any error may contain."""
    letters = "".join(words)
    return len(letters.encode()) >= (4 if letters.isalpha() else 3)


def _shared(
    text: str, matches: list[re.Match[str]], words: _Words, runs: set[_Words], sent: _Sent
) -> Iterator[Quote]:
    """Yield the runs of shared words, and the short items that appear whole."""

    def quote(first: int, after: int, *, whole: bool, certain: bool) -> Quote:
        start, end = matches[first].start(), matches[after - 1].end()
        signs = whole + text.endswith(_OPENINGS, 0, start) + bool(_CLOSING.match(text, end))
        cut_off = _CUT_OFF.match(text, end)
        return Quote(start, cut_off.end() if cut_off else end, certain or signs >= 2)

    spans: list[list[int]] = []
    for index, window in enumerate(_windows(words)):
        if window in runs:
            if not spans or index >= spans[-1][1]:
                spans.append([index, index])
            spans[-1][1] = index + _RUN
    for first, after in spans:
        yield quote(first, after, whole=False, certain=after - first >= _CERTAIN_RUN)

    for length in {len(item) for item in sent.short_items}:
        for index, window in enumerate(_windows(words, length)):
            if (own := sent.short_items.get(window)) is not None:
                yield quote(index, index + length, whole=True, certain=own)


def _quotations(text: str, sent_words: set[str]) -> Iterator[Quote]:
    """Yield one or two sent words that stand in quotation marks."""
    for match in _QUOTATION.finditer(text):
        words = _WORD.findall(match[1].lower())
        if len(words) < _RUN and _is_distinctive(words) and sent_words.issuperset(words):
            yield Quote(*match.span(), certain=True)


def _windows(words: Sequence[str], length: int = _RUN) -> Iterator[_Words]:
    return zip(*(words[offset:] for offset in range(length)), strict=False)
