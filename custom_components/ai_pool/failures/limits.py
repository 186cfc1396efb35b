"""The limits of requests that a refusal states. To find none is better than a wrong number."""

from collections.abc import Iterator
import re

from .evidence import Evidence, Violation
from .kinds import Origin
from .texts import plain_words
from .waits import read_seconds

MINUTE, DAY = 60, 86400

type _Limit = tuple[int, str]
"""The seconds in a period, and the number of requests as it was written."""

_SECONDS = {"s": 1, "m": MINUTE, "h": 3600, "d": DAY, "rpm": MINUTE, "rpd": DAY}
_AMOUNT = r"(?<![\w.,$€])(?P<amount>\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?:\.0+)?(?!\d|[.,]\d)"
_REQUESTS = r"(?:api |free |model ){0,2}(?:requests?|reqs?|calls?|queries)\b"
_PER = r"(?: (?:per|an?|each|every) | ?/ ?)"
_PERIOD = (
    rf"{_PER}(?P<count>\d{{1,5}})? ?"
    r"(?P<unit>s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hours?|d|days?)\b"
)
_LIMIT_IS = r"(?:limit|quota)(?: exceeded| reached)?(?: of| is)?[:=( ]{1,3}"
_NO_OTHER_UNIT = r"(?! ?(?:[k%]|tokens?|char|credits?|sec|min|hours?|usd|dollars?|remaining|left))"
_STATEMENTS = tuple(
    re.compile(pattern)
    for pattern in (
        # "requests per day (RPD): Limit 200" and "rpm limit=10"
        rf"\b{_REQUESTS}{_PERIOD}[.:,)]? (?:\(rp[md]\): )?{_LIMIT_IS}{_AMOUNT}{_NO_OTHER_UNIT}",
        rf"\b(?P<unit>rp[md])\)?:? {_LIMIT_IS}{_AMOUNT}{_NO_OTHER_UNIT}",
        # "1,000 requests/day" and "15 RPM"
        rf"{_AMOUNT} ?{_REQUESTS}{_PERIOD}",
        rf"{_AMOUNT} ?(?P<unit>rp[md])\b",
        # "daily limit of 50 requests" and "daily request limit (50)"
        rf"\b(?P<unit>daily|minute) (?:\w+ )?{_LIMIT_IS}{_AMOUNT} {_REQUESTS}(?!{_PER})",
        rf"\b(?P<unit>daily|minute) {_REQUESTS} {_LIMIT_IS}{_AMOUNT}{_NO_OTHER_UNIT}",
        # A LiteLLM proxy counts requests by the minute.
        rf"\blimit type: requests\W{{1,3}}current limit: {_AMOUNT}",
    )
)
# "10 per 1 minute" counts requests, unless the refusal names another unit.
_WITHOUT_UNIT = re.compile(rf"\b{_LIMIT_IS}{_AMOUNT}{_PERIOD}")
_OTHER_UNIT = re.compile(
    r"\b(?:tokens?|tp[md]|char(?:acter)?s|credit limit|neurons|images?|audio|bytes|words|spend"
    r"|budget|usd|cost)\b"
)
_SENTENCE_END = re.compile(r"[.!?;] |['\"], ['\"]")
_ABOUT_A_LIMIT = re.compile(r"limit|quota|exceed|max|allow|too many|\bcap|\bonly\b")
_OFFER = re.compile(
    r"\b(?:unlock|upgrad|increas|rais|add|buy|purchas|subscrib|paid|pro\b|premium|higher|gets?\b)"
)
_COUNT = re.compile(
    r"\b(?:used|requested|remaining|made|making|sent|sending|current(?:ly)?|usage|rate|got"
    r"|code|error|status)(?: is| of| was| at)?\W{1,3}\Z"
)

_HEADER_WITH_PERIOD = re.compile(r"x-ratelimit-limit-req(?:uests)?-(?:per-)?(min|minute|day)")
_HEADERS_WITHOUT_PERIOD = ("x-ratelimit-limit-requests", "anthropic-ratelimit-requests-limit")
_NAMED_PERIOD = re.compile(r"\b(?:free (?:models?|tier)|requests?) (?:per )?(min|day|daily)")

_QUOTA_ID = re.compile(r"(?:Generate|Predict)\w{0,20}Requests(?:PerModel)?Per(Minute|Day)")
_PRINTED_VIOLATION = re.compile(r"\{[^{}]{0,400}(?:\{[^{}]{0,200}\}[^{}]{0,400})?\}")
_PRINTED_FIELD = re.compile(r"\b(quotaId|quotaValue|model)\\*['\"]: ?\\*['\"]?([\w./-]+)")
_METRIC_LIMIT = re.compile(r"metric: \S{1,200}_requests\w{0,30}, limit: (\d+)")

