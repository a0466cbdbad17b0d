"""What one `GraphMemory` holds open: the ledger, the index's cache, the builder and its threads."""

from __future__ import annotations

import asyncio
import contextvars
import math
import os
import threading
import weakref
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from graphmem.blocking import Threads
from graphmem.builder import address
from graphmem.builder.client import BuilderClient
from graphmem.index import Index, built_with
from graphmem.ledger.store import Store
from graphmem.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")
_THREADS = 256  # Started only when all are busy. One that waits on a lock or a service delays no other.


class Runtime:
    """Everything opens on first use, and again after `close`. None of it belongs to an event loop."""

    def __init__(
        self, settings: Settings, open_store: Callable[[Settings], Store], *, is_worker: bool = False
    ) -> None:
        self.settings = settings
        self.open_store = open_store
        self.is_worker = is_worker
        self.worker_seen_at = -math.inf
        # PostgreSQL locks each scope apart, so there each worker adds a builder.
        self.builder = BuilderClient(settings, shares=not (is_worker and settings.database_url))
        weakref.finalize(self, self.builder.stop)
        self._start_empty()

    def _start_empty(self) -> None:
        this = weakref.proxy(self)  # A cycle would keep the builder of a dropped store object running.
        self.index = Index(
            self.settings, lambda: built_with.recipe_of(this._open().database.read, this.settings)
        )
        self.read_users: set[str] = set()
        """The keys of the users whose readings were found complete."""
        self._opening = threading.Lock()
        self._store: Store | None = None
        self._threads = Threads(_THREADS)
        self._owner = os.getpid()

    async def call(self, work: Callable[Concatenate[Store, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run blocking work on the store, off the caller's event loop."""
        try:
            return await self.in_thread(lambda: work(self._open(), *args, **kwargs))
        finally:
            if self._store and self._store.database.replaced:  # The index and the builder knew the old one.
                address.disown(self.settings)
                await self.in_thread(self.close)

    async def in_thread(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        if self._owner != os.getpid():  # Threads and connections do not survive a fork.
            self._start_empty()
        context = contextvars.copy_context()  # It says who is acting.
        return await asyncio.wrap_future(self._threads.submit(lambda: context.run(work, *args, **kwargs)))

    async def warm_up(self) -> None:
        await self.call(lambda _: self.index.embedders.configured)
        await self.builder.run("warm_up")

    def _open(self) -> Store:
        with self._opening:
            self._store = self._store or self.open_store(self.settings)
            return self._store

    def close(self) -> None:
        self.builder.stop()
        threads, store, ours = self._threads, self._store, self._owner == os.getpid()
        self._start_empty()
        threads.close()
        if store and ours:
            store.close()
