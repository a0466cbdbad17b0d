"""What a builder can be asked to do. A job reports a step after each pack, and returns its result."""

from __future__ import annotations

import asyncio
import importlib
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from sqlalchemy import Connection

from graphmem.builder.index_packing import pack_if_due
from graphmem.builder.languages import Languages
from graphmem.builder.packs import Pack
from graphmem.builder.resources import BuilderResources
from graphmem.errors import BuildError
from graphmem.graph import Said
from graphmem.index import built_with
from graphmem.ledger import builds, parts, scopes
from graphmem.ledger.scopes import StoredScope
from graphmem.models.usage import metered

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

T = TypeVar("T")
Step: TypeAlias = Callable[[dict[str, Any]], None]
_RETRY_SECONDS = 0.1
_STALLS_FOR_A_LOCK = 20  # Times `stall_timeout`. Another builder may have a long text in hand.
_LONG_AT_ONCE = 3  # Each holds its parts in memory and, on PostgreSQL, a connection.


class Jobs:
    def __init__(self, resources: BuilderResources) -> None:
        self._resources = resources
        self._turns = resources.turns

    async def build(self, step: Step, scope_ids: list[int], upto: int, wait: bool = True) -> None:
        """Build these scopes' versions up to `upto`. Without `wait`, leave those that another builder has."""
        waiting, grown = _LockWait(self._resources), set()
        while backlog := self._backlog(scope_ids, upto):
            self._resources.settle_embedder()
            self._read(partial(built_with.check, settings=self._resources.settings, building=True))
            for scope_id in backlog:
                with metered() as meter:
                    done = await self._build_pack(scope_id, upto, queue=len(backlog) == 1)
                if done is not None:
                    grown.add(scope_id)
                    left = sum(self._backlog(scope_ids, upto).values())
                    step(done | {"left": left, "usage": asdict(meter.usage)})
                    break
            else:
                if not wait:
                    break
                await waiting.pause(backlog)
        if not self._resources.settings.database_url:
            for scope_id in grown:
                pack_if_due(self._resources.database, scope_id)

    async def search(
        self, step: Step, scope_id: int, query: str, query_type: str, limit: int
    ) -> dict[str, Any]:
        """Cognee's own search, once its dataset holds just what is current."""
        waiting, packs = _LockWait(self._resources), 0
        while stored := self._stored(scope_id):
            self._resources.settle_embedder()
            async with (
                self._turns.dataset(stored.scope.node_set),
                self._resources.turn(stored.scope.node_set) as engine,
            ):
                if engine and (found := await self._search(engine, stored, query, query_type, limit)):
                    return found
            if engine:
                packs += 1
                step({})
            else:
                await waiting.pause((packs, stored.revision))
        return _found("", [])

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
            async with self._turns.dataset(keys[0]), self._resources.turn(keys[0]) as engine:
                if engine:
                    await self._resources.drop_if_unsound(engine, keys[0])
            step({}) if engine else await waiting.pause(keys[0])

    async def prune(self, step: Step) -> None:
        """Empty the embedded Cognee altogether. Its one lock stops every other builder meanwhile."""
        waiting = _LockWait(self._resources)
        while True:
            async with self._resources.turn("") as engine:
                if engine and not self._turns.suspended:
                    return await self._resources.prune(engine)
            await waiting.pause(None)

    async def _build_pack(self, scope_id: int, upto: int, *, queue: bool) -> dict[str, Any] | None:
        """None if the scope has to wait. With `queue`, it waits here for this builder's other jobs."""
        if (stored := self._stored(scope_id)) is None:
            return {"built": 0}
        if (dataset := self._turns.dataset(stored.scope.node_set)).locked() and not queue:
            return None
        async with dataset:
            if not self._backlog([scope_id], upto):
                return {"built": 0}
            async with self._resources.turn(stored.scope.node_set) as engine:
                if engine is None:
                    return None
                rows = self._read(lambda connection: builds.next_pending(connection, scope_id))
                if self._turns.suspended >= _LONG_AT_ONCE and builds.is_long(rows):
                    return None
                languages = self._languages(stored)
                built = await Pack(self._resources, engine, stored, rows, languages).build()
                return {"built": built, "unread": languages.unread}

    async def _search(
        self, engine: Engine, stored: StoredScope, query: str, query_type: str, limit: int
    ) -> dict[str, Any] | None:
        """None after a turn that went to mending the dataset."""
        key, languages = stored.scope.node_set, self._languages(stored)

        def outdated(connection: Connection) -> bool:
            return builds.is_unsound(connection, key) or builds.holds_retired(connection, stored.id)

        if self._read(outdated):
            await self._resources.drop(engine, key)
        if missing := self._read(lambda connection: builds.next_missing(connection, stored.id)):
            await Pack(self._resources, engine, stored, missing, languages).build()
            return None
        if not self._read(lambda connection: builds.has_dataset(connection, key)):
            return _found("", [])
        self._resources.languages = languages
        try:
            found = await engine.search(stored.scope, query, query_type, limit)
        finally:
            await self._resources.release(engine, stored.scope)
        # Something may have been forgotten while Cognee searched.
        return None if self._read(outdated) else _found(found.context, [id.hex for id in found.chunk_ids])

    def _languages(self, stored: StoredScope) -> Languages:
        latest = self._read(lambda connection: parts.latest(connection, stored.id))
        return Languages(self._resources.embedders, latest)

    def _backlog(self, scope_ids: list[int], upto: int) -> dict[int, int]:
        return self._read(lambda connection: builds.backlog(connection, scope_ids, upto))

    def _stored(self, scope_id: int) -> StoredScope | None:
        return self._read(lambda connection: scopes.by_id(connection, scope_id))

    def _read(self, query: Callable[[Connection], T]) -> T:
        with self._resources.database.read() as connection:
            return query(connection)


class _LockWait:
    """Bounds the wait for a dataset that another builder has."""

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


def _found(context: str, chunk_ids: list[str]) -> dict[str, Any]:
    return {"context": context, "chunk_ids": chunk_ids}
