"""Stopping a search's worker threads. Only the main thread hears Ctrl-C, and a thread cannot be killed."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar
from typing import Any

_current: ContextVar["Stop | None"] = ContextVar("stop", default=None)


class Stop:
    """Tasks started through `run` end at their next `heed` once the `with` block is left."""

    requested = False

    def __enter__(self) -> "Stop":
        return self

    def __exit__(self, *_: object) -> None:
        self.requested = True

    def run(self, task: Callable[..., Any], *arguments: Any) -> Any:
        token = _current.set(self)
        try:
            return task(*arguments)
        finally:
            _current.reset(token)


def heed() -> None:
    """Raise if nobody is waiting for this thread's result any more."""
    if (stop := _current.get()) is not None and stop.requested:
        raise CancelledError
