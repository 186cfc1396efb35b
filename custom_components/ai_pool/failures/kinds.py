"""What a failure can mean."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """The kinds of failure, which differ in what they cost the member."""

    QUOTA = "quota"
    CAPACITY = "capacity"
    TRANSIENT = "transient"
    AUTH = "auth"
    UNSUPPORTED = "unsupported"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Verdict:
    """A judged failure."""

    kind: Kind
    message: str
    """Short, on one line, and free of secrets and the caller's words."""
    wait: float | None = None
    """Seconds that the provider asked for, where that can be believed."""
