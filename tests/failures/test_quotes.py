"""What was sent to a member, or written by its model, is hidden and is no evidence."""

from dataclasses import replace
from itertools import repeat
import json

from hypothesis import given, strategies as st
import pytest

from custom_components.ai_pool.failures.classifier import judge
from custom_components.ai_pool.failures.quotes import MOST_BYTES, CallerWords

from .common import NOW, refusal, verdict
from .test_classifier import ALL

LOADED = st.lists(
    st.sampled_from(
        ["incorrect API key", "billing", "quota", "error 429", "timeout", "über", "daily", "\n"]
    ),
    min_size=1,
    max_size=6,
).map(" ".join)


@given(st.sampled_from(ALL), LOADED, st.sampled_from([str, repr, json.dumps]), st.booleans())
def test_the_callers_words_never_change_a_verdict(case, loaded, quote, earlier):
    kind, status, message = case
    words = f"Zebra {loaded} giraffe"
    error = refusal(status, f"{message}\nInput was {quote(words)}")
    result = verdict(error, "", words) if earlier else verdict(error, words)
    assert result.kind == kind
    assert "giraffe" not in result.message


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("billing", "Could not make sense of billing"),
        ("Read the mail about my quota aloud", "Unknown word 'quota' in the input"),
        ("Is the quota exceeded at the flowerpot", "Bad: 'the quota exceeded at the flo...'"),
        ("鍵はどこですかquota", "Bad: どこですかquota"),
    ],
)
def test_a_part_of_the_callers_words_is_no_evidence_either(words, error):
    result = verdict(RuntimeError(error), words)
    assert result.kind == "unknown"
    assert not any(word in result.message for word in ("billing", "quota", "flo", "どこ"))


def test_earlier_turns_are_hidden_but_a_short_one_takes_no_word_from_the_provider():
    error = RuntimeError("No slots available for: the code is 4711")
    result = verdict(error, "Thanks", "No", "Remember that the code is 4711")
    assert (result.kind, result.message) == ("capacity", "No slots available for: […]")


def test_words_shared_by_chance_take_no_member_out_of_use():
    error = refusal(403, "No permission to access the file abc")
    assert verdict(error, "Who is allowed to access the garage at night?").kind == "unsupported"


def test_a_providers_code_still_counts_when_the_caller_used_the_same_words():
    message = "You exceeded your current quota"
    error = refusal(429, message, code="insufficient_quota")
    assert verdict(error, f"What does '{message}' mean").kind == "quota"


PROMPT = "The lamp is in the hall. " * 400


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Your credit balance is too low to go on"),
        (400, "Sorry, the API key is not valid here"),
        (429, "Rate limit reached on requests per day (RPD): Limit 900. Please try again in 9m3s"),
        (429, "You are over the limit of 30 requests per minute. Please try again in 20s"),
        (429, "Rate limit exceeded: free-models-per-day"),
    ],
)
def test_a_real_refusal_keeps_its_meaning_when_a_prompt_shares_ordinary_words(status, message):
    shared = (
        "Say if it is too low. The API key is private. Allow few requests per day. Please try "
        "again in case of doubt. Stay over the limit of comfort. Say rate limit exceeded if so."
    )
    error = refusal(status, message)
    alone, prompted = verdict(error), verdict(error, "Hello", PROMPT + shared)
    assert alone.kind in ("quota", "capacity", "auth")
    assert "[…]" in prompted.message
    assert replace(prompted, message=alone.message) == alone


@pytest.mark.parametrize(
    "part", ["account has been suspended", "invalid API key", "wait 90 seconds", "out of credits"]
)
def test_a_few_words_from_a_prompt_are_no_evidence(part):
    result = verdict(refusal(400, f"Bad text near {part} and on"), "Hi", f"{PROMPT} {part} now.")
    assert (result.kind, result.wait) == ("unsupported", None)
    assert result.message == "400: Bad text near […] and on"


@pytest.mark.parametrize("item", ["4711", "Flowerpot", "blue pot", "billing", "秘密"])
def test_a_short_whole_item_is_hidden(item):
    result = verdict(RuntimeError(f"Cannot read {item} here"), "Hi", PROMPT, item)
    assert (result.kind, result.message) == ("unknown", "Cannot read […] here")


OUTPUT = st.lists(
    st.sampled_from(["zebra", "'", '"', "\n", "', err=", "invalid API key", "zebra " * 900]),
    max_size=6,
).map(" ".join)


@given(OUTPUT, st.sampled_from(["", "', err=bad zebra"]), st.sampled_from([str, repr, json.dumps]))
def test_ollamas_raw_output_is_hidden_and_is_no_evidence(output, end, quote):
    text = quote(f"error parsing tool call: raw='{output}{end}")
    for error in (refusal(500, text), RuntimeError(f"{text} (status code: 500)")):
        result = verdict(error)
        assert result.kind == "transient"
        assert "error parsing tool call" in result.message
        assert "zebra" not in result.message


@pytest.mark.parametrize(
    "words",
    [
        CallerWords("a" * MOST_BYTES + " blue pot"),
        CallerWords("Hi", ["ü" * (MOST_BYTES // 2)]),
        CallerWords("Hi", repeat("")),
    ],
    ids=["text", "context", "endless context"],
)
def test_with_too_much_to_search_the_errors_text_is_withheld(words):
    def judged(error):
        result = judge(error, words, NOW)
        return result.kind, result.message, result.wait

    assert judged(RuntimeError("Invalid API key, blue pot")) == (
        "unknown",
        "RuntimeError: […]",
        None,
    )
    assert judged(refusal(429, "Daily limit", {"Retry-After": "9"})) == ("capacity", "429: […]", 9)
    assert judged(refusal(400, "no", reason="API_KEY_INVALID")) == ("auth", "400: […]", None)
    assert judged(ConnectionRefusedError())[0] == "transient"


def test_just_below_the_size_limit_the_text_is_shown():
    prompt = "lamp " * (MOST_BYTES // 5 - 50) + "under the pot"
    assert verdict(RuntimeError("Bad: under the pot"), "Hi", prompt).message == "Bad: […]"
