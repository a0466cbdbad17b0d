"""The datasets that `cognee_search` reads: copies of the scopes that it was last asked about.

A search fills its scope's from the ledger, with no model. Builds never touch them.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row

from graphmem.builder.languages import Languages
from graphmem.builder.packs import SLICE
from graphmem.builder.resources import BuilderResources
from graphmem.engine.values import Found
from graphmem.errors import BuildError
from graphmem.graph import BuiltPart
from graphmem.ledger import builds, parts, scopes
from graphmem.ledger.queries import batches
from graphmem.ledger.scopes import StoredScope
from graphmem.ontology import load_ontology
from graphmem.scope import Scope

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

KEPT = 64


class Datasets:
    def __init__(self, resources: BuilderResources) -> None:
        self._resources = resources

    @asynccontextmanager
    async def turn(self, key: str) -> AsyncIterator[Engine | None]:
        """Cognee, with the sole use of one dataset; or None while another builder has it."""
        async with self._resources.turns.scope(key), self._resources.turn(key) as engine:
            try:
                if engine:
                    await self._set_up(engine)
                yield engine
            finally:
                if engine and engine.is_set_up:
                    await engine.let_go()

    async def search(
        self, engine: Engine, stored: StoredScope, query: str, query_type: str, limit: int
    ) -> Found | None:
        """None after a turn that went to filling the dataset with just what is current."""
        key = stored.scope.node_set

        def outdated(connection: Connection) -> bool:
            return builds.is_unsound(connection, key) or builds.holds_retired(connection, stored.id)

        if self._resources.read(outdated):
            await self.drop(engine, key)
        if missing := self._resources.read(lambda connection: builds.next_missing(connection, stored.id)):
            await self._fill(engine, stored, missing)
            return None
        with self._resources.database.write(stored.scope) as connection:
            if not builds.note_use(connection, key):
                return Found("", ())
            latest = parts.latest(connection, stored.id)
        self._resources.languages = Languages(self._resources.embedders, latest)
        found = await engine.search(stored.scope, query, query_type, limit)
        # Something may have been forgotten while Cognee searched.
        return None if self._resources.read(outdated) else found

    async def drop(self, engine: Engine, key: str) -> None:
        stored = self._resources.read(lambda connection: scopes.by_key(connection, key))
        scope = stored.scope if stored else Scope.of_key(key)
        with self._resources.database.write(scope) as connection:
            builds.condemn(connection, key)
        await engine.drop(scope)
        with self._resources.database.write(scope) as connection:
            builds.dropped(connection, key)

    async def drop_one_too_many(self) -> bool:
        """False if there is none, or it is in use."""
        key = self._resources.read(lambda connection: builds.surplus_dataset(connection, KEPT))
        if key is None or self._resources.turns.scope(key).locked():
            return False
        async with self.turn(key) as engine:
            if engine:
                await self.drop(engine, key)
            return engine is not None

    async def _fill(self, engine: Engine, stored: StoredScope, rows: Sequence[Row[Any]]) -> None:
        scope, seqs = stored.scope, [row.seq for row in rows]
        with self._resources.database.write(scope) as connection:
            if not builds.is_unchanged(connection, stored):
                return
            built = [part for some in parts.built_parts(connection, seqs).values() for part in some]
            # From here on, an erasure finds the dataset's row and waits for it to be dropped.
            pack = builds.open_pack(connection, scope.node_set)
        if (ontology := load_ontology(self._resources.settings)) is None:
            built = list(map(_with_implied_facts, built))
        for number, some in enumerate(batches(built, SLICE if builds.is_long(rows) else len(built) + 1)):
            if number:
                await self._resources.turns.give_way()
                if not self._resources.read(lambda connection: builds.is_unchanged(connection, stored)):
                    return
            await engine.fill(scope, some, ontology)
        with self._resources.database.write(scope) as connection:
            builds.close_pack(connection, scope.node_set, pack, seqs)

    async def _set_up(self, engine: Engine) -> None:
        deadline = time.monotonic() + 4 * self._resources.settings.stall_timeout
        while not engine.is_set_up:
            with self._resources.database.builder_lock("Cognee's set-up") as taken:
                if taken:
                    return await engine.set_up()
            if time.monotonic() > deadline:
                raise BuildError("Another builder hangs while it sets up Cognee's tables. End its process.")
            await asyncio.sleep(0.1)


def _with_implied_facts(part: BuiltPart) -> BuiltPart:
    """A process that only searches may lack the store's ontology. The part has what that added to it."""
    facts = (term.fact for term in part.graph.implied if term.fact)
    return replace(part, graph=replace(part.graph, relations=(*part.graph.relations, *facts)))
