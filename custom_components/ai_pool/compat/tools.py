"""What the home's tools really do, beyond their marks."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from traceback import walk_tb

import voluptuous as vol

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import Event, HomeAssistant, ServiceRegistry, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import intent, llm


@dataclass(slots=True)
class ActionWatch:
    """Whether a task, or one that it started, has called one of Home Assistant's actions."""

    called: bool = False


_WATCH: ContextVar[ActionWatch | None] = ContextVar("ai_pool_action_watch", default=None)


@callback
def start_watching_actions(hass: HomeAssistant) -> None:
    """Listen for actions. Home Assistant runs this listener in the caller's own context."""

    @callback
    def note(_event: Event) -> None:
        if (watch := _WATCH.get()) is not None:
            watch.called = True

    hass.bus.async_listen(EVENT_CALL_SERVICE, note)


@contextmanager
def watch_actions(watch: ActionWatch) -> Iterator[ActionWatch]:
    """Watch this task, and the tasks that it starts."""
    with _WATCH.set(watch):
        yield watch


def raised_by_an_action(error: BaseException) -> bool:
    """Tell whether an exception came out of one of Home Assistant's actions."""
    code = ServiceRegistry.async_call.__code__
    return any(frame.f_code is code for frame, _ in walk_tb(error.__traceback__))


def without_namespace(tool: llm.Tool) -> llm.Tool:
    """Return the tool itself. It gets a wrapper when an agent has several APIs."""
    while isinstance(tool, llm.NamespacedTool):
        tool = tool.tool
    return tool


def is_idempotent(tool: llm.Tool) -> bool:
    """Tell whether a second call changes nothing more. A second "cancel" cancels another timer."""
    return tool.annotations.idempotent and "timer" not in tool.name.lower()


def could_not_begin(tool: llm.Tool, error: Exception) -> bool:
    """Tell whether a tool that called no action, and raised this error, has done nothing."""
    if isinstance(error, intent.IntentHandleError):
        return error.__cause__ is None  # With a cause, the handler had begun and something failed.
    if isinstance(error, intent.IntentUnexpectedError):
        return False
    refusals = (intent.IntentError, ServiceValidationError, vol.Invalid)
    return isinstance(error, refusals) or isinstance(tool, llm.ActionTool)
