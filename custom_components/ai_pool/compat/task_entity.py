"""An AI task entity that knows who called it, and leaves the prompt to others.

It overrides two methods that Home Assistant marks as final. Neither the session nor the context
reaches `_async_generate_data`, and the entity's own context may be another caller's.
"""

from abc import abstractmethod
from collections.abc import AsyncGenerator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from homeassistant.components import ai_task, conversation
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers.chat_session import ChatSession

from .changes import INTERNALS, CoreChanged

if TYPE_CHECKING:
    from homeassistant.components.ai_task.evaluation import EvaluationTask, EvaluationTaskResult

_SESSION: ContextVar[ChatSession] = ContextVar("ai_pool_session")
_CONTEXT: ContextVar[Context | None] = ContextVar("ai_pool_context")


class ForwardingTaskEntity(ai_task.AITaskEntity):
    """Its chat log has no prompt and no message: each member builds its own."""

    @property
    def caller_session(self) -> ChatSession:
        """Return the session of the task that is being generated."""
        return _SESSION.get()

    @property
    def caller_context(self) -> Context | None:
        """Return the context of the task that is being generated or evaluated."""
        return _CONTEXT.get()

    @abstractmethod
    def core_changed(self, error: CoreChanged) -> Exception:
        """Report a change in Home Assistant, and return the error for the caller."""

    def _async_get_ai_task_chat_log(  # type: ignore[misc, override]
        self, *args: Any, **kwargs: Any
    ) -> AbstractAsyncContextManager[conversation.ChatLog]:
        try:
            with INTERNALS:
                session, context = _session_and_context(*args, **kwargs)
            return _bare_log(self.hass, session, context)
        except CoreChanged as error:
            raise self.core_changed(error) from error

    async def internal_async_evaluate(  # type: ignore[misc]
        self, task: EvaluationTask, context: Context | None = None, *args: Any, **kwargs: Any
    ) -> EvaluationTaskResult:
        """Keep this caller's context for the member."""
        with _CONTEXT.set(context):
            return await super().internal_async_evaluate(task, context, *args, **kwargs)


@asynccontextmanager
async def _bare_log(
    hass: HomeAssistant, session: ChatSession, context: Context | None
) -> AsyncGenerator[conversation.ChatLog]:
    with (
        conversation.async_get_chat_log(hass, session) as log,
        _SESSION.set(session),
        _CONTEXT.set(context),
    ):
        yield log


def _session_and_context(
    session: ChatSession, task: object, context: Context | None
) -> tuple[ChatSession, Context | None]:
    return session, context
