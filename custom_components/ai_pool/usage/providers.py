"""What is known about each provider."""

from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

BUILT_IN = "homeassistant"
"""Stands for the integration of Home Assistant's own conversation agent."""
_FREE_MODELS = ":free"


@dataclass(frozen=True, slots=True, kw_only=True)
class Provider:
    """The ways in which a provider differs from the usual."""

    zone: tzinfo | None = None
    """Its day starts at midnight here."""
    model_group: str | None = None
    """All models of this group draw on one allowance."""
    false_daily_waits: bool = False
    """It states waits of seconds on daily refusals, and refuses again when they have passed."""
    requests_header_period: Literal["minute", "day"] | None = None
    """The period of its header for a limit of requests, which names none."""
    has_key: bool = True
    has_image_model: bool = False
    """It makes images with another model than the entity's own."""
    price_list: str | None = None
    """Its id in `genai-prices`."""
    silence_is_an_error: bool = False
    """Its speech-to-text entity returns a bare ERROR when it hears nothing."""
    fixed_phrases: bool = False
    """Its speech-to-text entity returns an empty transcript for a phrase that it does not know."""
    runs_intents: bool = False
    """Its agent is no language model, and its external tool calls are intents in the home."""


_GEMINI = Provider(
    zone=ZoneInfo("America/Los_Angeles"),
    false_daily_waits=True,
    has_image_model=True,
    price_list="google",
    silence_is_an_error=True,
)
_OPENAI = Provider(
    requests_header_period="minute",
    has_image_model=True,
    price_list="openai",
    silence_is_an_error=True,
)
_BY_INTEGRATION = {
    BUILT_IN: Provider(runs_intents=True),
    "anthropic": Provider(requests_header_period="minute", price_list="anthropic"),
    "cloud": Provider(has_key=False, silence_is_an_error=True),
    "google_generative_ai_conversation": _GEMINI,
    "litellm": Provider(silence_is_an_error=True),
    "open_router": Provider(price_list="openrouter"),
    "openai_conversation": _OPENAI,
    "wyoming": Provider(runs_intents=True),
}
# Integrations that take an address, such as `llama_cpp`, can be pointed at these.
_BY_HOST = {
    "api.groq.com": Provider(requests_header_period="day"),
    "api.openai.com": Provider(requests_header_period="minute"),
    "generativelanguage.googleapis.com": Provider(zone=_GEMINI.zone, false_daily_waits=True),
}
_USUAL = Provider()


def provider_of(
    integration: str | None,
    host: str | None = None,
    model: str | None = None,
    program: str | None = None,
) -> Provider:
    """Return the facts for a member. `program` is the name that its server gives itself."""
    provider = _BY_INTEGRATION.get(integration or "") or _BY_HOST.get(host or "", _USUAL)
    if model and model.endswith(_FREE_MODELS):  # OpenRouter's, through any integration.
        return replace(provider, zone=UTC, model_group=_FREE_MODELS)
    if (integration, program) == ("wyoming", "speech-to-phrase"):
        return replace(provider, fixed_phrases=True)
    return provider
