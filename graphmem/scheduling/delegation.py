"""While `graphmem worker` runs on a store, its other processes wait for it and start no builder."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from sqlalchemy import Connection

from graphmem.ledger.store import Store
from graphmem.scheduling.runtime import Runtime

_POLL_SECONDS = 0.1
_ABSENCE_SECONDS = 10  # Time for workers to come back, as after a restart of the database.
_PATIENCE_SECONDS = 60  # Workers that make no progress for this long may be stuck.


async def done_by_workers(
    runtime: Runtime,
    count_left: Callable[[Connection], int],
    on_progress: Callable[[int, int], None] | None = None,
) -> bool:
    """Wait until nothing is left. False if the caller must do the work, or the rest of it.

    `on_progress` is told how much more is done, and how much is left.
    """

    def count(store: Store) -> int:
        with store.database.read() as connection:
            return count_left(connection)

    if runtime.is_worker or not await _has_workers(runtime):
        return False
    left, progress_at = await runtime.call(count), time.monotonic()
    while left:
        await asyncio.sleep(_POLL_SECONDS)
        before, left = left, await runtime.call(count)
        if left < before:
            progress_at = time.monotonic()
            if on_progress:
                on_progress(before - left, left)
        elif time.monotonic() - progress_at > _PATIENCE_SECONDS or not await _has_workers(runtime):
            return False
    return True


async def _has_workers(runtime: Runtime) -> bool:
    if await runtime.call(lambda store: store.database.has_workers()):
        runtime.worker_seen_at = time.monotonic()
    return time.monotonic() - runtime.worker_seen_at < _ABSENCE_SECONDS
