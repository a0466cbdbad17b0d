"""Lets a cancelled task stop the thread that imports for it."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
_signal: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class Stopped(BaseException):
    """No `Exception`, so that a reader does not take it for damage in its file."""


@contextmanager
def stopped_by(signal: threading.Event | None) -> Iterator[None]:
    """The block ends at the first `checkpoint` after the signal is set."""
    token = _signal.set(signal)
    try:
        yield
    except Stopped:
        pass
    finally:
        _signal.reset(token)


def checkpoint() -> None:
    if (signal := _signal.get()) and signal.is_set():
        raise Stopped


def stoppable(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        checkpoint()
        yield item
