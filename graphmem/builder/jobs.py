"""What a builder can be asked to do. A job reports a step after each pack, and returns its result."""

from __future__ import annotations

import asyncio
import importlib
import time
import traceback
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, TypeAlias

from graphmem.builder.datasets import Datasets
from graphmem.builder.index_packing import pack_if_due
from graphmem.builder.languages import Languages
from graphmem.builder.packs import Pack
from graphmem.builder.resources import BuilderResources
from graphmem.engine.values import Found
from graphmem.errors import BuildError, GraphMemoryError
from graphmem.graph import Said
from graphmem.index import built_with
from graphmem.ledger import builds, parts, scopes
from graphmem.ledger.scopes import StoredScope
from graphmem.models.usage import metered

Step: TypeAlias = Callable[[dict[str, Any]], None]
_RETRY_SECONDS = 0.1
_STALLS_FOR_A_LOCK = 20  # Times `stall_timeout`. Another builder may have a long text in hand.
_TIDY_SECONDS = 2
_SEARCHES_AT_ONCE = 8  # Far fewer than the datasets that are kept, so that none pushes out another's.
_LONG_AT_ONCE = 3  # Each holds its parts in memory and, on PostgreSQL, a connection.


class Jobs:
    def __init__(self, resources: BuilderResources) -> None:
        self._resources = resources
        self._turns, self._read = resources.turns, resources.read
        self._datasets = Datasets(resources)
        self._searches = asyncio.Semaphore(_SEARCHES_AT_ONCE)
        self._tidy_at = 0.0

    async def build(self, step: Step, scope_ids: list[int], upto: int, wait: bool = True) -> None:
        """Build these scopes' versions up to `upto`. Without `wait`, leave those that another builder has."""
        waiting, grown, backlog = _LockWait(self._resources), set(), dict[int, int]()
        while backlog := backlog or self._backlog(scope_ids, upto):
            self._resources.settle_embedder()
            self._read(partial(built_with.check, settings=self._resources.settings, building=True))
            for scope_id in backlog:
                with metered() as meter:
                    done = await self._build_pack(scope_id, upto, queue=len(backlog) == 1)
                if done is not None:
                    grown.add(scope_id)
                    backlog[scope_id] = self._backlog([scope_id], upto).get(scope_id, 0)
                    if not backlog[scope_id]:
                        del backlog[scope_id]
                    step(done | {"left": sum(backlog.values()), "usage": asdict(meter.usage)})
                    break
            else:
                if not wait:
                    break
                await waiting.pause(backlog)
                backlog = {}
        if not self._resources.settings.database_url:
            for scope_id in grown:
                pack_if_due(self._resources.database, scope_id)

    async def search(
        self, step: Step, scope_id: int, query: str, query_type: str, limit: int
    ) -> dict[str, Any]:
        """Cognee's own search, once its dataset holds just what is current."""
        waiting, packs, found = _LockWait(self._resources), 0, None
        async with self._searches:
            while not found and (stored := self._stored(scope_id)):
                self._resources.settle_embedder()
                async with self._datasets.turn(stored.scope.node_set) as engine:
                    found = engine and await self._datasets.search(engine, stored, query, query_type, limit)
                if engine:
                    packs += 1
                    step({})
                    if not found:
                        await self._datasets.drop_one_too_many()
                else:
                    await waiting.pause((packs, stored.revision))
        found = found or Found("", ())
        return {"context": found.context, "chunk_ids": [id.hex for id in found.chunk_ids]}

    async def tidy(self) -> bool:
        """What a builder does unasked, a little at a time. True while there may be more of it."""
        if not self._resources.has_engine or time.monotonic() < self._tidy_at:
            return False
        try:
            self._resources.drop_erased_users()
            has_dropped, pause = await self._datasets.drop_one_too_many(), _TIDY_SECONDS
        except GraphMemoryError:
            traceback.print_exc()  # Nobody waits for this. A job that needs the same will report it.
            has_dropped, pause = False, 30 * _TIDY_SECONDS
        self._tidy_at = 0 if has_dropped else time.monotonic() + pause
        return has_dropped

    async def warm_up(self, step: Step) -> None:
        """Load what a first pack would wait for. No text goes to any model."""
        importlib.import_module("graphmem.engine.cognee_engine")
        self._resources.embedders.configured  # noqa: B018
        if self._resources.settings.extractor_name == "local":
            await self._resources.extract(Said("", "Loads the lexicon.", None))

    async def sweep(self, step: Step) -> None:
        """Drop every condemned dataset."""
        waiting = _LockWait(self._resources)
        while keys := self._read(builds.condemned):
            async with self._datasets.turn(keys[0]) as engine:
                if engine and self._read(partial(builds.is_unsound, key=keys[0])):
                    await self._datasets.drop(engine, keys[0])
            step({}) if engine else await waiting.pause(keys[0])

    async def prune(self, step: Step) -> None:
        """Empty the embedded Cognee altogether. Its one lock stops every other builder meanwhile."""
        waiting = _LockWait(self._resources)
        while True:
            async with self._datasets.turn("") as engine:
                if engine and not self._turns.suspended:
                    return await self._resources.prune(engine)
            await waiting.pause(None)

    async def _build_pack(self, scope_id: int, upto: int, *, queue: bool) -> dict[str, Any] | None:
        """None if the scope has to wait. With `queue`, it waits here for this builder's other jobs."""
        if (stored := self._stored(scope_id)) is None:
            return {"built": 0}
        if (ours := self._turns.scope(stored.scope.node_set)).locked() and not queue:
            return None
        async with ours:
            if not self._backlog([scope_id], upto):
                return {"built": 0}
            async with self._resources.turn(stored.scope.node_set) as engine:
                if engine is None:
                    return None
                rows = self._read(lambda connection: builds.next_pending(connection, scope_id))
                if self._turns.suspended >= _LONG_AT_ONCE and builds.is_long(rows):
                    return None
                latest = self._read(lambda connection: parts.latest(connection, scope_id))
                languages = Languages(self._resources.embedders, latest)
                built = await Pack(self._resources, engine, stored, rows, languages).build()
                return {"built": built, "unread": languages.unread}

    def _backlog(self, scope_ids: list[int], upto: int) -> dict[int, int]:
        return self._read(lambda connection: builds.backlog(connection, scope_ids, upto))

    def _stored(self, scope_id: int) -> StoredScope | None:
        return self._read(lambda connection: scopes.by_id(connection, scope_id))


class _LockWait:
    """Bounds the wait for a scope that another builder has."""

    def __init__(self, resources: BuilderResources) -> None:
        self._turns = resources.turns
        self._limit = _STALLS_FOR_A_LOCK * resources.settings.stall_timeout
        self._state: object = self
        self._since = 0.0

    async def pause(self, state: object) -> None:
        """`state` changes when the work gets on."""
        if state != self._state or self._turns.suspended:
            self._state, self._since = state, time.monotonic()
        if time.monotonic() - self._since > self._limit:
            raise BuildError(
                f"Another process's builder has held this store's lock for {self._limit:g} s without getting "
                "on. End that process, or raise GRAPHMEM_STALL_TIMEOUT. Saved memories are kept."
            )
        await asyncio.sleep(_RETRY_SECONDS)
