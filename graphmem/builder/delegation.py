"""While `graphmem worker` runs on a store, its other processes wait for it and start no builder."""

from __future__ import annotations

import asyncio
import math
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from graphmem.ledger import builds
from graphmem.ledger.database import Database
from graphmem.ledger.opening import open_database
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
        if job not in ("build", "sweep", "prune") or not await asyncio.to_thread(self._are_about):
            return False
        work_left = self._pending(arguments) if job == "build" else self._condemned()
        left, progress_at = await asyncio.to_thread(work_left), time.monotonic()
        while left:
            await asyncio.sleep(_POLL_SECONDS)
            before, left = left, await asyncio.to_thread(work_left)
            if left < before:
                progress_at = time.monotonic()
                if on_step:
                    on_step({"built": before - left, "left": left, "usage": {}})
            elif time.monotonic() - progress_at > _PATIENCE_SECONDS or not await asyncio.to_thread(
                self._are_about
            ):
                return False
        return True

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            database.close()

    def _are_about(self) -> bool:
        if self._open().has_workers():
            self._last_seen = time.monotonic()
        return time.monotonic() - self._last_seen < _ABSENCE_SECONDS

    def _pending(self, arguments: Mapping[str, Any]) -> Callable[[], int]:
        def count() -> int:
            with self._open().read() as connection:
                backlog = builds.backlog(connection, arguments["upto"])
            return sum(backlog.get(id, 0) for id in arguments["scope_ids"])

        return count

    def _condemned(self) -> Callable[[], int]:
        """Counts the datasets that were condemned at first and still are. Later ones are others' concern."""
        ours: set[str] | None = None

        def count() -> int:
            nonlocal ours
            with self._open().read() as connection:
                keys = set(builds.condemned(connection))
            ours = keys if ours is None else ours & keys
            return len(ours)

        return count

    def _open(self) -> Database:
        with self._opening:
            self._database = database = self._database or open_database(self._settings)
            return database
