"""Where the supported Home Assistant releases differ, or keep something to themselves."""

from functools import cache
from types import FunctionType

from homeassistant.components import conversation
from homeassistant.exceptions import Unauthorized

CALLER_ERRORS: tuple[type[Exception], ...] = (
    Unauthorized,
    getattr(conversation, "ConversationBusyError", Unauthorized),  # Since 2026.11.
)
"""Errors that another member would meet too, and that are no member's fault."""

CHAT_LOG_PROMPT_STATE = ("extra_system_prompt", "llm_input_provided_index", "_llm_api_key")
"""What a chat log remembers about its prompt. The cache key is there since 2026.11."""


@cache
def asks_for_llm_data(agent_class: type) -> bool:
    """Tell, before it has ever run, whether an agent gets its tools from the chat log.

    Home Assistant has no flag for this, so look for the call. An agent that hides it is taken to
    be opaque, which is the safe mistake.
    """
    return any(
        conversation.ChatLog.async_provide_llm_data.__name__ in method.__code__.co_names
        for cls in agent_class.__mro__
        for method in vars(cls).values()
        if isinstance(method, FunctionType)
    )
