"""Cognee's own search, run by the builder through each scope's key."""

from __future__ import annotations

from itertools import zip_longest

from graphmem import inputs
from graphmem.engine.values import QUERY_TYPES
from graphmem.index.request import Request
from graphmem.index.search import hits_of_chunks
from graphmem.ledger import meta, scopes
from graphmem.ledger.scopes import Scopes, StoredScope
from graphmem.runtime import Runtime
from graphmem.store import Store
from graphmem.values import Reply


def checked_type(query_type: object) -> str:
    """A type's name, given as text or as a member of Cognee's `SearchType`."""
    return inputs.choice(str(getattr(query_type, "name", query_type)).upper(), "query_type", QUERY_TYPES)


async def search(runtime: Runtime, request: Request, query_type: str) -> Reply:
    covered, built = await runtime.call(_covered, request.scopes)
    results = [
        await runtime.builder.run(
            "search", scope_id=stored.id, query=request.query, query_type=query_type, limit=request.limit
        )
        for stored in covered
        if built
    ]
    # Cognee's ranks do not compare across datasets, so the scopes take turns.
    chunk_ids = [id for ids in zip_longest(*(result["chunk_ids"] for result in results)) for id in ids if id]
    hits = await runtime.call(hits_of_chunks, covered, chunk_ids, f"Cognee's {query_type}")
    return Reply("\n\n".join(result["context"] for result in results if result["context"]), hits)


def _covered(store: Store, wanted: Scopes) -> tuple[list[StoredScope], bool]:
    """The scopes to search, and whether the store has ever built anything."""
    with store.database.read() as connection:
        return scopes.to_read(connection, wanted), meta.check_embedder(
            connection, store.settings.embedder_name
        )
