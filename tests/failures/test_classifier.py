"""The cases are written for this suite, and their kinds are model-labelled."""

import aiohttp
from aiohttp.http_exceptions import TransferEncodingError
from hypothesis import given, strategies as st
import pytest

from custom_components.ai_pool.failures.kinds import Kind

from .common import NOW, refusal, verdict

CASES = {
    "quota": [
        (402, "no"),
        (None, "RESOURCE_EXHAUSTED"),
        (None, "Billing problem on this account"),
        (429, "Daily request limit reached"),
        (429, "Rate limit hit on tokens per day. Try again in 9m3s"),
        (429, "Limit of 1000 calls / month exceeded. Paid keys get 500 per minute"),
        (429, "Quota exceeded for requests per minute, limit: 0"),
        (429, "Token rate limit exceeded. Retry after 86400 seconds"),
        (429, "You have reached your session usage limit"),
        (400, "The credit balance is too low"),
        (400, "Budget has been exceeded"),
        (401, "You have 0 credits remaining"),
        (403, "This team has reached its spending limit"),
        (403, "Key limit exceeded"),
        (403, "Out of call volume quota"),
        (401, "Over the quota. You have 99 credits remaining, 150 are required. Quota exceeded"),
        (402, "You have 0.125 credits left, and this needs 2"),
        (402, "Not enough credits to use this voice"),
        (402, "This needs more credits or fewer max_tokens: you can only afford 900"),
        (429, "Rate limit of 150 per 86400s exceeded"),
        (429, "The limit is 100 per 24 hours"),
    ],
    "capacity": [
        (429, "no"),
        (503, "no"),
        (529, "no"),
        (None, "Error code: 429"),
        (None, "Rate limited or insufficient funds"),
        (None, "Service unavailable"),
        (429, "Quota exceeded for requests per minute. Check your plan and billing"),
        (429, "Limit of 20 per minute reached. Add credits for 1000 per day"),
        (429, "Quota exceeded, limit: 5. Please retry in 2.5s"),
        (429, "Resource exhausted. Please try again later"),
        (429, "Too many concurrent requests for your subscription"),
        (429, "Slow down, see https://example.com/billing/quota"),
        (429, "Hourly usage limit reached"),
        (500, "The engine is overloaded"),
        (None, "Error receiving speech with en-US/Amy: 429 "),
        (None, "Voice error: the service is not available: 503"),
        (402, "Credits are held for running requests. Try again in 8 seconds"),
        (429, "Too many requests for this voice"),
        (503, "The voice server is unavailable"),
    ],
    "transient": [
        (500, "no"),
        (502, "no"),
        (504, "no"),
        (522, "no"),
        (None, "Request timed out"),
        (None, "Cannot connect to host box:11434"),
        (None, "The runner process has terminated"),
        (None, "upstream said: 502 Bad Gateway"),
        (500, "Disk quota exceeded"),
        (None, "Error processing de-DE speech: 500 "),
        (None, 'Error processing de-DE speech: 502 {"a": 1}'),
        (None, "Could not use voice amy: connection refused"),
        (None, "We lost the connection"),
        (503, "Connection reset by peer"),
        (401, "Authentication error: can't reach database server"),
        (403, "<!DOCTYPE html><title>Just a moment...</title>"),
    ],
    "auth": [
        (401, "no"),
        (403, "no"),
        (None, "Unauthorized"),
        (None, "Invalid API key"),
        (400, "API key expired. Please renew it"),
        (401, "Invalid API key, so you cannot use this voice"),
        (401, "The key lacks the permission voices_read"),
        (None, "Voice error: 401 Unauthorized"),
        (400, "This organization has been disabled"),
        (403, "The API needs a quota project, which is not set"),
    ],
    "unsupported": [
        (400, "no"),
        (404, "no"),
        (None, "Images are not supported"),
        (None, "The response does not match the schema"),
        (None, "model 'tiny' not found"),
        (400, "Invalid token in the grammar at offset 401"),
        (400, "Audio must have 16000 samples per second"),
        (400, "The free tier is not available in your country. Enable billing"),
        (401, "This key is not allowed to access model large"),
        (403, "No permission to access the file abc"),
        (403, "Project p1 does not have access to model large"),
        (403, "This region is not supported"),
        (403, "The input was flagged by moderation. No credits were used"),
        (413, "Request too large for the limit of 6000 tokens per minute"),
        (429, "Request too large: the limit is 30000 tokens per minute"),
        (None, "RESOURCE_EXHAUSTED: message larger than max"),
        (500, "The prompt exceeds the context size"),
        (None, "Invalid voice 'amy'."),
        (None, "Voice en-US-AmyNeural does not exist"),
        (402, "Payment required: the free plan cannot use shared voices"),
        (402, "Upgrade to unlock this voice"),
        (402, "This voice requires a paid plan"),
        (401, "Cloned voices are not available on your plan"),
        (401, "A higher tier is required for this voice"),
        (403, "You do not have access to voice abc"),
        (500, "The voice with id 'abc' was not found"),
        (401, "Quota exceeded. You have 100 credits remaining, while 150 are required"),
        (402, "Insufficient credits: 4,000 needed, 2,500 credits left"),
    ],
    "unknown": [
        (418, "I am a teapot"),
        (None, ""),
        (None, "Something odd after 14429 tokens"),
        (None, "Stopped with error: 429 tokens were left"),
        (None, "Failed at the size limit: 500"),
        (None, "No such room: 401"),
        (None, "Request req-401-503 went wrong on row 403"),
        (None, "[Errno 13] Permission denied: '/media/a.png'"),
    ],
}
ALL = [(kind, *case) for kind, cases in CASES.items() for case in cases]


