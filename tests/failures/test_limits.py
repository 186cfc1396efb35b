"""The limits that refusals state. The cases are written for this suite."""

import json

from hypothesis import given, strategies as st
import pytest

from .common import refusal, verdict

NOTHING = (None, None)


def limits(error, *words, **origin):
    result = verdict(error, *words, **{"model": "small-2"} | origin)
    return result.rpm_limit, result.daily_limit


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Limit hit on requests per min (RPM): Limit 3, Used 2, Requested 1.", (3, None)),
        ("Rate limit reached for small-2 in org on requests per min. Limit: 3 / min.", (3, None)),
        ("For model `small-2` on requests per day (RPD): Limit 14400, Used 14399", (None, 14400)),
        ("Your limit is 1,000 requests per minute (model: small-2-20260101)", (1000, None)),
        ("Rate limit of 50 per 86400s exceeded. Please wait 900 seconds", (None, 50)),
        ("Rate limit exceeded: 10 per 1 minute", (10, None)),
        ("Quota reached (1,000 requests/day)", (None, 1000)),
        ("At most 5 requests a minute and 200 requests a day are allowed", (5, 200)),
        ("Daily limit of 50 requests reached", (None, 50)),
        ("Daily request limit reached (50)", (None, 50)),
        ("You exceeded 15 RPM", (15, None)),
        ("Your rate limit is 15 requests/min. Upgrade for a limit of 90 requests/min", (15, None)),
        ("Limit type: requests. Current limit: 10, Remaining: 0.", (10, None)),
        ("Crossed a limit. current rpm: 4, rpm limit: 3, tpm limit: 9000", (3, None)),
        ("You made 12 requests per minute, and the limit is 10 requests per minute", (10, None)),
        ("Limit type: tokens. Current limit: 900, Remaining: 0.", NOTHING),
        ("Requests per minute limit exceeded", NOTHING),
        ("429 Requests per day limit exceeded", NOTHING),
        ("rpm limit: 9223372036854775807", NOTHING),
        ("Limit hit on tokens per min (TPM): Limit 6000, Used 5900", NOTHING),
        ("Limit hit on tokens per min. Limit: 6000 / min", NOTHING),
        ("Rate limit of 8000 per 60s exceeded for UserByMinuteTokens", NOTHING),
        ("The limit is 20,000 input tokens per minute", NOTHING),
        ("The limit is 100 requests per hour", NOTHING),
        ("The limit is 100 requests per 5 minutes", NOTHING),
        ("The limit is 0.5 requests per minute", NOTHING),
        ("The limit is 10k requests per day", NOTHING),
        ("Limit hit on requests per day (RPD): Limit 0, Requested 1", NOTHING),
        ("Limit hit on requests per day: Used 200, Requested 1", NOTHING),
        ("Limit exceeded. Remaining: 7 requests per day", NOTHING),
        ("Daily limit reached. Add credits to unlock a limit of 1000 requests per day", NOTHING),
        ("The limit is 5 requests per minute or 9 requests per minute", NOTHING),
        ("For model `large-2` on requests per day (RPD): Limit 200", NOTHING),
        ("Rate limit reached for small-2-mini in org on requests per min: Limit 3", NOTHING),
        ("Rate-limited upstream: the limit is 5 requests per minute", NOTHING),
    ],
)
def test_a_limit_in_the_text(message, expected):
    assert limits(refusal(429, message)) == expected
    assert limits(RuntimeError(f"Error code: 429 - {message}")) == expected


