"""Builds in the background, for which an agent's turn waits a limited time or not at all."""

from __future__ import annotations

import asyncio
import functools
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from graphmem.errors import GraphMemoryError
from graphmem.scheduling.backlog import catch_up
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope

_PAUSE = 0.5  # Seconds before a build that nobody waits for, in which the turn has the processor to itself.
_log = logging.getLogger("graphmem")
_Key: TypeAlias = tuple[asyncio.AbstractEventLoop, frozenset[Scope | None]]


class BackgroundBuilds:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._running: dict[_Key, asyncio.Future[None]] = {}
        self._wanted: set[_Key] = set()
        self._awaited: dict[_Key, asyncio.Event] = {}
        self._failures: dict[Scope | None, GraphMemoryError] = {}

    def start(self, scopes: Sequence[Scope] | None, *, at_once: bool = False) -> asyncio.Future[None]:
        """Quick turns share one build, which goes on until it has covered the last of them."""
        key = asyncio.get_running_loop(), _each(scopes)
        self._wanted.add(key)
        if (task := self._running.get(key)) is None or task.done():
            self._awaited[key] = asyncio.Event()
            task = self._running[key] = asyncio.ensure_future(self._build(key, scopes))
            task.add_done_callback(functools.partial(self._finished, key))
        if at_once:
            self._awaited[key].set()
        return task

    async def wait(self, scopes: Sequence[Scope] | None, seconds: float) -> GraphMemoryError | None:
        """Start a build and wait up to `seconds`. Returns, once, why it or the one before it failed."""
        task = self.start(scopes, at_once=bool(seconds))
        if seconds:
            await asyncio.wait([task], timeout=seconds)
        failures = [self._failures.pop(scope, None) for scope in _each(scopes)]
        return next(filter(None, failures), None)

    def cancel(self) -> None:
        for task in list(self._running.values()):
            if not task.get_loop().is_closed():
                task.get_loop().call_soon_threadsafe(task.cancel)

    async def _build(self, key: _Key, scopes: Sequence[Scope] | None) -> None:
        while key in self._wanted:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._awaited[key].wait(), _PAUSE)
            self._wanted.discard(key)
            try:
                await catch_up(self._runtime, scopes)
            except GraphMemoryError as error:
                self._failures |= dict.fromkeys(key[1], error)
                raise
            for scope in key[1]:
                self._failures.pop(scope, None)

    def _finished(self, key: _Key, task: asyncio.Future[None]) -> None:
        if self._running.get(key) is task:
            del self._running[key], self._awaited[key]
            self._wanted.discard(key)
        if not task.cancelled() and (error := task.exception()):
            cause = error if isinstance(error, GraphMemoryError) else type(error).__name__
            _log.warning("A background build failed: %s", cause)


def _each(scopes: Sequence[Scope] | None) -> frozenset[Scope | None]:
    """None stands for all shared scopes."""
    return frozenset(scopes) if scopes else frozenset([None])
