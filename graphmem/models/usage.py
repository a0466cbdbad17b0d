"""Counting the tokens that hosted models report."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import astuple

from graphmem.values import Usage


class Meter:
    def __init__(self) -> None:
        self.usage = Usage()
        self._lock = threading.Lock()

    def add(self, more: Usage) -> None:
        with self._lock:
            self.usage = Usage(*map(sum, zip(astuple(self.usage), astuple(more), strict=True)))


_meter: ContextVar[Meter | None] = ContextVar("graphmem_meter", default=None)


@contextmanager
def metered() -> Iterator[Meter]:
    """Count the calls made in this block, and in the tasks that it starts."""
    meter = Meter()
    token = _meter.set(meter)
    try:
        yield meter
    finally:
        _meter.reset(token)


def record(usage: Usage) -> None:
    if meter := _meter.get():
        meter.add(usage)
