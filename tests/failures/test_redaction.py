import string

from hypothesis import given, strategies as st
import pytest

from custom_components.ai_pool.failures.classifier import judge
from custom_components.ai_pool.failures.quotes import CallerWords
from custom_components.ai_pool.failures.redaction import one_line, redact

SHAPES = [
    "sk-{}",
    "sk-proj-{}",
    "AIza{}",
    "gsk_{}",
    "xai-{}",
    "Authorization: Bearer {}",
    "'x-api-key': '{}'",
    "api_key={}",
    "https://example.com/v1?alt=sse&key={}",
    "https://anna:{}@example.com/v1",
    "{}****abcd",
]
SECRETS = st.text(string.ascii_letters + string.digits + "-_", min_size=12, max_size=60).map(
    "Q7{}".format
)


@given(st.sampled_from(SHAPES), SECRETS, st.integers(0, 60), st.sampled_from(" ('\n="))
def test_no_key_survives_wherever_the_cut_falls(shape, secret, words, before):
    text = f"{'word ' * words}{before}{shape.format(secret)} was refused"
    message = judge(RuntimeError(text), CallerWords(), 0).message
    assert not any(secret[start : start + 5] in message for start in range(len(secret) - 4))


def test_a_members_own_key_is_hidden_whatever_it_looks_like():
    assert redact("Nobody knows open-sesame", ["open-sesame"]) == "Nobody knows [hidden]"


@pytest.mark.parametrize(
    "text",
    [
        "The task-runner of claude-sonnet-4-5-20250929 failed",
        "GenerateRequestsPerDayPerProjectPerModel-FreeTier",
        "max_tokens: 4096 is too large",
        "The basic plan allows 20 requests",
    ],
)
def test_ordinary_words_stay(text):
    assert redact(text) == text


def test_text_cannot_forge_a_log_line():
    assert one_line("one\nERROR two\x1b[31m") == "one ERROR two[31m"
