"""What a failure can mean."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal


class Kind(StrEnum):
    """The kinds of failure. Each has its own consequence for the member."""

    QUOTA = "quota"
    CAPACITY = "capacity"
    TRANSIENT = "transient"
    AUTH = "auth"
    UNSUPPORTED = "unsupported"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    """What is known about the member that failed."""

    secrets: tuple[str, ...] = field(default=(), repr=False)
    model: str | None = None
    """The member's model, without `models/`."""
    false_daily_waits: bool = False
    """The provider adds a wait of seconds to a daily refusal, and refuses again after it."""
    has_key: bool = True
    """Without a key there is nothing for the owner to replace, so no failure is `auth`."""
    requests_header_period: Literal["minute", "day"] | None = None
    """The period of a request limit in a header that does not name one."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A judged failure."""

    kind: Kind
    message: str
    """Short, on one line, and free of secrets and the caller's words."""
    wait: float | None = None
    """Seconds that the provider asked for, unless that wait is known to be false."""
    rpm_limit: int | None = None
    """Requests a minute for this member's model, as a quota or capacity refusal states them."""
    daily_limit: int | None = None
    """Requests a day, in the same way."""
    model_only: bool = False
    """The model is overloaded, or the company behind a router limits it. The account is fine."""
    never_connected: bool = False
    """No connection was made, so the provider never saw the request."""
    timed_out: bool = False
    """The member's own time-out ended a request that had a connection."""
    lost_connection: bool = False
    """A connection was made, and then was lost or broken."""
