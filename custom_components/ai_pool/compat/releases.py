"""Where the supported Home Assistant releases differ."""

from contextlib import AbstractContextManager
from copy import copy
from typing import Any

from homeassistant.components import conversation
from homeassistant.components.ai_task import AITaskEntityFeature
from homeassistant.core import Context, HomeAssistant
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import chat_session, llm

CALLER_ERRORS: tuple[type[Exception], ...] = (
    Unauthorized,
    getattr(conversation, "ConversationBusyError", Unauthorized),  # Since 2026.11.
)
"""Errors that another member would meet too, and that are no member's fault."""

EVALUATE = AITaskEntityFeature(AITaskEntityFeature.__members__.get("EVALUATE", 0))
"""No flag at all before 2026.11."""


def new_chat_session(
    hass: HomeAssistant, context: Context
) -> AbstractContextManager[chat_session.ChatSession]:
    """Open a chat session. Since 2026.11 it has an owner."""
    owner: dict[str, Any] = (
        {"context": context} if hasattr(chat_session.ChatSession, "user_id") else {}
    )
    return chat_session.async_get_chat_session(hass, **owner)


def on_behalf_of(llm_context: llm.LLMContext, agent_id: str) -> llm.LLMContext:
    """Return a context in which timers call this agent. Before 2026.11 a tool knows no agent."""
    llm_context = copy(llm_context)
    if hasattr(llm_context, "agent_id"):
        llm_context.agent_id = agent_id
    return llm_context
