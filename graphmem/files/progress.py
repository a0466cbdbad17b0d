"""Shows how far a long import has come, and lets a cancelled task stop its thread."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
_LONG_SECONDS = 2
_FORMAT = "{desc} {bar:24} {percentage:.0f}%, {remaining} left"
_signal: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class Stopped(BaseException):
    """Not an `Exception`, so that no reader reports it as damage in its file."""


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


def watched(
    label: str, items: Iterable[T], total: int, size: Callable[[T], int] = lambda _: 1
) -> Iterator[T]:
    """`stoppable`, with a bar in a terminal or a notebook once the work has taken a few seconds."""
    in_notebook = "ipykernel" in sys.modules
    stream = sys.stdout if in_notebook else sys.stderr
    if not (in_notebook or (stream and stream.isatty())):
        yield from stoppable(items)
        return
    with tqdm(None, label, total, leave=False, file=stream, bar_format=_FORMAT, delay=_LONG_SECONDS) as bar:
        for item in stoppable(items):
            yield item
            bar.update(min(size(item), total - bar.n))