@pytest.mark.parametrize(
    ("message", "headers", "period", "expected"),
    [
        ("no", {"x-ratelimit-limit-requests": "30"}, "minute", (30, None)),
        ("no", {"x-ratelimit-limit-requests": "30"}, "day", (None, 30)),
        ("no", {"x-ratelimit-limit-requests": "30"}, None, NOTHING),
        ("no", {"anthropic-ratelimit-requests-limit": "50"}, "minute", (50, None)),
        ("no", {"x-ratelimit-limit-tokens": "6000"}, "minute", NOTHING),
        ("no", {"x-ratelimit-limit-requests-day": "900"}, None, (None, 900)),
        ("no", {"x-ratelimit-limit-req-minute": "30"}, None, (30, None)),
        ("no", {"x-ratelimit-limit-requests-hour": "90"}, "minute", NOTHING),
        ("no", {"x-ratelimit-limit-req-minute": "many"}, None, NOTHING),
        ("no", {"X-RateLimit-Limit": "50"}, None, NOTHING),
        ("Limit: free-models-per-min.", {"X-RateLimit-Limit": "20"}, None, (20, None)),
        (
            "Limit: free-models-per-day. Add 10 credits to unlock 1000 requests per day",
            {"X-RateLimit-Limit": "50"},
            None,
            (None, 50),
        ),
        (
            "Requests per day: Limit 200",
            {"x-ratelimit-limit-requests": "200"},
            "minute",
            (None, 200),
        ),
        (
            "no",
            {"x-ratelimit-limit-requests": "200", "x-ratelimit-reset-requests": "7m12s"},
            "minute",
            NOTHING,
        ),
        ("Too fast for model 'large-2'", {"x-ratelimit-limit-req-minute": "30"}, None, NOTHING),
    ],
)
def test_a_limit_in_a_header(message, headers, period, expected):
    assert limits(refusal(429, message, headers), requests_header_period=period) == expected


def test_openrouter_can_name_the_period_in_a_code():
    metadata = {"headers": {"X-RateLimit-Limit": 50}, "limit_source": "openrouter_free_tier_daily"}
    assert limits(refusal(429, "no", metadata=metadata)) == (None, 50)


def violation(what, value=None, model=None):
    fields = {"quotaValue": value, "quotaDimensions": model and {"model": model}}
    return {"quotaId": f"Generate{what}PerProjectPerModel"} | {k: v for k, v in fields.items() if v}


@pytest.mark.parametrize(
    ("violations", "text", "expected"),
    [
        ([violation("RequestsPerDay", "20")], "", (None, 20)),
        ([violation("RequestsPerDay", "20")], "limit: 20, model: painter-1", NOTHING),
        ([violation("RequestsPerDay", "20", "painter-1")], "", NOTHING),
        ([violation("RequestsPerDay", "0", "small-2")], "", NOTHING),
        ([violation("RequestsPerDay")], "", NOTHING),
        ([violation("RequestsPerDay")], "metric: a/free_requests, limit: 20", (None, 20)),
        (
            [
                violation("ContentInputTokensPerMinute", "9000", "small-2"),
                violation("RequestsPerMinute", "5", "small-2"),
                violation("RequestsPerDay", "20", "small-2"),
            ],
            "",
            (5, 20),
        ),
        (
            [violation("RequestsPerMinute", "5", "small-2"), violation("RequestsPerDay")],
            "metric: a/free_requests, limit: 5",
            (5, None),
        ),
    ],
)
def test_geminis_violations_also_behind_a_proxy(violations, text, expected):
    body = {"message": f"Quota exceeded. {text}", "details": [{"violations": violations}]}
    assert limits(refusal(429, **body)) == expected
    assert limits(refusal(429, f"Proxy error: {json.dumps(body, indent=2)}")) == expected


@pytest.mark.parametrize("model", [None, "small-latest"])
def test_a_named_model_must_be_known_to_be_the_members(model):
    error = refusal(429, "no", details=[violation("RequestsPerDay", "20", "small-2")])
    assert limits(error, model=model) == NOTHING


def test_only_a_quota_or_capacity_refusal_states_a_limit():
    for status in (400, 401, 500):
        assert limits(refusal(status, "no", {"x-ratelimit-limit-req-minute": "30"})) == NOTHING


@given(
    st.integers(1, 400) | st.integers(600, 999_999),
    st.sampled_from(["{}", "{:,}"]),
    st.sampled_from(["Limit of {} {} per {}", "Hit on {1} per {2}: Limit {0}, Used 7"]),
    st.sampled_from(["requests", "tokens", "characters", "images"]),
    st.sampled_from(["second", "minute", "hour", "day", "month"]),
)
def test_only_the_providers_own_requests_a_minute_or_day_count(amount, digits, form, unit, period):
    sentence = form.format(digits.format(amount), unit, period)
    error = refusal(429, f"Refused: {sentence}")
    stated = [amount if (unit, period) == ("requests", its) else None for its in ("minute", "day")]
    assert list(limits(error)) == stated
    assert limits(error, sentence) == limits(error, "Hi", f"Explain {sentence} to me") == NOTHING
