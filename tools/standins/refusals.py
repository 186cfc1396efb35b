"""Each dialect's refusals: a status and a body, by the kind that they should be taken for."""

from typing import Any

type Refusal = tuple[int, dict[str, Any]]


def _gemini(code: int, status: str, message: str, *details: dict[str, Any]) -> Refusal:
    return code, {"error": {"code": code, "status": status, "message": message, "details": details}}


def _gemini_limit(period: str) -> Refusal:
    limit = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    message = "You exceeded your current quota, please check your plan and billing details."
    return _gemini(
        429, "RESOURCE_EXHAUSTED", message, {"violations": [limit]}, {"retryDelay": "25s"}
    )


def _openai(status: int, code: str | None, message: str) -> Refusal:
    return status, {"error": {"message": message, "type": code, "param": None, "code": code}}


REFUSALS: dict[str, dict[str, Refusal]] = {
    "gemini": {
        "quota": _gemini_limit("Day"),
        "capacity": _gemini_limit("Minute"),
        "transient": _gemini(500, "INTERNAL", "An internal error has occurred."),
        "auth": _gemini(
            400, "INVALID_ARGUMENT", "API key not valid.", {"reason": "API_KEY_INVALID"}
        ),
        "unsupported": _gemini(404, "NOT_FOUND", "This model is no longer available."),
    },
    "openai": {
        "quota": _openai(429, "insufficient_quota", "You exceeded your current quota."),
        "capacity": _openai(429, "rate_limit_exceeded", "Too many requests. Try again in 25s."),
        "transient": _openai(500, "server_error", "The server had an error."),
        "auth": _openai(401, "invalid_api_key", "Incorrect API key provided: sk-st***in."),
        "unsupported": _openai(400, "unsupported_parameter", "This model has no such parameter."),
    },
    "ollama": {
        "quota": (429, {"error": "you have reached your daily usage limit"}),
        "capacity": (503, {"error": "server busy, try again in 25s"}),
        "transient": (500, {"error": "the model runner has stopped"}),
        "auth": (401, {"error": "unauthorized"}),
        "unsupported": (400, {"error": "this model does not support tools"}),
    },
}
