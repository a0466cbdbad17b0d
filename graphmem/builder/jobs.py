"""What a builder can be asked to do. A job yields after each turn: a step, its result, or nothing."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from sqlalchemy import Connection, Row

from graphmem.builder.languages import Languages
from graphmem.builder.packs import PACK_SIZE, Pack
from graphmem.builder.resources import BuilderResources
from graphmem.errors import ModelError
from graphmem.ledger import builds, parts, scopes
from graphmem.ledger.scopes import StoredScope
from graphmem.models.base import BadReply
from graphmem.models.usage import metered

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

T = TypeVar("T")
Job: TypeAlias = AsyncIterator[dict[str, Any]]
_RETRY_SECONDS = 0.1


class Jobs:
    def __init__(self, resources: BuilderResources) -> None:
        self._resources = resources

    async def build(self, scope_ids: list[int], upto: int, wait: bool = True) -> Job:
        """Build these scopes' versions up to `upto`. Without `wait`, leave those that another builder has."""
        while backlog := self._backlog(scope_ids, upto):
            self._resources.settle_embedder()
            for scope_id in backlog:
                with metered() as meter:
                    built = await self._build_pack(scope_id)
                if built is not None:
                    left = sum(self._backlog(scope_ids, upto).values())
                    step = {"built": built, "left": left, "usage": asdict(meter.usage)}
                    yield {"step": step | {"unread": self._resources.languages.unread}}
                    break
            else:
                if not wait:
                    break
                yield await _pause()
        yield {"result": None}

    async def search(self, scope_id: int, query: str, query_type: str, limit: int) -> Job:
        """Cognee's own search, once its dataset holds just what is current."""
        while stored := self._stored(scope_id):
            self._resources.settle_embedder()
            async with self._resources.turn(stored.scope.node_set) as engine:
                reply = await self._search(engine, stored, query, query_type, limit) if engine else None
            yield await _pause() if reply is None else reply
        yield _found("", [])

    async def sweep(self) -> Job:
        """Drop every condemned dataset."""
        while keys := self._read(builds.condemned):
            async with self._resources.turn(keys[0]) as engine:
                if engine:
                    await self._resources.drop_if_unsound(engine, keys[0])
            yield {"step": {}} if engine else await _pause()
        yield {"result": None}

    async def prune(self) -> Job:
        """Empty the embedded Cognee altogether. Its one lock stops every other builder meanwhile."""
        while True:
            async with self._resources.turn("") as engine:
                if engine:
                    await self._resources.prune(engine)
            yield {"result": None} if engine else await _pause()

    async def _build_pack(self, scope_id: int) -> int | None:
        """Returns how many versions became searchable, or None if another builder has the scope."""
        if (stored := self._stored(scope_id)) is None:
            return 0
        async with self._resources.turn(stored.scope.node_set) as engine:
            if engine is None:
                return None
            self._note_languages(stored)
            rows = self._read(lambda connection: builds.next_pending(connection, scope_id, PACK_SIZE))
            return await self._pack(engine, stored, rows)

    async def _search(
        self, engine: Engine, stored: StoredScope, query: str, query_type: str, limit: int
    ) -> dict[str, Any]:
        key = stored.scope.node_set
        self._note_languages(stored)

        def outdated(connection: Connection) -> bool:
            return builds.is_unsound(connection, key) or builds.holds_retired(connection, stored.id)

        if self._read(outdated):
            await self._resources.drop(engine, key)
        if missing := self._read(lambda connection: builds.next_missing(connection, stored.id, PACK_SIZE)):
            await self._pack(engine, stored, missing)
            return {"step": {}}
        if not self._read(lambda connection: builds.has_dataset(connection, key)):
            return _found("", [])
        try:
            found = await engine.search(stored.scope, query, query_type, limit)
        except BadReply as error:
            raise ModelError(str(error)) from None  # Only the classes in `errors` pass through the pipe.
        finally:
            await engine.release(stored.scope)
        # Something may have been forgotten while Cognee searched.
        return {} if self._read(outdated) else _found(found.context, [id.hex for id in found.chunk_ids])

    async def _pack(self, engine: Engine, stored: StoredScope, rows: Sequence[Row[Any]]) -> int:
        pack = Pack(self._resources, engine, stored, rows)
        await pack.build()
        return pack.built

    def _note_languages(self, stored: StoredScope) -> None:
        latest = self._read(lambda connection: parts.latest(connection, stored.id))
        self._resources.languages = Languages(self._resources.embedders, latest)

    def _backlog(self, scope_ids: list[int], upto: int) -> dict[int, int]:
        backlog = self._read(lambda connection: builds.backlog(connection, upto))
        return {id: backlog[id] for id in scope_ids if id in backlog}

    def _stored(self, scope_id: int) -> StoredScope | None:
        return self._read(lambda connection: scopes.by_id(connection, scope_id))

    def _read(self, query: Callable[[Connection], T]) -> T:
        with self._resources.database.read() as connection:
            return query(connection)


def _found(context: str, chunk_ids: list[str]) -> dict[str, Any]:
    return {"result": {"context": context, "chunk_ids": chunk_ids}}


async def _pause() -> dict[str, Any]:
    await asyncio.sleep(_RETRY_SECONDS)
    return {}
