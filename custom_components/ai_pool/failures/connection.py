"""Tell what happened to the connection: never made, timed out, or lost."""

from enum import Enum, auto
import re

from .evidence import Evidence


class Connection(Enum):
    """How a connection failed."""

    NEVER_MADE = auto()
    TIMED_OUT = auto()
    LOST = auto()


_TIMEOUT_STATUSES = (408, 504, 524)

# The first row that any exception in the chain matches decides. Libraries put vague classes around
# the exact one, and a failed TLS handshake has a reset or a time-out as its cause.
_CLASSES = (
    (
        Connection.LOST,
        "ServerDisconnectedError ClientPayloadError RemoteProtocolError ReadError WriteError "
        "RemoteDisconnected IncompleteRead ChunkedEncodingError ConnectionClosedError",
    ),
    (Connection.TIMED_OUT, "ReadTimeout ReadTimeoutError WriteTimeout SocketTimeoutError"),
    (
        Connection.NEVER_MADE,
        "ClientConnectorError ConnectionTimeoutError ConnectError ConnectTimeout PoolTimeout "
        "ConnectTimeoutError NewConnectionError ConnectionRefusedError gaierror "
        "SSLCertVerificationError EHOSTUNREACH ENETUNREACH EHOSTDOWN ENETDOWN EADDRNOTAVAIL",
    ),
    (
        Connection.LOST,
        "ConnectionResetError ConnectionAbortedError BrokenPipeError IncompleteReadError",
    ),
)

# These read the same plain words as the rules.
_TIMEOUT = (
    r"timed out|(?<!invalid )(?<!the )(?<!default )time ?out\b(?!\W{0,2}=| (?:setting|value|option"
    r"|parameter|must|should|is ))|time ?out (?:\w+ ){0,4}(?:reached|expired|exceeded)"
    r"|deadline (?:exceeded|expired)|(?:took|taking) too long"
    r"|(?:not|n't|no) (?:respon\w+|answer|reply|finish) (?:in time|within)"
)
_LOST = (
    r"disconnect(?:ed|ion)?\b|broken pipe|unexpected eof|incomplete (?:chunked|read)"
    r"|(?:connection|socket)(?: to \S+(?: \S+){0,2}?)? (?:was |has been |is )?(?:unexpectedly )?"
    r"(?:lost|reset|closed|aborted|broke|dropped|terminat|interrupted|hang)(?!\w* (?:normal|clean))"
    r"|(?:lost|closed|dropped|broken) (?:the |its )?connection|payload is not completed"
    r"|stream (?:ended|closed) (?:unexpectedly|early|prematurely)"
)
_WHILE_CONNECTING = (
    r"(?:connect|connection|handshake|pool) (?:attempt |operation )?timed? ?out"
    r"|timed? ?out\b.{0,30}\b(?:connecting|to connect|on connect|establishing|handshake)"
    r"|(?:connecting|connection) to\b.{0,60}\btimed? ?out|connect call failed"
)
_NEVER_MADE = (
    r"(?:cannot|can't|could not|couldn't|unable to|failed to) (?:connect|reach|resolve"
    r"|establish (?:a )?(?:new )?connection)|connect(?:or)? error|all connection attempts failed"
    r"|connection (?:was )?refused|refused (?:the connection|to connect)|econnrefused"
    r"|name resolution|name or service not known|nodename nor servname|getaddrinfo|dns\b"
    r"|unreachable|no route to host|host is down|certificate verify failed|handshake fail"
)
NETWORK_PHRASES = (_TIMEOUT, _LOST, _WHILE_CONNECTING, _NEVER_MADE)

_PHRASES = tuple(
    (connection, re.compile(rf"\b(?:{phrase})"))
    for connection, phrase in (
        # aiohttp says this only while it connects, and then names any cause.
        (Connection.NEVER_MADE, r"cannot connect to host .{1,100} ssl:"),
        (Connection.LOST, _LOST),
        (Connection.TIMED_OUT, r"(?:read|reading|write|response) (?:\w+ )?timed? ?out"),
        (Connection.NEVER_MADE, f"{_WHILE_CONNECTING}|{_NEVER_MADE}"),
        (Connection.TIMED_OUT, _TIMEOUT),
    )
)
_STATES_CONNECTING = re.compile(rf"\b(?:{_WHILE_CONNECTING})")


def connection_failure(evidence: Evidence, words: str, status: int | None) -> Connection | None:
    """Return how the connection failed, if it did. Exception classes count before words."""
    if status in _TIMEOUT_STATUSES:
        return Connection.TIMED_OUT
    failure = _from_classes(evidence.classes, words)
    if failure is None and (status is None or status >= 500):
        failure = next((failure for failure, phrase in _PHRASES if phrase.search(words)), None)
    # A server that answered was reached. It speaks of a connection of its own.
    answered = status is not None or evidence.answered or "(status code: " in words
    return None if failure is Connection.NEVER_MADE and answered else failure


def _from_classes(classes: set[str], words: str) -> Connection | None:
    for failure, names in _CLASSES:
        if not classes.isdisjoint(names.split()):
            return failure
    if any("Timeout" in name for name in classes):
        # Integrations say "cannot connect" for any time-out, so only exact words count here.
        return Connection.NEVER_MADE if _STATES_CONNECTING.search(words) else Connection.TIMED_OUT
    return None
