"""Build errors as integrations raise them, and judge them."""

from types import SimpleNamespace

from custom_components.ai_pool.failures.classifier import judge
from custom_components.ai_pool.failures.kinds import Origin
from custom_components.ai_pool.failures.quotes import CallerWords

NOW = 1_800_000_000  # 2027-01-15 08:00 UTC


def refusal(status, message, headers=None, **fields):
    """An integration's own error, with a provider library's behind it."""
    if status is None:
        return RuntimeError(message)
    cause = Exception("refused")
    cause.status_code, cause.body = status, {"error": {"message": message, **fields}}
    cause.response = SimpleNamespace(headers=headers or {})
    error = RuntimeError("Error talking to the provider")
    error.__cause__ = cause
    return error


def verdict(error, words="", *context, **origin):
    return judge(error, CallerWords(words, context), NOW, Origin(**origin))
