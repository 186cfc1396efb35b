"""Find an HTTP status in the text of an error that has none as an attribute."""

import re

_NUMBER = re.compile(
    r"(?<![\w.])[45]\d\d"
    r"(?![\w%/-]|[.,:]\d"
    r"| ?(?:tokens?|char|bytes|ms\b|milli|sec|items|requests|words|credits|per\b))",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:\A|'> "
    r"|\b(?:status(?:[ _]code)?|code|error|http(?:/[\d.]{1,3})?|response|returned)\W{1,4})\Z"
)
_QUANTITY = re.compile(
    r"(?:limit|used|requested|remaining|max|maximum|tokens|size|length|count|port|line|row|column"
    r"|offset|position|index|value|\bid|budget|cost|current|total|usage|[rt]p[md])\W?: \Z"
)
_FAILURE = re.compile(r"error|fail|problem|refused|rejected")
_REASON = re.compile(r" [A-Za-z]")
_BODY_OR_END = re.compile(r" [{<\[\"']|\.?[ \t]*$", re.MULTILINE)


def stated_status(text: str) -> int | None:
    """Return the first number from 400 to 599 that stands where a status would stand."""
    for match in _NUMBER.finditer(text):
        before = text[max(match.start() - 120, 0) : match.start()].rpartition("\n")[2].lower()
        near = before[-24:]
        after_colon = near.endswith(": ") and not _QUANTITY.search(near)
        if (
            _LABEL.search(near)
            or ((after_colon or near.endswith(("[", "("))) and _REASON.match(text, match.end()))
            or (after_colon and _BODY_OR_END.match(text, match.end()) and _FAILURE.search(before))
        ):
            return int(match[0])
    return None