_NAMED_MODEL = re.compile(
    r"\bmodel(?:\\*['\"]?[:=] ?\\*[`'\"]?| \\*[`'\"]| (?=[a-z]+[\d/.-]+\w))([\w./:@-]*\w)"
    r"|\b(?:reached|exceeded) for ([a-z]+[\d/.-][\w./:@-]*) (?:\(.{1,60}\) )?(?:in|on) "
)
_MODEL_VERSION = re.compile(r"(?:-\d{4}-?\d\d-?\d\d|:latest)\Z")


def stated_limits(evidence: Evidence, text: str, origin: Origin) -> dict[int, int]:
    """Return the requests that the member's model may make, by the seconds in the period.

    `text` is the error's text without the caller's words.
    """
    words = plain_words("\n".join([text, *evidence.codes]))
    # A model's name can only prevent learning, so it counts even where the caller also used it.
    named = _NAMED_MODEL.findall("\n".join(evidence.texts).lower())
    ours = all(_is_model(first or second, origin) for first, second in named)
    sources = [_from_violations(evidence, text, origin, by_default=ours)]
    if ours:
        sources += [_from_words(words), _from_headers(evidence.headers, words, origin)]

    limits: dict[int, set[str]] = {}
    for source in map(list, sources):
        for period in {MINUTE, DAY} - limits.keys():
            if amounts := {amount.replace(",", "") for its, amount in source if its == period}:
                limits[period] = amounts
    return {
        period: int(amount)
        for period, (amount, *others) in limits.items()
        if not others and re.fullmatch(r"[1-9][0-9]{0,8}", amount)
    }


def _is_model(name: str, origin: Origin) -> bool:
    """Compare without a provider's prefix or a date. An alias can move, so it never matches."""
    theirs, ours = (
        _MODEL_VERSION.sub("", model.lower().rpartition("/")[2])
        for model in (name, origin.model or "")
    )
    return theirs == ours


def _from_violations(
    evidence: Evidence, text: str, origin: Origin, *, by_default: bool
) -> Iterator[_Limit]:
    """Read Google's list of broken limits. Behind a proxy it is only printed in the text."""
    violations = evidence.violations or {
        Violation(fields["quotaId"], fields.get("quotaValue"), fields.get("model"))
        for printed in (_PRINTED_VIOLATION.findall(text) if "quotaId" in text else ())
        if "quotaId" in (fields := dict(_PRINTED_FIELD.findall(printed)))
    }
    of_requests = [(it, match[1]) for it in violations if (match := _QUOTA_ID.match(it.name))]
    for violation, period in of_requests:
        if _is_model(violation.model, origin) if violation.model else by_default:
            seconds = MINUTE if period == "Minute" else DAY
            if violation.amount is not None:
                yield seconds, violation.amount
            elif len(of_requests) == 1 and by_default:  # The text's figure names no period.
                yield from ((seconds, amount) for amount in _METRIC_LIMIT.findall(text))


def _from_words(words: str) -> Iterator[_Limit]:
    patterns = _STATEMENTS if _OTHER_UNIT.search(words) else (*_STATEMENTS, _WITHOUT_UNIT)
    for match in (match for pattern in patterns for match in pattern.finditer(words)):
        start = match.start()
        before = _SENTENCE_END.split(words[max(start - 200, 0) : start])[-1]
        after = _SENTENCE_END.split(words[match.end() : match.end() + 40])[0]
        if (
            _ABOUT_A_LIMIT.search(f"{before}{match[0]}{after}")
            and not _OFFER.search(before)
            and not (
                start == match.start("amount") and _is_no_limit(before, match["amount"], after)
            )
        ):
            unit, count = (match.groupdict().get(name) for name in ("unit", "count"))
            seconds = _SECONDS.get(unit) or _SECONDS[unit[0]] if unit else MINUTE
            yield seconds * int(count or 1), match["amount"]


def _is_no_limit(before: str, number: str, after: str) -> bool:
    """Tell whether a number is an error code, or counts requests that were made or are left."""
    return bool(
        number in ("402", "403", "429", "503")
        or _COUNT.search(before)
        or after.lstrip().startswith(("remaining", "left", "used"))
    )


def _from_headers(headers: dict[str, str], words: str, origin: Origin) -> Iterator[_Limit]:
    named = _NAMED_PERIOD.search(words)
    named_period = _SECONDS[named[1][0]] if named else None
    for name, amount in headers.items():
        if match := _HEADER_WITH_PERIOD.fullmatch(name):
            yield _SECONDS[match[1][0]], amount
        elif name == "x-ratelimit-limit" and named_period and not _OTHER_UNIT.search(words):
            yield named_period, amount
        elif name in _HEADERS_WITHOUT_PERIOD and origin.requests_header_period == "day":
            yield DAY, amount
        elif name in _HEADERS_WITHOUT_PERIOD and origin.requests_header_period == "minute":
            # OpenAI puts the daily limit here for a model that has one.
            reset = read_seconds(headers.get("x-ratelimit-reset-requests", ""), 0) or 0
            if named_period != DAY and reset <= MINUTE + 1:
                yield MINUTE, amount
