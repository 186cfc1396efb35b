"""The classifier's rules. The first that matches decides.

They read the result of `plain_words`: lower-case words without links. A wrong `quota` or `auth`
takes a working member out of use, so the smaller problems that look like them come first. Every gap
in a pattern has a maximum length, so that matching stays fast.
"""

from collections.abc import Collection
from dataclasses import dataclass
import re

from .connection import NETWORK_PHRASES
from .kinds import Kind


@dataclass(frozen=True, slots=True)
class Rule:
    """Words and statuses that together mean one kind."""

    kind: Kind
    words: re.Pattern[str]
    statuses: Collection[int | None] | None
    unless: re.Pattern[str] | None

    def matches(self, text: str, status: int | None) -> bool:
        """Tell whether this rule decides."""
        return bool(
            (self.statuses is None or status in self.statuses)
            and self.words.search(text)
            and not (self.unless and self.unless.search(text))
        )


def kind_by_rules(words: str, status: int | None) -> Kind:
    """Return the kind that the first matching rule gives."""
    text = f"error {words}"  # The rules that read only the status need a word to match.
    return next((rule.kind for rule in RULES if rule.matches(text, status)), Kind.UNKNOWN)


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})")


def _rule(
    kind: Kind, *phrases: str, on: Collection[int | None] | None = None, unless: str = ""
) -> Rule:
    return Rule(kind, _any_of(*phrases), on, _any_of(unless) if unless else None)


_NO_STATUS = (None,)
_SERVER = (None, *range(500, 600))
_REFUSED = (None, 400, 401, 402, 403, 429)

_SHORT = (
    r"\b(?:per (?!24 h)(?:\d{1,3} )?(?:min(?:ute)?|sec(?:ond)?|hour)s?|per \d{1,4} ?s"
    r"|[rt]p[msh]|qp[ms]|hourly"
    r"|concurren(?:t|cy)|(?:a|each|every) (?:minute|second))\b|/ ?(?:min(?:ute)?|sec(?:ond)?"
    r"|hour)\b"
)
_LONG = (
    r"\b(?:per (?:1 )?(?:day|week|month)|per 24 ?h(?:ours)?|per 86400 ?s(?:econds)?"
    r"|(?:requests|calls|tokens) (?:a|each) day|daily|weekly|monthly|[rt]pd|for (?:today|the day)"
    r"|calls / month)\b|/ ?day\b"
)
_LIMIT = r"\A(?=.*?\b(?:limit|quota|exceed|exhaust|too many|allowance|allocation|used up))"
_MODEL = r"(?:model|file|engine|deployment)s?\b"
_VOICE = r"(?:voice|speaker)s?\b(?! (?:error|service|server|api|assistant|pipeline|read|provider))"
_BAD_KEY = (
    r"(?:invalid|incorrect|wrong|expired|revoked|missing|malformed|bad|no) (?:x |goog )*"
    r"(?:api ?key|(?:api|access|auth|bearer|proxy server) token|subscription key|credentials"
    r"|auth(?:entication)? credentials|authentication)"
)
_NO_CREDIT = (
    r"(?:insufficient|not enough|out of|no more|no remaining) (?:\w+ ){0,2}(?:quota|credit"
    r"|balance|fund)|(?:0|no) credits? (?:remaining|left)"
)
_AT_LEAST_100 = r"(?<![.,])(?:[1-9]\d{2,12}|[1-9]\d{0,2}(?:,\d{3}){1,3})(?:\.\d{1,6})?"
_CREDITS = r"(?:credits|characters)"

LONG_PERIOD = re.compile(_LONG)
OVERLOAD = _any_of(
    r"overload|high (?:demand|traffic|load)|heavy (?:load|traffic)",
    r"(?:at|over|insufficient|no) capacity|capacity exceeded",
    r"no (?:deployments?|providers?|instances?) (?:is |are )?available"
    r"|loading model|currently loading",
)

