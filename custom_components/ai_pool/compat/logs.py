"""Read the cause of a failure that a speech member only writes to the log."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
import logging

_CORE_LOGGERS = "homeassistant.components"
_PARENT_LOGGERS = (_CORE_LOGGERS, "custom_components")


@dataclass(slots=True)
class Logged:
    """The last exception, and the last warning without one, that an attempt logged."""

    error: BaseException | None = None
    line: str | None = None

    def clear(self) -> None:
        """Forget what was logged so far."""
        self.error = self.line = None


# Tasks inherit it, so a record reaches the right attempt among many at once.
_LISTENER: ContextVar[Logged | None] = ContextVar("ai_pool_logged", default=None)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (logged := _LISTENER.get()) is None:
            return
        arguments = record.args if isinstance(record.args, tuple) else ()
        for candidate in (*(record.exc_info or ()), record.msg, *arguments):
            if isinstance(candidate, BaseException):
                logged.error = candidate
                return
        try:
            logged.line = record.getMessage()
        except TypeError, ValueError:
            logged.line = str(record.msg)


_HANDLER = _Handler(logging.WARNING)


def start_reading_logs() -> None:
    """Attach to the loggers of all integrations. Their records go on as before."""
    for name in _PARENT_LOGGERS:
        logging.getLogger(name).addHandler(_HANDLER)


@contextmanager
def logged_by_this_task() -> Iterator[Logged]:
    """Collect what this task, and the tasks that it starts, log as a warning or an error."""
    with _LISTENER.set(logged := Logged()):
        try:
            yield logged
        finally:
            logged.clear()  # An exception's traceback holds the member's copy of the audio.


def logs_errors(integration: str | None, platform: str) -> bool:
    """Tell whether an error that one of Home Assistant's own integrations logs would be seen."""
    names = (f"{_CORE_LOGGERS}.{integration}", f"{_CORE_LOGGERS}.{integration}.{platform}")
    return all(logging.getLogger(name).isEnabledFor(logging.ERROR) for name in names)
