"""Running slow calls to a service: off the caller's thread, and several at a time."""

from __future__ import annotations

import asyncio
import contextvars
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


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


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]], at_once: int) -> None:
    """After an error nothing more is started, but what is under way, and so paid for, is finished."""
    waiting, errors = iter(items), list[Exception]()

    async def worker() -> None:
        try:
            for item in waiting:
                if errors:
                    return
                await work(item)
        except Exception as error:
            errors.append(error)

    await asyncio.gather(*(worker() for _ in range(at_once)))
    if errors:
        raise errors[0]
