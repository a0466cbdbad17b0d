"""Cognee's own search, run by the builder through each scope's key."""

from __future__ import annotations

from itertools import zip_longest

from graphmem.engine.values import QUERY_TYPES
from graphmem.guards import gate
from graphmem.index.request import Request
from graphmem.index.search import hits_of_chunks
from graphmem.ledger import inputs
from graphmem.scheduling.runtime import Runtime
from graphmem.values import OnPending, Reply


def checked_type(query_type: object) -> str:
    """A type's name, given as text or as a member of Cognee's `SearchType`."""
    return inputs.choice(str(getattr(query_type, "name", query_type)).upper(), "query_type", QUERY_TYPES)


async def search(runtime: Runtime, request: Request, query_type: str, on_pending: OnPending) -> Reply:
    found = await gate.admit(runtime, request.scopes, on_pending)
    results = [
        await runtime.builder.run(
            "search", scope_id=stored.id, query=request.query, query_type=query_type, limit=request.limit
        )
        for stored in found.scopes
        if found.has_built
    ]
    # Cognee's ranks do not compare across datasets, so the scopes take turns.
    chunk_ids = [id for ids in zip_longest(*(result["chunk_ids"] for result in results)) for id in ids if id]
    hits = await runtime.call(hits_of_chunks, found.scopes, chunk_ids, f"Cognee's {query_type}")
    return Reply("\n\n".join(result["context"] for result in results if result["context"]), hits)
