"""A builder's jobs take turns, in the order in which they asked, so a long one holds up no other."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from graphmem.errors import BuildError
from graphmem.settings import Settings

_RETRY_SECONDS = 0.1
_STALLS_FOR_A_LOCK = 20  # Times `stall_timeout`. Another builder may be building a long text.


class Turns:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._scopes: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._exit: Callable[[], object] | None = None
        self._since: float | None = None
        self.suspended = 0
        """How many batches have given way in the middle."""

    @property
    def seconds(self) -> float:
        """How long the current turn has taken."""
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

    async def exit_after_turn(self, exit: Callable[[], object]) -> None:
        """Call `exit` straight after the current turn, ahead of the jobs that wait."""
        self._exit = exit
        await self._take()

    async def _take(self) -> None:
        await asyncio.sleep(0.001)  # Lets the requests that came meanwhile get in line.
        await self._turn.acquire()
        self._since = time.monotonic()
        if self._exit:
            self._exit()

    def _leave(self) -> None:
        self._since = None
        self._turn.release()


class LockWait:
    """Bounds the wait for a scope that another builder has."""

    def __init__(self, turns: Turns, settings: Settings) -> None:
        self._turns = turns
        self._limit = _STALLS_FOR_A_LOCK * settings.stall_timeout
        self._state: object = self
        self._since = 0.0

    async def pause(self, state: object) -> None:
        """`state` changes when the work makes progress."""
        if state != self._state or self._turns.suspended:
            self._state, self._since = state, time.monotonic()
        if time.monotonic() - self._since > self._limit:
            raise BuildError(
                f"Another process's builder has held this store's lock for {self._limit:g} s without "
                "progress. End that process, or raise GRAPHMEM_STALL_TIMEOUT. Saved memories are kept."
            )
        await asyncio.sleep(_RETRY_SECONDS)
