"""Make text from elsewhere safe to show: one short line with no secrets."""

from collections.abc import Iterable
import re

MOST_CHARACTERS = 255
HIDDEN = "[hidden]"

# Group 1, where there is one, is the label that stays.
_SECRETS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(://)[^\s/]{1,300}(?=@)",
        r"(?i)(\b(?:bearer|basic) )(?=[a-z]*[^a-z\s]|[a-z]{16})[\w.~+/=*-]{6,}",
        r"(?i)([?&][\w-]{0,30}(?:key|token|secret|password|auth|sig|signature)=)[^\s&'\"]+",
        r"(?i)((?:api[ _-]?key|token|secret|password|authorization|key provided)"
        r"['\"]? ?[:=] ?['\"]?)(?!\[|bearer |basic )[^\s'\",}]{4,}",
        r"()(?:AIza|(?<![A-Za-z])(?:[a-z]?sk[-_]|xai-|hf_|pplx-|nvapi-|ya29\.|AQ\.|eyJ))[\w*.…-]{3,}",
        # A partly masked key: its ends help to guess it, and tell which key it is.
        r"()(?<![\w-])[\w-]*(?:\*{3,}|•{3,})[\w*•-]*",
        # No word or model name has so many mixed letters and digits in a row.
        r"()(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{24,}[\w=-]*",
    )
)


def one_line(text: str, limit: int = MOST_CHARACTERS) -> str:
    """Drop line breaks and control characters, and cut the text to `limit`."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def redact(text: str, known_secrets: Iterable[str] = ()) -> str:
    """Hide keys, tokens and URL credentials: the known ones, and whatever looks like one."""
    for secret in filter(None, known_secrets):
        text = text.replace(secret, HIDDEN)
    for pattern in _SECRETS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text