@pytest.mark.parametrize(("kind", "status", "message"), ALL)
def test_kind(kind, status, message):
    assert verdict(refusal(status, message)).kind == kind


@pytest.mark.parametrize(
    ("periods", "kind"),
    [(["Minute"], "capacity"), (["Day"], "quota"), (["Minute", "Day"], "quota")],
)
def test_only_the_quota_id_tells_the_two_gemini_refusals_apart(periods, kind):
    limits = [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"} for period in periods]
    error = refusal(429, "You exceeded your current quota", details=[{"violations": limits}])
    assert verdict(error).kind == kind


def test_a_status_in_the_body_counts_where_the_response_had_none():
    assert verdict(refusal(200, "no", code="503")).kind == "capacity"


def test_a_cut_connection_is_transient_although_its_cause_has_a_400():
    error = aiohttp.ClientPayloadError("Response payload is not completed")
    error.__cause__ = TransferEncodingError("Not enough data")
    assert verdict(error).kind == "transient"


def test_a_group_is_judged_by_its_first_error():
    assert verdict(ExceptionGroup("several", [refusal(402, "no")])).kind == "quota"


def test_a_cyclic_chain_a_cyclic_body_and_a_broken_exception_do_no_harm():
    class Broken(Exception):
        def __str__(self):
            raise ValueError

        @property
        def response(self):
            raise ValueError

    first, second = Broken(), refusal(429, "no")
    first.__cause__, second.__cause__.__cause__ = second, first
    second.__cause__.body["again"] = second.__cause__.body
    assert verdict(first).kind == "capacity"


@pytest.mark.parametrize("filler", ["a", "limit ", "sk-", "1", "'", "\\", "://", "*a"])
def test_a_megabyte_of_error_is_judged_by_its_ends(filler):
    text = f"Oops {filler * (2**20 // len(filler))} invalid API key"
    result = verdict(RuntimeError(text), "Tell me a story " * 1000)
    assert (result.kind, len(result.message) <= 255) == ("auth", True)


@pytest.mark.parametrize(
    ("message", "headers", "fields", "wait"),
    [
        ("no", {"Retry-After": "20"}, {}, 20),
        ("no", {"Retry-After": "Fri, 15 Jan 2027 08:02:00 GMT"}, {}, 120),
        ("no", {"Retry-After": "1", "retry-after-ms": "450"}, {}, 0.45),
        ("no", {"Retry-After": "soon"}, {}, None),
        ("no", {"Retry-After": "nan"}, {}, None),
        ("no", {"x-ratelimit-reset": str((NOW + 90) * 1000)}, {}, 90),
        ("no", {"x-ratelimit-reset": str(NOW + 90)}, {}, 90),
        ("no", {"anthropic-ratelimit-tokens-reset": "2027-01-15T08:00:30Z"}, {}, 30),
        (
            "no",
            {
                "x-ratelimit-remaining-requests": "7",
                "x-ratelimit-reset-requests": "6m0s",
                "x-ratelimit-remaining-tokens": "0",
                "x-ratelimit-reset-tokens": "1.5s",
            },
            {},
            1.5,
        ),
        ("no", {}, {"metadata": {"headers": {"X-RateLimit-Reset": "45"}}}, 45),
        ("no", {}, {"details": [{"retryDelay": "26s"}]}, 26),
        ("Please try again in 7m12s.", {}, {}, 432),
        ("Please try again in 408ms.", {}, {}, 0.408),
        ("Retry after 1 minute and 5 seconds", {}, {}, 65),
        ("Daily limit reached. Retry in 36s", {}, {}, 36),
        ("Daily limit reached. Retry in 36s", {}, {"quotaId": "RequestsPerDayPerProject"}, None),
        ("Daily limit of generativelanguage.googleapis.com. Retry in 36s", {}, {}, None),
        ("Out of credits", {"Retry-After": "20"}, {}, None),
        ("Out of credits. Retry in 36s", {"x-ratelimit-reset": "2h"}, {}, 7200),
        ("Usage limit reached. You will regain access on 2027-01-16 at 00:00 UTC", {}, {}, 57600),
    ],
)
def test_wait(message, headers, fields, wait):
    assert verdict(refusal(429, message, headers, **fields)).wait == pytest.approx(wait)


def test_geminis_short_daily_wait_is_skipped_for_a_long_one():
    error = refusal(429, "Daily limit reached. Retry in 36s", {"x-ratelimit-reset": "2h"})
    assert verdict(error, false_daily_waits=True).wait == 7200


@pytest.mark.parametrize(("seconds", "kind"), [(40, "capacity"), (7200, "quota")])
def test_a_402_is_capacity_only_with_a_short_wait(seconds, kind):
    result = verdict(refusal(402, "Not enough credits", {"Retry-After": str(seconds)}))
    assert (result.kind, result.wait) == (kind, seconds)


@pytest.mark.parametrize(("kind", "status", "message"), ALL)
def test_without_a_key_only_auth_changes(kind, status, message):
    expected = "transient" if kind == "auth" else kind
    assert verdict(refusal(status, message), has_key=False).kind == expected


@pytest.mark.parametrize(
    ("error", "model_only"),
    [
        (refusal(429, "Slow down", metadata={"provider_name": "Acme"}), True),
        (refusal(None, "429 acme/small is rate-limited upstream"), True),
        (refusal(None, "429 {'message': 'Slow down', 'provider_name': 'Acme'}"), True),
        (refusal(503, "No provider is available for this model"), True),
        (refusal(429, "High demand for acme/small"), True),
        (refusal(429, "Rate limit: free-models-per-min", metadata={"provider_name": None}), False),
        (refusal(None, "429 {'message': 'Slow down', 'provider_name': None}"), False),
        (refusal(402, "Insufficient credits"), False),
        (refusal(400, "Provider returned error", metadata={"provider_name": "Acme"}), False),
    ],
)
def test_model_only(error, model_only):
    assert verdict(error).model_only is model_only


FIELDS = ["code", "error", "headers", "retryDelay", "quotaId", "quotaValue", "quotaDimensions", 1]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=8,
)
HEADERS = st.dictionaries(
    st.sampled_from(["retry-after", "retry-after-ms", "x-ratelimit-reset"]),
    st.text() | st.from_regex(r"[\d:TZ.+ smh-]{1,25}", fullmatch=True),
)


@given(st.text(), JSON, JSON, HEADERS, st.text())
def test_it_never_raises(text, status, body, headers, words):
    error = Exception(text)
    error.status_code, error.body, error.headers = status, body, headers
    result = verdict(error, words)
    assert result.kind in Kind
    assert len(result.message) <= 255
    assert result.message.isprintable()
