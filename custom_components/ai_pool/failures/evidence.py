"""Collect what an exception chain says, by attribute, without importing any provider library."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
import re
from typing import Any

_MOST_LINKS = 12
_MOST_BODY_VALUES = 200

# Class names that the standard library, aiohttp, httpx and the provider libraries give to a
# request that got no complete response.
_BROKEN_TRANSPORT = re.compile(
    r"Connect(ion|or)?Error|Timeout|TransportError|PayloadError|Disconnected|IncompleteRead"
    r"|gaierror|SSLError"
)
# Body fields that a provider fills from its own vocabulary, so they cannot quote the caller.
_CODE_FIELDS = frozenset({"code", "error_code", "quotaId", "reason", "status", "type"})
_MESSAGE_FIELDS = frozenset({"", "detail", "error", "message", "msg", "raw"})


@dataclass(slots=True)
class Evidence:
    """Everything that bears on one failure."""

    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    codes: list[str] = field(default_factory=list)
    body_messages: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """The text of each exception, outermost first."""
    retry_delay: str | None = None
    broken_transport: bool = False


def collect(error: BaseException) -> Evidence:
    """Read an exception and its causes."""
    evidence = Evidence()
    for link in chain(error):
        if text := _text(link):
            evidence.texts.append(text)
        if evidence.status is None and any(
            _BROKEN_TRANSPORT.search(cls.__name__) for cls in type(link).__mro__
        ):
            evidence.broken_transport = True
        response = _attribute(link, "response")
        # Behind a cut connection aiohttp keeps a parser error whose `code` is 400.
        if not evidence.broken_transport or response is not None:
            _read_response(evidence, link, response)
    if not evidence.texts:
        evidence.texts.append(type(error).__name__)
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
        _read_headers(evidence, _attribute(source, "headers"))
    for name in ("body", "details", "error"):
        _read_body(evidence, _attribute(link, name))


def _read_headers(evidence: Evidence, headers: object) -> None:
    if isinstance(headers, Mapping):
        for name, value in islice(headers.items(), _MOST_BODY_VALUES):
            if isinstance(name, str) and isinstance(value, str | int | float):
                evidence.headers.setdefault(name.lower(), str(value))


def _read_body(evidence: Evidence, body: object) -> None:
    pending: deque[tuple[object, object]] = deque([("", body)])
    for _ in range(_MOST_BODY_VALUES):
        if not pending:
            return
        name, value = pending.popleft()
        if name == "headers":  # OpenRouter repeats its limit headers in the body.
            _read_headers(evidence, value)
        elif isinstance(value, Mapping):
            pending.extend(islice(value.items(), _MOST_BODY_VALUES))
        elif isinstance(value, list | tuple):
            pending.extend((name, item) for item in value[:_MOST_BODY_VALUES])
        elif name in _CODE_FIELDS and (status := _error_status(value)):
            evidence.status = evidence.status or status
        elif isinstance(value, str):
            _read_field(evidence, name, value)


def _read_field(evidence: Evidence, name: object, value: str) -> None:
    if name == "retryDelay":
        evidence.retry_delay = value
    elif name in _CODE_FIELDS and len(value) < 200 and " " not in value:
        evidence.codes.append(value)
    elif value and (name in _MESSAGE_FIELDS or name in _CODE_FIELDS):
        evidence.body_messages.append(value)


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
    except Exception:  # noqa: BLE001  Judging a failure must not become one.
        return type(error).__name__
