"""While `graphmem worker` runs on a store, its other processes wait for it and start no builder."""

from __future__ import annotations

import asyncio
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from graphmem.index import part_rows
from graphmem.ledger import builds
from graphmem.ledger.database import Database, open_database
from graphmem.settings import Settings

_POLL_SECONDS = 0.1
_ABSENCE_SECONDS = 10  # Time for workers to come back, as after a restart of the database.
_PATIENCE_SECONDS = 60  # Workers that make no progress for this long may be stuck.


class Workers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opening = threading.Lock()
        self._database: Database | None = None
        self._last_seen = -math.inf

    async def wait_for_job(
        self, job: str, arguments: Mapping[str, Any], on_step: Callable[[dict[str, Any]], None] | None
    ) -> bool:
        """Wait while workers do what this job would. False if the caller must do it, or the rest of it."""
        if job not in ("build", "sweep", "prune") or not await self._are_running():
            return False
        work_left = partial(asyncio.to_thread, self._work_left, job, arguments)
        left, progress_at = await work_left(), time.monotonic()
        while left:
            await asyncio.sleep(_POLL_SECONDS)
            before, now = left, await work_left()
            left = now if job == "build" else left & now  # Datasets condemned later are others' concern.
            if left.total() < before.total():
                progress_at = time.monotonic()
                if on_step:
                    on_step({"built": before.total() - left.total(), "left": left.total(), "usage": {}})
            elif time.monotonic() - progress_at > _PATIENCE_SECONDS or not await self._are_running():
                return False
        return True

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            database.close()

    async def _are_running(self) -> bool:
        if await asyncio.to_thread(lambda: self._open().has_workers()):
            self._last_seen = time.monotonic()
        return time.monotonic() - self._last_seen < _ABSENCE_SECONDS

    def _work_left(self, job: str, arguments: Mapping[str, Any]) -> Counter[object]:
        """A build's pending memories by scope, or else the datasets that wait to be dropped."""
        with self._open().read() as connection:
            if job != "build":
                return Counter(builds.condemned(connection))
            return Counter(builds.backlog(connection, arguments["scope_ids"], arguments["upto"]))

    def _open(self) -> Database:
        with self._opening:
            self._database = database = self._database or open_database(self._settings, part_rows.write)
            return database
