"""A builder's jobs take turns, in the order in which they asked, so a long one holds up no other."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary


class Turns:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._scopes: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._last_act: Callable[[], object] | None = None
        self._since: float | None = None
        self.suspended = 0
        """How many packs have given way in the middle."""

    @property
    def seconds(self) -> float:
        """How long the turn in hand has taken."""
        return time.monotonic() - since if (since := self._since) else 0.0

    def scope(self, key: str) -> asyncio.Lock:
        """To hold before a turn. A job that waits here for another may find its work done, and need none."""
        return self._scopes.setdefault(key, asyncio.Lock())

    @asynccontextmanager
    async def next(self) -> AsyncIterator[None]:
        await self._take()
        try:
            yield
        finally:
            self._leave()

    async def give_way(self) -> None:
        """Within a turn: let all who wait go first."""
        self.suspended += 1
        self._leave()
        await self._take()
        self.suspended -= 1

    async def end_with(self, last_act: Callable[[], object]) -> None:
        """Have something done straight after the turn in hand."""
        self._last_act = last_act
        await self._take()

    async def _take(self) -> None:
        await asyncio.sleep(0.001)  # Lets the requests that came meanwhile get in line.
        await self._turn.acquire()
        self._since = time.monotonic()
        if self._last_act:
            self._last_act()

    def _leave(self) -> None:
        self._since = None
        self._turn.release()
