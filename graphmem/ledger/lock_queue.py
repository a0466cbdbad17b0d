"""Queues a process's threads for the ledger's locks, so that one that waits holds no connection."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager


class LockQueue:
    """Lets through one thread for each name, and `width` in all."""

    def __init__(self, width: int, seconds: float, refusal: Callable[[], Exception]) -> None:
        self._seconds, self._refusal = seconds, refusal
        self._room = threading.Semaphore(width)
        self._named: weakref.WeakValueDictionary[Hashable, threading.Lock] = weakref.WeakValueDictionary()
        self._naming = threading.Lock()

    @contextmanager
    def passing(self, name: Hashable) -> Iterator[None]:
        with self._naming:
            own = self._named.setdefault(name, threading.Lock())
        with ExitStack() as held:
            for lock in (own, self._room):
                if not lock.acquire(timeout=self._seconds):
                    raise self._refusal()
                held.callback(lock.release)
            yield
