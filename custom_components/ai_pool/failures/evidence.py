"""Collect what an exception chain says, by attribute, without importing any provider library."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
import errno
from itertools import islice
import re
from typing import Any

from .texts import prepare

_MOST_LINKS = 12
_MOST_BODY_VALUES = 200
_MOST_MESSAGES = 3
_MOST_CODES = 12
_LONGEST_CODE = 100

# Class names that the standard library, aiohttp, httpx and the provider libraries give to a
# request that got no complete response.
_BROKEN_TRANSPORT = re.compile(
    r"Connect(ion|or)?Error|Timeout|TransportError|PayloadError|Disconnected|IncompleteRead"
    r"|gaierror|SSLError"
)
# Body fields that a provider fills from a fixed list, so they cannot quote the caller.
_CODE_FIELDS = frozenset(
    {"code", "error_code", "limit_source", "quotaId", "reason", "status", "type"}
)
_UPSTREAM_FIELDS = frozenset({"provider_code", "provider_name"})
_MESSAGE_FIELDS = frozenset({"", "detail", "error", "message", "msg", "raw"})


@dataclass(frozen=True, slots=True)
class Violation:
    """An entry in Google's list of the limits that a request broke."""

    name: str
    amount: str | None
    model: str | None


@dataclass(slots=True)
class Evidence:
    """Everything that an error says about one failure."""

    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    codes: list[str] = field(default_factory=list)
    violations: set[Violation] = field(default_factory=set)
    texts: list[str] = field(default_factory=list)
    """The messages in the response's body, then the text of each exception, outermost first."""
    has_body_message: bool = False
    classes: set[str] = field(default_factory=set)
    """The names of the exceptions' classes and base classes, and of their system error codes."""
    retry_delay: str | None = None
    answered: bool = False
    """A response began, even if its status was no error."""
    upstream: bool = False
    """The body names another company, whose refusal the provider passes on."""
    broken_transport: bool = False


def collect(error: BaseException) -> Evidence:
    """Read an exception and its causes."""
    evidence = Evidence()
    for link in chain(error):
        names = [cls.__name__ for cls in type(link).__mro__]
        evidence.classes.update(names)
        if isinstance(link, OSError) and isinstance(link.errno, int):
            evidence.classes.add(errno.errorcode.get(link.errno, ""))
        if evidence.status is None and any(map(_BROKEN_TRANSPORT.search, names)):
            evidence.broken_transport = True
        response = _attribute(link, "response")
        # After a lost connection, aiohttp's cause is a parser error whose `code` is 400.
        if not evidence.broken_transport or response is not None:
            _read_response(evidence, link, response)
    evidence.has_body_message = bool(evidence.texts)
    texts = [*evidence.texts, *filter(None, map(_text, chain(error)))]
    evidence.texts = prepare(texts or [type(error).__name__])
    return evidence


def chain(error: BaseException) -> Iterator[BaseException]:
    """Yield an exception and its first few causes, outermost first."""
    seen: set[int] = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen and len(seen) < _MOST_LINKS:
        seen.add(id(link))
        yield link
        if isinstance(link, BaseExceptionGroup):
            link = link.exceptions[0]
        else:
            link = link.__context__ if link.__cause__ is None else link.__cause__


def _read_response(evidence: Evidence, link: BaseException, response: object) -> None:
    for source in (link, response):
        for name in ("status_code", "status", "code"):
            evidence.status = evidence.status or _error_status(_attribute(source, name))
        evidence.answered |= isinstance(_attribute(source, "status_code"), int)
        _read_headers(evidence, _attribute(source, "headers"))
    for name in ("body", "details", "error"):
        _read_body(evidence, _attribute(link, name))


def _read_headers(evidence: Evidence, headers: object) -> None:
    if isinstance(headers, Mapping):
        for name, value in islice(headers.items(), _MOST_BODY_VALUES):
            if isinstance(name, str) and (text := _short(value)):
                evidence.headers.setdefault(name[:_LONGEST_CODE].lower(), text)


def _read_body(evidence: Evidence, body: object) -> None:
    pending: deque[tuple[object, object]] = deque([("", body)])
    for _ in range(_MOST_BODY_VALUES):
        if not pending:
            return
        name, value = pending.popleft()
        if name == "headers":  # OpenRouter repeats its limit headers in the body.
            _read_headers(evidence, value)
        elif isinstance(value, Mapping):
            _read_violation(evidence, value)
            pending.extend(islice(value.items(), _MOST_BODY_VALUES))
        elif isinstance(value, list | tuple):
            pending.extend((name, item) for item in value[:_MOST_BODY_VALUES])
        elif name in _CODE_FIELDS and (status := _error_status(value)):
            evidence.status = evidence.status or status
        elif isinstance(value, str):
            _read_field(evidence, name, value)


def _read_violation(evidence: Evidence, fields: Mapping[object, object]) -> None:
    if name := _short(fields.get("quotaId")):
        dimensions = fields.get("quotaDimensions")
        model = dimensions.get("model") if isinstance(dimensions, Mapping) else None
        evidence.violations.add(Violation(name, _short(fields.get("quotaValue")), _short(model)))


def _read_field(evidence: Evidence, name: object, value: str) -> None:
    if name == "retryDelay":
        evidence.retry_delay = value
    elif name in _UPSTREAM_FIELDS:
        evidence.upstream |= bool(value)
    elif name in _CODE_FIELDS and len(value) <= _LONGEST_CODE and " " not in value:
        if value not in evidence.codes and len(evidence.codes) < _MOST_CODES:
            evidence.codes.append(value)
    elif (name in _MESSAGE_FIELDS or name in _CODE_FIELDS) and value:
        evidence.texts = [*evidence.texts, value][:_MOST_MESSAGES]


def _short(value: object) -> str | None:
    """Return a small value as text."""
    if isinstance(value, str):
        return value[:_LONGEST_CODE].strip()
    return str(value) if isinstance(value, int | float) and abs(value) < 1e18 else None


def _error_status(value: object) -> int | None:
    if isinstance(value, str) and len(value) == 3 and value.isdecimal():
        value = int(value)
    return int(value) if isinstance(value, int) and 400 <= value < 600 else None


def _attribute(source: object, name: str) -> Any:
    try:
        return getattr(source, name, None)
    except Exception:  # noqa: BLE001  A response that was never read raises from its properties.
        return None


def _text(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # noqa: BLE001  Judging a failure must not raise.
        return type(error).__name__
