"""What goes into Cognee's vector store, and when. Cognee embeds nothing on its own.

A build stores the chunks' vectors, which the caller has made. The rest waits for a search that needs it.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from cognee.infrastructure.databases.vector.embeddings.EmbeddingEngine import EmbeddingResult
from cognee.infrastructure.engine import DataPoint
from cognee.modules.graph.models.EdgeType import EdgeType

from graphmem.errors import ConfigurationError
from graphmem.graph import Vectors
from graphmem.models.base import Embedder

CHUNKS = "DocumentChunk_text"
SUMMARIES = "TextSummary_text"
ENTITIES = "Entity_name"
DOCUMENTS = "TextDocument_name"
RELATIONS = "EdgeType_relationship_name"
COLLECTIONS = (CHUNKS, SUMMARIES, ENTITIES, DOCUMENTS, RELATIONS)


class Embedding:
    """Cognee's embedding engine. It answers with the vectors that it was handed for the occasion."""

    model = "graphmem"

    def __init__(self, embedder: Embedder, dimensions: int) -> None:
        self._embedder = embedder
        self._dimensions = dimensions
        self._ready: Sequence[Vectors] = ()

    async def embed(self, texts: Sequence[str]) -> list[Vectors]:
        return list(await asyncio.to_thread(self._embedder.embed, texts)) if texts else []

    @contextmanager
    def answering(self, vectors: Sequence[Vectors]) -> Iterator[None]:
        if any(vector.shape != (self._dimensions,) for vector in vectors):
            raise ConfigurationError(
                f"A vector does not have the store's {self._dimensions} dimensions. "
                "After a change of embedding model, run: graphmem build --rebuild"
            )
        self._ready = vectors
        try:
            yield
        finally:
            self._ready = ()

    async def embed_text(self, texts: Sequence[str]) -> Any:
        return EmbeddingResult([v.tolist() for v, _ in zip(self._ready, texts, strict=True)], tokens=0)

    def get_vector_size(self) -> int:
        return self._dimensions


async def store(
    engine: Any, embedding: Embedding, collection: str, nodes: Sequence[Any], vectors: Sequence[Vectors]
) -> None:
    """Enter nodes, given as `Indexed` values, in a collection."""
    if nodes:
        with embedding.answering(vectors):
            await engine.index_data_points(*collection.split("_", 1), nodes)


class Indexed(DataPoint):  # type: ignore[misc]
    """What a vector adapter reads of a node."""

    text: str
    source_chunk_id: str | None = None

    @classmethod
    def of(cls, id: object, text: str, node_sets: Sequence[str] = (), chunk: str | None = None) -> Indexed:
        metadata = {"index_fields": ["text"]}
        return cls(id=id, text=text, belongs_to_set=list(node_sets), source_chunk_id=chunk, metadata=metadata)


async def chunk_vectors(engine: Any, ids: Sequence[str]) -> dict[str, Vectors]:
    rows = await engine.retrieve(CHUNKS, ids, include_vector=True)
    return {str(row.id): np.asarray(row.payload["vector"], dtype=np.float32) for row in rows}


async def embed_around(stores: Any, embedding: Embedding, chunk_ids: Sequence[str]) -> None:
    """Store the vectors of what these chunks brought with them. A summary takes its chunk's."""
    engine = stores.vector
    nodes, edges = await stores.graph.get_neighborhood(chunk_ids, depth=1)

    def of_type(name: str, field: str) -> list[Indexed]:
        return [
            Indexed.of(id, node[field], node["belongs_to_set"], node.get("source_chunk_id"))
            for id, node in nodes
            if node["type"] == name
        ]

    summaries, lent = of_type("TextSummary", "text"), await chunk_vectors(engine, chunk_ids)
    # Cognee sums up no chunk that lacks a relation. That one stands for itself, or it could not be found.
    bare = lent.keys() - {str(summary.source_chunk_id) for summary in summaries}
    summaries += [
        Indexed.of(id, node["text"], node["belongs_to_set"], str(id)) for id, node in nodes if str(id) in bare
    ]
    await store(engine, embedding, SUMMARIES, summaries, [lent[str(s.source_chunk_id)] for s in summaries])

    entities = of_type("Entity", "name")
    entity_ids = {str(entity.id) for entity in entities}
    facts = {data["edge_text"] for source, target, _, data in edges if {source, target} <= entity_ids}
    for collection, points in (
        (ENTITIES, entities),
        (DOCUMENTS, of_type("TextDocument", "name")),
        (RELATIONS, [Indexed.of(EdgeType.id_for(text), text) for text in sorted(facts)]),
    ):
        known = await engine.retrieve(collection, [str(point.id) for point in points]) if points else []
        known_ids = {row.id for row in known}
        new = [point for point in points if point.id not in known_ids]
        await store(engine, embedding, collection, new, await embedding.embed([point.text for point in new]))
