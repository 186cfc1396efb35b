"""Overhear the cause of a failure that a speech member only logs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
import logging

_PARENT_LOGGERS = ("homeassistant.components", "custom_components")


@dataclass(slots=True)
class Overheard:
    """The last exception, and the last complaint without one, that an attempt logged."""

    error: BaseException | None = None
    complaint: str | None = None


# Tasks inherit it, so a record reaches the right attempt among many at once.
_LISTENER: ContextVar[Overheard | None] = ContextVar("ai_pool_overheard", default=None)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (heard := _LISTENER.get()) is None:
            return
        arguments = record.args if isinstance(record.args, tuple) else ()
        for candidate in (*(record.exc_info or ()), record.msg, *arguments):
            if isinstance(candidate, BaseException):
                heard.error = candidate
                return
        try:
            heard.complaint = record.getMessage()
        except TypeError, ValueError:
            heard.complaint = str(record.msg)


_HANDLER = _Handler(logging.WARNING)


def start_overhearing() -> None:
    """Attach to the loggers of all integrations. Their records go on as before."""
    for name in _PARENT_LOGGERS:
        logging.getLogger(name).addHandler(_HANDLER)


@contextmanager
def overhear() -> Iterator[Overheard]:
    """Collect what this task, and the tasks that it starts, complain about."""
    with _LISTENER.set(heard := Overheard()):
        yield heard
