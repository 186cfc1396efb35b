"""Prepare an error's texts for reading: short, unescaped, and without the model's own output."""

from collections.abc import Iterable
from itertools import islice
import re

from .quotes import GAP

_MOST_TEXTS = 6
_MOST_IN_ONE, _MOST_IN_ALL = 2400, 4800
_MOST_SEARCHED = 2_000_000

# Ollama and Groq print output that they could not parse. It can contain any closing mark, and it
# can be cut off, so everything after its start is dropped.
_OUTPUT_STARTS = (
    re.compile(r"raw=(?=\\{0,4}['\"`])"),
    re.compile(r"failed_generation\\{0,4}['\"]: ?"),
)
_OLLAMA_STATUS = re.compile(r" \(status code: -?\d{1,3}\)\Z")
_ESCAPE = re.compile(r"\\{1,4}(?:u([0-9a-fA-F]{4})|[nrt])")

# Links name billing and limits whatever went wrong, and so do printed response headers. Home
# Assistant's OpenAI integration adds "or insufficient funds" to every 429.
_NOISE = re.compile(r"https?://[^\s'\"]+|headers'?: \{[^{}]{0,2000}\}| or insufficient funds")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_-]+")


def prepare(texts: Iterable[str]) -> list[str]:
    """Return the first few different texts, cut so that reading all of them takes little time."""
    whole = (_without_output(text) for text in islice(texts, 2 * _MOST_TEXTS))
    kept = list(dict.fromkeys(_shorten(text, _MOST_IN_ONE) for text in whole))[:_MOST_TEXTS]
    if sum(map(len, kept)) > _MOST_IN_ALL:
        kept = [_shorten(text, _MOST_IN_ALL // len(kept)) for text in kept]
    return [_ESCAPE.sub(_unescape, text) for text in kept]


def plain_words(text: str) -> str:
    """Drop links, and write `RequestsPerDay` or `requests_per_day` as "requests per day"."""
    lines = _NOISE.sub(" ", text).replace("\n", " ; ")  # No phrase goes on in the next line.
    return _WORD_BREAK.sub(" ", lines).lower()


def _without_output(text: str) -> str:
    if len(text) > _MOST_SEARCHED:
        text = f"{text[:_MOST_IN_ONE].rpartition(' ')[0]} {GAP}"
    for pattern in _OUTPUT_STARTS:
        if start := pattern.search(text):
            status = _OLLAMA_STATUS.search(text[-30:])
            text = f"{text[: start.end()]}{GAP}{status[0] if status else ''}"
    return text


def _shorten(text: str, length: int) -> str:
    """Keep both ends of a long text, without the pieces of words or keys at the cuts."""
    if len(text) <= length:
        return text
    head, tail = text[: length * 2 // 3], text[-length // 3 :]
    return f"{head.rpartition(' ')[0]} {GAP} {tail.partition(' ')[2]}"


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else " "
