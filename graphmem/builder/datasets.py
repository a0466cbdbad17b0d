"""The datasets that `cognee_search` reads: copies of the scopes that it was last asked about.

A search fills its scope's from the ledger, with no model. Builds never touch them.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row

from graphmem.builder.batch import SLICE
from graphmem.builder.languages import Languages
from graphmem.builder.protocol import Message, Step
from graphmem.builder.resources import BuilderResources
from graphmem.builder.turns import LockWait
from graphmem.engine.values import Found
from graphmem.graph import BuiltPart, Vectors
from graphmem.ledger import builds, parts, scopes
from graphmem.ledger.queries import batches
from graphmem.ledger.scopes import StoredScope
from graphmem.ontology import load_ontology
from graphmem.scope import Scope

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

KEPT = 64
_searches = asyncio.Semaphore(8)  # Far fewer than are kept, so that none pushes out another's dataset.


async def search(
    resources: BuilderResources, step: Step, scope_id: int, query: str, query_type: str, limit: int
) -> Message:
    """Cognee's own search, once the dataset holds just what is current."""
    async with _searches:
        while stored := resources.read(scopes.by_id, scope_id):
            resources.settle_embedder()
            async with _turn(resources, stored.scope.node_set) as engine:
                if await _is_ready(resources, engine, stored):
                    found = await _search(resources, engine, stored, query, query_type, limit)
                    # Something may have been forgotten meanwhile.
                    if not resources.read(_is_outdated, stored):
                        return {"context": found.context, "chunk_ids": [id.hex for id in found.chunk_ids]}
            step({})
            await drop_surplus(resources)
    return {"context": "", "chunk_ids": []}


async def sweep(resources: BuilderResources, step: Step) -> None:
    """Drop every condemned dataset."""
    while keys := resources.read(builds.condemned):
        async with _turn(resources, keys[0]) as engine:
            if resources.read(builds.is_unsound, keys[0]):
                await _drop(resources, engine, keys[0])
        step({})


async def drop_surplus(resources: BuilderResources) -> bool:
    """Drop one that is not among the last used. False if there is none, or it is in use."""
    key = resources.read(builds.surplus_dataset, KEPT)
    if key is None or resources.turns.scope(key).locked():
        return False
    async with resources.turns.scope(key), resources.turn(key) as engine:
        if engine:
            await _drop(resources, engine, key)
        return engine is not None


@asynccontextmanager
async def _turn(resources: BuilderResources, key: str) -> AsyncIterator[Engine]:
    """Cognee, with the sole use of one dataset. Waits while another builder has that."""
    waiting = LockWait(resources.turns, resources.settings)
    while True:
        async with resources.turns.scope(key), resources.turn(key) as engine:
            if engine:
                yield engine
                return
        stored = resources.read(scopes.by_key, key)
        await waiting.pause(stored and stored.revision)


async def _is_ready(resources: BuilderResources, engine: Engine, stored: StoredScope) -> bool:
    """False after adding one batch that the dataset lacked. One that is outdated or lost starts anew."""
    is_recorded = resources.write(stored.scope, builds.note_use, stored.scope.node_set)
    if is_recorded != await engine.has_dataset(stored.scope) or resources.read(_is_outdated, stored):
        await _drop(resources, engine, stored.scope.node_set)
    if missing := resources.read(builds.next_missing, stored.id):
        await _fill(resources, engine, stored, missing)
    return not missing


def _is_outdated(connection: Connection, stored: StoredScope) -> bool:
    return builds.is_unsound(connection, stored.scope.node_set) or builds.holds_retired(connection, stored.id)


async def _search(
    resources: BuilderResources, engine: Engine, stored: StoredScope, query: str, query_type: str, limit: int
) -> Found:
    languages = Languages(resources.embedders, resources.read(parts.latest, stored.id))

    def embed(texts: Sequence[str]) -> Vectors:
        return resources.embedders.embed(texts, [languages.multilingual(text) for text in texts])

    return await engine.search(stored.scope, query, query_type, limit, embed)


async def _drop(resources: BuilderResources, engine: Engine, key: str) -> None:
    stored = resources.read(scopes.by_key, key)
    scope = stored.scope if stored else Scope.of_key(key)
    resources.write(scope, builds.condemn, key)
    await engine.drop(scope)
    resources.write(scope, builds.dropped, key)


async def _fill(
    resources: BuilderResources, engine: Engine, stored: StoredScope, rows: Sequence[Row[Any]]
) -> None:
    scope, seqs = stored.scope, [row.seq for row in rows]
    with resources.database.write(scope) as connection:
        if not builds.is_unchanged(connection, stored):
            return
        built = [part for some in parts.built_parts(connection, seqs).values() for part in some]
        # From here on, an erasure finds the dataset's row and waits for it to be dropped.
        token = builds.begin_fill(connection, scope.node_set)
    if (ontology := load_ontology(resources.settings)) is None:
        built = list(map(_with_implied_facts, built))
    for number, some in enumerate(batches(built, SLICE if builds.is_long(rows) else len(built))):
        if number:
            await resources.turns.give_way()
            if not resources.read(builds.is_unchanged, stored):
                return
        await engine.fill(scope, some, ontology)
    resources.write(scope, builds.end_fill, scope.node_set, token, seqs)


def _with_implied_facts(part: BuiltPart) -> BuiltPart:
    """A process that only searches may lack the store's ontology. The part has what that added to it."""
    facts = (term.fact for term in part.graph.implied if term.fact)
    return replace(part, graph=replace(part.graph, relations=(*part.graph.relations, *facts)))
