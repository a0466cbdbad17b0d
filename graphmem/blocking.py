"""Threads for blocking work: an event loop for blocking callers, a pool, and a thread for a slow call."""

from __future__ import annotations

import asyncio
import contextvars
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from graphmem.errors import UsageError

T = TypeVar("T")

# By process: a thread does not survive a fork. The loop outlives each call, so background builds go on.
_loops: dict[int, asyncio.AbstractEventLoop] = {}


def wait_for(work: Awaitable[T]) -> T:
    """Works from any thread, and inside a running loop. Ctrl-C cancels the work."""

    async def run() -> T:
        return await work

    if threading.current_thread().name == __name__:
        getattr(work, "close", bool)()
        raise UsageError("A callback such as `progress` cannot call graphmem. Call it after the callback.")
    future = asyncio.run_coroutine_threadsafe(run(), _loop())
    try:
        while not future.done():  # On Windows, Ctrl-C cannot interrupt a wait that has no limit.
            try:
                future.exception(0.2)
            except TimeoutError:
                continue
        return future.result()
    finally:
        future.cancel()


class Threads:
    """A pool in which calls that follow each other share one thread.

    `ThreadPoolExecutor` counts a thread as idle only after its result is out, so on a busy machine the next
    call starts another.
    """

    def __init__(self, most: int) -> None:
        self._first, self._others = (ThreadPoolExecutor(n, "graphmem") for n in (1, most - 1))
        self._first_in_use = threading.Lock()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        if not self._first_in_use.acquire(blocking=False):
            return self._others.submit(work)

        def run() -> T:
            try:
                return work()
            finally:
                self._first_in_use.release()

        future = self._first.submit(run)
        future.add_done_callback(lambda _: self._first_in_use.release() if future.cancelled() else None)
        return future

    def close(self) -> None:
        for pool in (self._first, self._others):
            pool.shutdown(wait=False)


def detached(work: Callable[[], T]) -> Future[T]:
    """Run on a thread of its own, so that a silent service holds up neither the ledger nor the exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(run,), name="graphmem-model", daemon=True).start()
    return future


def _loop() -> asyncio.AbstractEventLoop:
    if os.getpid() not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(os.getpid(), loop) is loop:
            threading.Thread(target=loop.run_forever, name=__name__, daemon=True).start()
        else:
            loop.close()
    return _loops[os.getpid()]
