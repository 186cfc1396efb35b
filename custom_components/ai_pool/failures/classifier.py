"""Judge a failure."""

from collections.abc import Callable
from functools import cache
import re

from .connection import Connection, connection_failure
from .evidence import Evidence, collect
from .kinds import Kind, Origin, Verdict
from .limits import DAY, MINUTE, stated_limits
from .quotes import GAP, CallerWords, Quote, hide
from .redaction import one_line, redact
from .rules import LONG_PERIOD, OVERLOAD, kind_by_rules
from .status import stated_status
from .texts import plain_words
from .waits import stated_waits

_SHORT_WAIT = 300
_MOST_SHARED_BY_CHANCE = 12
_NOTHING_KNOWN = Origin()
_TAKES_OUT_OF_USE = (Kind.QUOTA, Kind.AUTH)

_GEMINI = re.compile(r"generativelanguage\.googleapis|ai\.google\.dev|PerDayPerProject")
# A router such as OpenRouter passes on the refusal of the company that runs the model.
_UPSTREAM = re.compile(r"\bupstream\b|provider returned error|provider (?:name|code)\W: ['\"]")


def judge(
    error: BaseException, words: CallerWords, now: float, origin: Origin = _NOTHING_KNOWN
) -> Verdict:
    """Return what an error means, with a message that is safe to show."""
    evidence = collect(error)
    if (quotes := words.find_in(evidence.texts)) is None:
        message = f"{evidence.status or type(error).__name__}: {GAP}"
        evidence.texts, quotes = [], []
    else:
        message = _summary(evidence, list(map(hide, evidence.texts, quotes, strict=True)))

    text = _providers_text(evidence, quotes)
    status, plain, kind = _read(evidence, text)
    if kind in _TAKES_OUT_OF_USE and (fuller := _text(evidence, quotes, lambda _: False)) != text:
        # The removed words may be the provider's own, and may show that the member is fine.
        kind = milder if (milder := _read(evidence, fuller)[2]) not in _TAKES_OUT_OF_USE else kind
    if kind is Kind.AUTH and not origin.has_key:
        kind = Kind.TRANSIENT

    waits = stated_waits(evidence, text, now)
    if kind is Kind.QUOTA and status == 402 and waits and 0 < waits[0] < _SHORT_WAIT:
        kind = Kind.CAPACITY
    if kind is Kind.QUOTA:
        shortest = 0 if _refills(evidence, text, plain, origin) else _SHORT_WAIT
        waits = [wait for wait in waits if wait > 0 and wait >= shortest]

    refused = kind in (Kind.QUOTA, Kind.CAPACITY)
    model_only = refused and _is_model_only(evidence, plain, kind)
    limits = stated_limits(evidence, text, origin) if refused and not model_only else {}
    connection = connection_failure(evidence, plain, status)
    return Verdict(
        Kind.TRANSIENT if kind is Kind.UNKNOWN and connection else kind,
        one_line(redact(message, origin.secrets)),
        waits[0] if waits else None,
        rpm_limit=limits.get(MINUTE),
        daily_limit=limits.get(DAY),
        model_only=model_only,
        never_connected=connection is Connection.NEVER_MADE,
        timed_out=connection is Connection.TIMED_OUT,
        lost_connection=connection is Connection.LOST,
    )


def _read(evidence: Evidence, text: str) -> tuple[int | None, str, Kind]:
    """Return the status, the plain words and the kind, if the error had this text."""
    plain = plain_words(" ".join([*evidence.codes, text]))
    if evidence.status is None and evidence.broken_transport:
        return None, plain, Kind.TRANSIENT
    status = evidence.status or stated_status(text)
    return status, plain, kind_by_rules(plain, status)


def _providers_text(evidence: Evidence, quotes: list[list[Quote]]) -> str:
    """Return the error's text without the caller's words.

    A long prompt shares a few words with any error, such as "try again in" or "is too low". Those
    stay, if they have no number and could not change the kind on their own.
    """
    status = evidence.status or stated_status(_text(evidence, quotes, lambda _: True))

    @cache
    def kind_of(words: str) -> Kind:
        return kind_by_rules(plain_words(words), status)

    def matters(words: str) -> bool:
        return (
            kind_of.cache_info().currsize > _MOST_SHARED_BY_CHANCE
            or any(map(str.isdigit, words))
            or kind_of(words) is not kind_of("")
        )

    return _text(evidence, quotes, matters)


def _text(evidence: Evidence, quotes: list[list[Quote]], remove: Callable[[str], bool]) -> str:
    """Join the texts, without the certain quotes and without the others that `remove` chooses."""
    return "\n".join(
        hide(text, (it for it in found if it.certain or remove(text[it.start : it.end])))
        for text, found in zip(evidence.texts, quotes, strict=True)
    )


def _refills(evidence: Evidence, text: str, plain: str, origin: Origin) -> bool:
    """Tell whether a spent quota can return in seconds. Money cannot, nor can Gemini's day."""
    gemini = origin.false_daily_waits or _GEMINI.search(" ".join([*evidence.codes, text]))
    return not gemini and bool(LONG_PERIOD.search(plain))


def _is_model_only(evidence: Evidence, plain: str, kind: Kind) -> bool:
    overload = kind is Kind.CAPACITY and OVERLOAD.search(plain)
    return bool(overload or evidence.upstream or _UPSTREAM.search(plain))


def _summary(evidence: Evidence, texts: list[str]) -> str:
    """Prefer the provider's own sentence: some integrations use the same words for any failure."""
    if evidence.has_body_message:
        return f"{evidence.status}: {texts[0]}" if evidence.status else texts[0]
    outer, inner = texts[0], texts[-1]
    return outer if inner in outer else f"{outer}: {inner}"
