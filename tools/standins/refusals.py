"""Each dialect's refusals."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from .script import Limit, Raw


def _gemini(code: int, status: str, message: str, *details: dict[str, Any]) -> Raw:
    error = {"code": code, "status": status, "message": message, "details": details}
    return Raw(code, {"error": error})


def _gemini_quota(period: str, wait: int = 25, more: str = "", **figures: Any) -> Raw:
    violation = {"quotaId": f"GenerateRequestsPer{period.title()}PerProjectPerModel-FreeTier"}
    return _gemini(
        429,
        "RESOURCE_EXHAUSTED",
        f"You exceeded your current quota, please check your plan and billing details.{more}",
        {"violations": [violation | figures]},
        {"retryDelay": f"{wait}s"},
    )


def _gemini_limit(limit: Limit, model: str) -> Raw:
    metric = "generativelanguage.googleapis.com/generate_content_free_tier_requests"
    return _gemini_quota(
        limit.period,
        limit.wait,
        f"\n* Quota exceeded for metric: {metric}, limit: {limit.requests}, model: {model}"
        f"\nPlease retry in {limit.wait}s.",
        quotaMetric=metric,
        quotaDimensions={"model": model},
        quotaValue=str(limit.requests),
    )


def _openai(status: int, code: str | None, message: str) -> Raw:
    return Raw(status, {"error": {"message": message, "type": code, "param": None, "code": code}})


def _openai_limit(limit: Limit, model: str) -> Raw:
    period = {"minute": "min (RPM)", "day": "day (RPD)"}[limit.period]
    message = (
        f"Rate limit reached for {model} on requests per {period}: Limit {limit.requests},"
        f" Used {limit.requests}, Requested 1. Please try again in {limit.wait}s."
    )
    headers = {
        "retry-after": str(limit.wait),
        "x-ratelimit-limit-requests": str(limit.requests),
        "x-ratelimit-remaining-requests": "0",
    }
    return _openai(429, "rate_limit_exceeded", message)._replace(headers=headers)


def _open_router(status: int, message: str, **metadata: Any) -> Raw:
    return Raw(status, {"error": {"code": status, "message": message, "metadata": metadata}})


def _open_router_limit(limit: Limit, model: str) -> Raw:
    """State the limit of the `:free` models. A day's refusal lasts until midnight UTC."""
    now = datetime.now(UTC)
    if limit.period == "day":
        name, reset = "day", now.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(1)
    else:
        name, reset = "min", now + timedelta(seconds=limit.wait)
    headers = {
        "X-RateLimit-Limit": str(limit.requests),
        "X-RateLimit-Remaining": "0",
        "X-RateLimit-Reset": str(int(reset.timestamp() * 1000)),
    }
    refusal = _open_router(429, f"Rate limit exceeded: free-models-per-{name}.", headers=headers)
    return refusal._replace(headers=headers)


LIMITS: dict[str, Callable[[Limit, str], Raw]] = {
    "gemini": _gemini_limit,
    "openai": _openai_limit,
    "open_router": _open_router_limit,
}
"""Refusals that state a limit. Each takes the limit and the model's name."""

REFUSALS: dict[str, dict[str, Raw]] = {
    "gemini": {
        "quota": _gemini_quota("day"),
        "capacity": _gemini_quota("minute"),
        "transient": _gemini(500, "INTERNAL", "An internal error has occurred."),
        "auth": _gemini(
            400, "INVALID_ARGUMENT", "API key not valid.", {"reason": "API_KEY_INVALID"}
        ),
        "unsupported": _gemini(404, "NOT_FOUND", "This model is no longer available."),
        "overloaded": _gemini(503, "UNAVAILABLE", "This model is in high demand."),
    },
    "openai": {
        "quota": _openai(429, "insufficient_quota", "You exceeded your current quota."),
        "capacity": _openai(429, "rate_limit_exceeded", "Too many requests. Try again in 25s."),
        "transient": _openai(500, "server_error", "The server had an error."),
        "auth": _openai(401, "invalid_api_key", "Incorrect API key provided: sk-st***in."),
        "unsupported": _openai(400, "unsupported_parameter", "This model has no such parameter."),
        "overloaded": _openai(503, "server_error", "The engine is overloaded."),
    },
    "open_router": {
        "quota": _open_router(429, "Rate limit exceeded: free-models-per-day."),
        "capacity": _open_router(429, "Rate limit exceeded: free-models-per-min."),
        "transient": _open_router(500, "Internal Server Error"),
        "auth": _open_router(401, "User not found."),
        "unsupported": _open_router(404, "No endpoints found that support tool use."),
        "overloaded": _open_router(503, "No provider is available for this model."),
        "upstream": _open_router(
            429,
            "Provider returned error",
            raw="This model is temporarily rate-limited upstream.",
            provider_name="Stand-in",
        ),
    },
    "ollama": {
        "quota": Raw(429, {"error": "you have reached your daily usage limit"}),
        "capacity": Raw(503, {"error": "server busy, try again in 25s"}),
        "transient": Raw(500, {"error": "the model runner has stopped"}),
        "auth": Raw(401, {"error": "unauthorized"}),
        "unsupported": Raw(400, {"error": "this model does not support tools"}),
        "overloaded": Raw(503, {"error": "server busy"}),
    },
}
"""Refusals that state no limit. Most are named by the kind that they should be taken for."""
