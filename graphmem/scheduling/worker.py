"""A long-lived builder for all the processes that share a store."""

from __future__ import annotations

import asyncio
import logging
import math
import random
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeAlias

from sqlalchemy import func, select

from graphmem.errors import GraphMemoryError, InvalidInputError, StorageError, UsageError
from graphmem.index import built_with
from graphmem.ledger.queries import PENDING
from graphmem.ledger.schema import versions
from graphmem.ledger.store import Store
from graphmem.scheduling import cleanup
from graphmem.scheduling.backlog import Backlog, work_off
from graphmem.scheduling.runtime import Runtime

log = logging.getLogger("graphmem.worker")

# After this many versions a scope goes to the back of the line, so a large import holds up no other.
_VERSIONS_IN_A_TURN = 999
_TASKS_AT_ONCE = 3  # Enough to keep the builder busy between two polls.
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 60.0
_LONGEST_PAUSE_FOR_STORAGE = 5.0  # Asking a database costs nothing, unlike asking a model.
_BACKLOGS = (
    select(versions.c.scope_id, func.min(versions.c.seq), func.max(versions.c.seq), func.count())
    .where(PENDING)
    .group_by(versions.c.scope_id)
)
Purging: TypeAlias = tuple[float, Callable[[Store], object]]
"""The seconds between purges, and the purge."""


async def work(runtime: Runtime, *, interval: float = 0.2, purging: Purging | None = None) -> None:
    """Build what is saved and finish deletions, polling every `interval` seconds, until cancelled.

    Failures are logged and tried again, except a wrong setting.
    """
    if isinstance(interval, bool) or not isinstance(interval, int | float) or not 0 < interval < math.inf:
        raise InvalidInputError(f"interval must be a positive number of seconds, not {interval!r}.")
    # A runtime of its own, so that the caller's can wait for this worker like any other process.
    own = Runtime(runtime.settings, runtime.open_store, is_worker=True)
    pause, purger = _FIRST_PAUSE, purging and asyncio.create_task(_keep_purging(own, *purging))
    try:
        while True:
            shift = _Shift(own, interval)
            try:
                await shift.run()
            except UsageError:
                raise
            except GraphMemoryError as error:
                longest = _LONGEST_PAUSE_FOR_STORAGE if isinstance(error, StorageError) else _LONGEST_PAUSE
                pause = _FIRST_PAUSE if shift.went_well else min(2 * pause, longest)
                log.warning("%s Trying again in %g s.", error, pause)
                await asyncio.sleep(pause)
    finally:
        if purger:
            purger.cancel()
        await asyncio.shield(asyncio.to_thread(own.close))
        log.info("Stopped.")


async def _keep_purging(runtime: Runtime, every: float, purge: Callable[[Store], object]) -> None:
    while True:
        try:
            log.info("Purged: %s.", await runtime.call(purge))
        except GraphMemoryError as error:
            log.warning("The purge failed. %s", error)
            await asyncio.sleep(min(every, _LONGEST_PAUSE))
        else:
            await asyncio.sleep(every)


class _Shift:
    """Work up to the first failure. Between shifts the worker is absent, so nobody waits for it in vain."""

    def __init__(self, runtime: Runtime, interval: float) -> None:
        self._runtime = runtime
        self._interval = interval
        self._tasks: dict[int | None, asyncio.Task[None]] = {}
        """By scope's id. Deleting is under None."""
        self._line: list[int] = []
        self._started = time.monotonic()
        self._deleted_at = -math.inf
        self._has_built = False

    @property
    def went_well(self) -> bool:
        return self._has_built or (not self._tasks and time.monotonic() - self._started > _LONGEST_PAUSE)

    async def run(self) -> None:
        lost = threading.Event()
        with ExitStack() as presence:
            database = await self._runtime.call(lambda store: store.database)
            arriving = asyncio.ensure_future(
                self._runtime.in_thread(presence.enter_context, database.as_worker(lost.set))
            )
            try:
                await asyncio.shield(arriving)
            finally:  # A thread cannot be cancelled, and its lock must be on the stack before that unwinds.
                await asyncio.wait([arriving])
            log.info("Working on %s.", database.place)
            try:
                while not lost.is_set():
                    await self._look_for_work()
                    await asyncio.sleep(self._interval)
                raise StorageError(f"The connection to {database.place} was lost.")
            finally:
                for task in self._tasks.values():
                    task.cancel()
                await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _look_for_work(self) -> None:
        for key, task in list(self._tasks.items()):
            if task.done():
                task.result()
                del self._tasks[key]
        datasets, *others = await self._runtime.call(cleanup.due)
        due = datasets or (any(others) and time.monotonic() - self._deleted_at > _LONGEST_PAUSE_FOR_STORAGE)
        if due and None not in self._tasks:
            self._tasks[None] = asyncio.create_task(self._finish_deleting())
        waiting = await self._runtime.call(_backlogs)
        self._line = [id for id in self._line if id in waiting]
        new = list(waiting.keys() - {*self._line, *self._tasks})
        self._line += random.sample(new, len(new))  # So that workers start on different scopes.
        while self._line and len(self._tasks) < _TASKS_AT_ONCE:
            id = self._line.pop(0)
            self._tasks[id] = asyncio.create_task(self._build(waiting[id]))

    async def _build(self, backlog: Backlog) -> None:
        report = await work_off(self._runtime, backlog, lambda _: None, wait=False)
        if report.built:
            self._has_built = True
            # By number: a scope's name can be a person's.
            log.info("Built %d in scope number %d.", report.built, *backlog.scope_ids)

    async def _finish_deleting(self) -> None:
        await cleanup.finish_deleting(self._runtime)
        self._deleted_at = time.monotonic()
        log.info("Cleaned up after deletions.")


def _backlogs(store: Store) -> dict[int, Backlog]:
    """By scope's id: the pending memories for its next turn."""
    with store.database.read() as connection:
        built_with.check(connection, store.settings, building=True)
        rows = connection.execute(_BACKLOGS).tuples().all()
    return {id: Backlog([id], min(last, first + _VERSIONS_IN_A_TURN), size) for id, first, last, size in rows}
