"""Judge a failure."""

import re

from .evidence import Evidence, collect
from .kinds import Kind, Origin, Verdict
from .quotes import GAP, CallerWords
from .redaction import one_line, redact
from .rules import RULES
from .waits import stated_waits

# Providers attach waits of seconds to daily refusals, and refuse again when those have passed.
_SHORTEST_QUOTA_WAIT = 300
_MOST_TEXTS = 6
_UNKNOWN_ORIGIN = Origin()
_BENCHING = (Kind.QUOTA, Kind.AUTH)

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
    error: BaseException, words: CallerWords, now: float, origin: Origin = _UNKNOWN_ORIGIN
) -> Verdict:
    """Return the kind of an error, a message that is safe to show, and any stated wait."""
    evidence = collect(error)
    said, wrapped = (
        list(dict.fromkeys(texts))[:_MOST_TEXTS]
        for texts in (evidence.body_messages, evidence.texts)
    )
    cleared = [words.remove_from(text) for text in said + wrapped]
    prose = "\n".join(cleared)
    kind = _kind(evidence, prose)
    if kind in _BENCHING and GAP in prose:
        # What was taken out may have been the provider's own excuse, in words the caller also used.
        fuller = "\n".join(words.remove_from(text, only_certain=True) for text in said + wrapped)
        if (milder := _kind(evidence, fuller)) not in _BENCHING:
            kind = milder

    if kind is Kind.AUTH and not origin.has_key:
        kind = Kind.TRANSIENT

    shortest = _SHORTEST_QUOTA_WAIT if kind is Kind.QUOTA else float("-inf")
    wait = next((wait for wait in stated_waits(evidence, prose, now) if wait >= shortest), None)
    message = _summary(evidence.status, cleared[: len(said)], cleared[len(said) :])
    lower = prose.lower()
    never = evidence.status is None and bool(
        re.search(r"(?:cannot|failed to|unable to) connect|connect call|connection refused", lower)
    )
    return Verdict(
        kind,
        one_line(redact(message, origin.secrets)),
        wait,
        never_connected=never,
        timed_out=not never and bool(re.search(r"timed out|timeout", lower)),
        lost_connection=bool(re.search(r"disconnect|connection (?:lost|reset)", lower)),
    )


def _kind(evidence: Evidence, prose: str) -> Kind:
    if (status := evidence.status) is None:
        if evidence.broken_transport:
            return Kind.TRANSIENT
        status = int(match[1]) if (match := _STATUS.search(prose)) else None
    # The first word gives the rules that read only the status something to match.
    text = f"error {' '.join(evidence.codes)} {_NOISE.sub(' ', prose)}"
    text = _WORD_BREAK.sub(" ", text).lower()
    return next((rule.kind for rule in RULES if rule.matches(text, status)), Kind.UNKNOWN)


def _summary(status: int | None, said: list[str], wrapped: list[str]) -> str:
    """Prefer the provider's own sentence: some integrations word every failure alike."""
    if said:
        return f"{status}: {said[0]}" if status else said[0]
    outer, inner = wrapped[0], wrapped[-1]
    return outer if inner in outer else f"{outer}: {inner}"
