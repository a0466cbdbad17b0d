"""Running slow calls to a service several at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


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
