"""Builds that an agent's turn does not wait for, or only so long."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Sequence

from graphmem.building.backlog import catch_up
from graphmem.building.runtime import Runtime
from graphmem.errors import GraphMemoryError
from graphmem.scope import Scope

_log = logging.getLogger("graphmem")


class BackgroundBuilds:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._running: set[asyncio.Future[None]] = set()

    def start(self, scopes: Sequence[Scope] | None) -> asyncio.Future[None]:
        task = asyncio.ensure_future(catch_up(self._runtime, scopes))
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def wait(self, scopes: Sequence[Scope] | None) -> list[str]:
        """Give pending memories a bounded time to build. Returns a note if the build has failed."""
        task = self.start(scopes)
        await asyncio.wait([task], timeout=self._runtime.settings.tool_wait)
        error = task.exception() if task.done() and not task.cancelled() else None
        return [f"The build failed: {error}"] if error else []

    def cancel(self) -> None:
        for task in list(self._running):
            if not task.get_loop().is_closed():
                task.get_loop().call_soon_threadsafe(task.cancel)

    def _finished(self, task: asyncio.Future[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            cause = error if isinstance(error, GraphMemoryError) else type(error).__name__
            _log.warning("A background build failed: %s", cause)