RULES = (
    # One voice is refused. Other voices still work.
    _rule(
        Kind.UNSUPPORTED,
        rf"(?:invalid|unknown|unsupported|unrecogni[sz]ed|no such|not a valid) (?:\w+ )?{_VOICE}",
        rf"{_VOICE}:?(?: (?!error|service|server|key)[^\s:]{{1,60}}){{0,8}}? "
        r"(?:not (?:be )?(?:found|available|supported|allowed|permitted|enabled|installed"
        r"|accessible|included|valid|used|fine tuned|verified)"
        r"|(?:does not|doesn't) (?:exist|support)|cannot be used|no longer|only (?:available|for)"
        r"|is (?:invalid|unknown|unavailable|restricted|reserved)|requires?|needs?"
        r"|available only|access denied|disabled|removed|deleted|deprecated|retired|blocked)\b",
        rf"(?:use|access(?: to)?|find|permissions? for|include) (?:\w+ ){{0,3}}{_VOICE}",
        rf"(?:required|needed|allowed|authori[sz]ed) for (?:\w+ ){{1,2}}{_VOICE}",
        unless="|".join((_BAD_KEY, _NO_CREDIT, *NETWORK_PHRASES)),
    ),
    _rule(
        Kind.UNSUPPORTED,
        rf"(?:this|that|selected|requested|chosen|premium|library|cloned|professional) {_VOICE}",
        on=(401, 402, 403),
        unless=rf"{_BAD_KEY}|quota|credits?|balance|limit",
    ),
    # One request costs more than is left, but enough is left for smaller ones.
    _rule(
        Kind.UNSUPPORTED,
        r"\A(?=.*?\b(?:requir|need|request exceeds|costs))(?=.*?\b(?:"
        rf"{_AT_LEAST_100} (?:{_CREDITS} (?:are )?(?:remain|left|available)|remaining {_CREDITS})"
        rf"|you (?:only )?have (?:only )?{_AT_LEAST_100} (?:{_CREDITS}|left|remaining)"
        rf"|(?:remaining {_CREDITS}|{_CREDITS} (?:remaining|left)): {_AT_LEAST_100}\b))",
        on=(None, 400, 401, 402, 403, 422, 429),
        unless=r"rate limit|concurren",
    ),
    # One request is too big, even if the words speak of a limit.
    _rule(
        Kind.UNSUPPORTED,
        r"(?:request|prompt|input|text|message|audio|string|payload|entity|file|image|body)s?"
        r" (?:size )?(?:is |was |are )?too (?:long|large|big|short)",
        r"context (?:length|size|window|limit)",
        r"(?:larger|longer) than (?:the )?(?:max|limit)",
        r"(?:token count|payload size|size|length|duration)\b.{0,30} exceeds? ",
        r"exceeds? (?:the )?(?:\d+ ?mb|max(?:imum)? (?:allowed )?(?:length|size|duration))",
        r"(?:max character|content size) limit",
        r"requested(?: tokens)?\b.{0,20} exceeds? (?:the )?max",
    ),
    # One request, model or region is forbidden. The key is fine.
    _rule(
        Kind.UNSUPPORTED,
        r"moderation\b(?! api| latest|s)|flagged (?:for|as|by)|guardrail",
        r"content (?:filter|policy|management)|safety (?:system|filter|setting)|prohibited content",
        r"blocked (?:due to|for|by) (?:safety|recitation|content)|recitation|data policy",
        r"(?:country|countries|region|location|territory)\b.{0,40}\b(?:not (?:supported"
        r"|available|allowed)|unsupported)",
        r"(?:not (?:supported|available|allowed)|unavailable|unsupported)\b.{0,30}\b(?:country"
        r"|countries|region|location)\b",
        r"check your network settings|organi[sz]ation must be verified",
        on=(None, 400, 401, 403, 404, 422, 451, 500),
    ),
    _rule(
        Kind.UNSUPPORTED,
        rf"(?:access|use|sample from|call)(?: to)?(?: the| this| that| requested)? {_MODEL}",
        rf"{_MODEL}.{{0,80}}\b(?:is blocked|not (?:available|allowed|enabled|accessible)"
        r"|requires? (?:a |an |terms)|only available|is gated|access denied)",
        r"model (?:not found|permission|access)|not allowed to (?:generate|use)|gated (?:model"
        r"|repo)",
        on=(401, 403),
    ),
    # A limit of 0 never refills, whatever its period.
    _rule(
        Kind.QUOTA,
        r"limit(?: value)?(?:\W{1,4}value)?[:'\" ]{1,4}0(?![\d.]\d|\d)",
        on=(None, 403, 429),
    ),
    # The period of the limit: Google's list of broken limits, else the first one that is named.
    _rule(
        Kind.QUOTA,
        r"per day per (?:project|user|model)|per model per day|free tier daily",
        on=_REFUSED,
    ),
    _rule(Kind.QUOTA, rf"{_LIMIT}(?:(?!{_SHORT}).)*?(?:{_LONG})", on=_REFUSED),
    _rule(Kind.CAPACITY, rf"{_LIMIT}.*?(?:{_SHORT})", on=(None, 400, 403, 429, 503)),
    # Money, under any status.
    _rule(
        Kind.QUOTA,
        _NO_CREDIT,
        r"(?:credits?|balance|funds)\b.{0,30}\b(?:too low|depleted|exhausted|insufficient"
        r"|used up|run out)",
        r"used all (?:available|your) credits|any credits",
        r"more credits|exceeded your (?:\w+ ){0,2}credits|payment required|in arrears|arrearage",
        r"(?:spend(?:ing)?|billing(?: hard)?|credit|key) (?:limit|cap)\b",
        r"budget\b.{0,20}\bexceeded|exceeded ?budget|over budget",
        r"billing (?:is |account )?(?:not active|disabled|to be enabled)"
        r"|trial (?:has )?(?:expired|ended)",
    ),
    # The key itself, under any status.
    _rule(
        Kind.AUTH,
        _BAD_KEY,
        r"(?:api ?key|(?:access|auth|bearer) token)\b.{0,25}\b"
        r"(?:not valid|invalid|not found|expired|revoked|leaked|disabled|suspended|blocked)",
        r"(?:account|organi[sz]ation|consumer)\b.{0,60}\b(?:has been|was|is) (?:suspended"
        r"|deactivated|disabled|restricted)",
    ),
    # The network, also where a proxy or gRPC reports it as 503 or 401.
    _rule(
        Kind.TRANSIENT,
        *NETWORK_PHRASES,
        r"connection (?:error|attempts|failed)|getting metadata",
        on=(*_SERVER, 401),
    ),
    # A bot check or firewall page in front of the provider says nothing about the key.
    _rule(Kind.TRANSIENT, r"doctype html|cloudflare|just a moment", on=(403,)),
    # No period is named. A wait of hours means a spent allowance. A wait of seconds does not.
    _rule(Kind.QUOTA, r"rate limit.{0,200}retry after \d{5,6} seconds", on=(None, 429)),
    _rule(
        Kind.CAPACITY,
        r"(?:retry|try again) (?:in|after) [\d.]{1,16} ?(?:ms|s|sec|second)s?\b",
        r"resource has been exhausted|resource exhausted\W{1,3}please try again",
        on=(None, 429),
    ),
    _rule(Kind.QUOTA, r"exceed(?:ed|s) your (?:current )?quota|usage limit", on=_REFUSED),
    _rule(
        Kind.CAPACITY,
        r"rate ?limit|too many requests|throttl|slow down",
        OVERLOAD.pattern,
        r"(?:server|system|service) (?:is )?(?:too )?busy|queue (?:is )?(?:full|exceeded)",
        r"no slots? (?:is |are )?available",
        on=(*_SERVER, 400, 403, 429, 498),
    ),
    _rule(Kind.QUOTA, r"(?<!disk )quota (?:\w+ ){0,3}(?:exceeded|exhausted|reached)", on=_REFUSED),
    _rule(Kind.QUOTA, r"(?<!disk )quota\b|resource exhausted|billing", on=(None, 429)),
    # Local servers answer 500 to a request that they can never serve.
    _rule(Kind.UNSUPPORTED, r"not supported|unsupported|does not support", on=(None, 500)),
    # The status alone.
    _rule(Kind.QUOTA, "", on=(402,)),
    _rule(Kind.CAPACITY, "", on=(429, 498, 503, 529)),
    _rule(Kind.TRANSIENT, "", on=(408, 499, 500, 502, 504, *range(520, 528), 530)),
    _rule(Kind.AUTH, "", on=(401, 403)),
    _rule(Kind.UNSUPPORTED, "", on=(400, 404, 405, 410, 413, 415, 422, 451, 501)),
    # The words for a status, where there is no status.
    _rule(
        Kind.AUTH,
        r"unauthori[sz]ed|unauthenticated|authentication (?:error|failed)|403 forbidden",
        on=_NO_STATUS,
    ),
    _rule(Kind.CAPACITY, r"(?:service|temporarily) unavailable", on=_NO_STATUS),
    _rule(
        Kind.TRANSIENT,
        r"internal (?:server )?error|server (?:had an )?error|bad gateway|out of memory",
        r"(?:runner|process)\b.{0,30}\b(?:terminated|stopped|crashed|no longer running)",
        on=_NO_STATUS,
    ),
    _rule(
        Kind.UNSUPPORTED,
        rf"{_MODEL}.{{0,80}}\b(?:not found|does not exist|no longer|decommissioned|deprecated"
        r"|retired)",
        r"bad request|invalid (?:request|argument|parameter|value)|schema|no endpoints found",
        r"structured (?:response|output)|issue with your request|requires more system memory"
        r"|max output tokens",
        on=_NO_STATUS,
    ),
)
