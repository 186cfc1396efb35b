"""What Home Assistant knows about conversation agents, and has no interface for."""

import dis
from functools import cache
from itertools import pairwise
from types import CodeType, FunctionType

from home_assistant_intents import get_intents, get_languages

from homeassistant.components import conversation
from homeassistant.util import language as language_util

# Wyoming returns `failed_to_handle` for two things, and only its words tell them apart.
_WYOMING_INTENT_ERROR = "Error handling intent:"


@cache
def takes_tools_from_chat_log(agent_class: type) -> bool:
    """Tell, before it has ever run, whether an agent's tools run through the chat log.

    Home Assistant has no flag for this, so look at the code. An agent that hides it is taken to
    be opaque, which is the safe mistake.
    """
    codes = [
        method.__code__
        for cls in agent_class.__mro__
        for method in vars(cls).values()
        if isinstance(method, FunctionType)
    ]
    asks = conversation.ChatLog.async_provide_llm_data.__name__
    return any(asks in code.co_names or _hands_over_tools(code) for code in codes)


def _hands_over_tools(code: CodeType) -> bool:
    """Tell whether a method sets `llm_api` on something other than its own object."""
    if "llm_api" not in code.co_names:
        return False
    for load, store in pairwise(dis.get_instructions(code)):
        if (store.opname, store.argval) == ("STORE_ATTR", "llm_api"):
            # One instruction can load two names. The last is the object.
            owner = load.argval[-1] if isinstance(load.argval, tuple) else load.argval
            if owner != "self":
                return True
    return False


def is_not_handled(integration: str | None, speech: str) -> bool:
    """Tell whether a `failed_to_handle` is Wyoming's `not-handled`, after which nothing ran."""
    return integration == "wyoming" and not speech.startswith(_WYOMING_INTENT_ERROR)


@cache
def _handle_error(language: str) -> str | None:
    intents = get_intents(language) or {}
    sentence: str | None = intents.get("responses", {}).get("errors", {}).get("handle_error")
    return sentence


def error_sentence(language: str, country: str | None) -> str | None:
    """Return what Assist says after an unexpected error, in a language. This reads a file."""
    tags = language_util.matches(language, set(get_languages()), country)
    return next(filter(None, map(_handle_error, tags)), None)
