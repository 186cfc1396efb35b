"""Judge a failure."""

from collections.abc import Iterable
import re

from .evidence import collect
from .kinds import Kind, Verdict
from .quotes import CallerWords
from .redaction import one_line, redact
from .rules import RULES
from .waits import stated_waits

# Providers attach waits of seconds to daily refusals, and refuse again when those have passed.
_SHORTEST_QUOTA_WAIT = 300
_MOST_TEXTS = 6

# Three digits are a status only where a status would stand.
_STATUS = re.compile(
    r"(?:^|: (?=\d{3} [a-z])|[\[(](?=\d{3} [a-z])|'> "
    r"|\b(?:status(?:[ _]code)?|code|error|http(?:/[\d.]{1,3})?|response|returned)\W{1,4})"
    r"([45]\d\d)(?![\w%/-]|[.,:]\d| ?(?:tokens?|char|bytes|ms\b|milli|sec|items|requests|words))",
    re.IGNORECASE | re.MULTILINE,
)
# Links name billing and limits whatever went wrong, and so do printed response headers. Home
# Assistant's OpenAI integration adds "or insufficient funds" to every 429.
_NOISE = re.compile(r"https?://[^\s'\"]+|headers'?: \{[^{}]{0,2000}\}| or insufficient funds")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_-]+")


def judge(
    error: BaseException, words: CallerWords, now: float, known_secrets: Iterable[str] = ()
) -> Verdict:
    """Return the kind of an error, a message that is safe to show, and any stated wait."""
    evidence = collect(error)
    said, wrapped = (
        [words.remove_from(text) for text in list(dict.fromkeys(texts))[:_MOST_TEXTS]]
        for texts in (evidence.body_messages, evidence.texts)
    )
    prose = "\n".join(said + wrapped)

    if evidence.broken_transport and evidence.status is None:
        kind = Kind.TRANSIENT
    else:
        kind = _kind(f"{' '.join(evidence.codes)} {prose}", evidence.status or _status_in(prose))

    shortest = _SHORTEST_QUOTA_WAIT if kind is Kind.QUOTA else float("-inf")
    wait = next((wait for wait in stated_waits(evidence, prose, now) if wait >= shortest), None)
    message = _summary(evidence.status, said, wrapped)
    return Verdict(kind, one_line(redact(message, known_secrets)), wait)


def _status_in(text: str) -> int | None:
    return int(match[1]) if (match := _STATUS.search(text)) else None


def _kind(text: str, status: int | None) -> Kind:
    text = "error " + _WORD_BREAK.sub(" ", _NOISE.sub(" ", text)).lower()
    return next((rule.kind for rule in RULES if rule.matches(text, status)), Kind.UNKNOWN)


def _summary(status: int | None, said: list[str], wrapped: list[str]) -> str:
    """Prefer the provider's own sentence: some integrations word every failure alike."""
    if said:
        return f"{status}: {said[0]}" if status else said[0]
    outer, inner = wrapped[0], wrapped[-1]
    return outer if inner in outer else f"{outer}: {inner}"
