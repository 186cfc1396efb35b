"""Notice that one of Home Assistant's internals is no longer what this package expects."""

from types import TracebackType


class CoreChanged(Exception):
    """A method or attribute of Home Assistant has changed. That is no member's fault."""


class _Internals:
    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        # A wrong signature or a missing name fails in the frame that uses it. A member's own
        # error comes from further down.
        if isinstance(error, TypeError | AttributeError) and traceback and not traceback.tb_next:
            raise CoreChanged(str(error)) from error


INTERNALS = _Internals()
"""Put `with INTERNALS:` around the lines that use one."""
