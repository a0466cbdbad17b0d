"""What goes into Cognee's vector store, and when. Cognee embeds nothing on its own.

A batch brings its chunks' vectors. Entities and relations wait for a search that needs them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID

import numpy as np
import sqlalchemy as sa
from cognee.infrastructure.engine import DataPoint
from cognee.modules.graph.models.EdgeType import EdgeType

from graphmem.errors import ConfigurationError
from graphmem.graph import Vectors

Embed: TypeAlias = Callable[[Sequence[str]], Vectors]

CHUNKS = "DocumentChunk_text"
SUMMARIES = "TextSummary_text"
ENTITIES = "Entity_name"
DOCUMENTS = "TextDocument_name"
RELATIONS = "EdgeType_relationship_name"
COLLECTIONS = (CHUNKS, SUMMARIES, ENTITIES, DOCUMENTS, RELATIONS)

WAITING = sa.Table("graphmem_waiting", sa.MetaData(), sa.Column("chunk_id", sa.Uuid, primary_key=True))
"""Beside a kept dataset's graph: the chunks whose entities and relations are not embedded yet."""
_EMBEDDED_AT_ONCE = 400


class Stores(NamedTuple):
    """Cognee's adapters for one dataset."""

    graph: Any
    vector: Any


class Embedding:
    """Cognee's embedding engine. It answers with the vectors that it was last handed."""

    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        self._ready: Sequence[Vectors] = ()

    def answer_with(self, vectors: Sequence[Vectors]) -> None:
        if any(vector.shape != (self._dimensions,) for vector in vectors):
            raise ConfigurationError(
                f"A vector does not have the store's {self._dimensions} dimensions. "
                "After a change of embedding model, run: graphmem build --rebuild"
            )
        self._ready = vectors

    async def embed_text(self, texts: Sequence[str]) -> list[list[float]]:
        return [vector.tolist() for vector, _ in zip(self._ready, texts, strict=True)]

    def get_vector_size(self) -> int:
        return self._dimensions


class Indexed(DataPoint):  # type: ignore[misc]
    """What a vector adapter reads of a node."""

    text: str
    source_chunk_id: str | None = None

    @classmethod
    def of(cls, id: object, text: str, node_sets: Sequence[str] = (), chunk: str | None = None) -> Indexed:
        metadata = {"index_fields": ["text"]}
        return cls(id=id, text=text, belongs_to_set=list(node_sets), source_chunk_id=chunk, metadata=metadata)


async def store(engine: Any, collection: str, nodes: Sequence[Indexed], vectors: Sequence[Vectors]) -> None:
    engine.embedding_engine.answer_with(vectors)
    await engine.index_data_points(*collection.split("_", 1), nodes)


async def chunk_vectors(engine: Any, ids: Sequence[str]) -> dict[str, Vectors]:
    rows = await engine.retrieve(CHUNKS, ids, include_vector=True)
    return {str(row.id): np.asarray(row.payload["vector"], dtype=np.float32) for row in rows}


async def add_waiting(stores: Stores, chunk_ids: Sequence[UUID]) -> None:
    async with stores.graph.engine.begin() as connection:
        await connection.run_sync(WAITING.create, checkfirst=True)
        await connection.execute(WAITING.insert(), [{"chunk_id": id} for id in chunk_ids])


async def embed_waiting(stores: Stores, embed: Embed) -> None:
    """A few chunks at a time, so that after a failure any process can go on from there."""
    while True:
        async with stores.graph.engine.connect() as connection:
            ids = (await connection.scalars(sa.select(WAITING).limit(_EMBEDDED_AT_ONCE))).all()
        if not ids:
            return
        for collection in COLLECTIONS:
            await stores.vector.create_vector_index(*collection.split("_", 1))
        await _embed_around(stores, embed, list(map(str, ids)))
        await stores.vector.compact()
        async with stores.graph.engine.begin() as connection:
            await connection.execute(WAITING.delete().where(WAITING.c.chunk_id.in_(ids)))


async def _embed_around(stores: Stores, embed: Embed, chunk_ids: Sequence[str]) -> None:
    """Store the vectors of what these chunks brought with them. A summary takes its chunk's."""
    engine = stores.vector
    nodes, edges = await stores.graph.get_neighborhood(chunk_ids, depth=1)

    def of_type(name: str, field: str) -> list[Indexed]:
        return [
            Indexed.of(id, node[field], node["belongs_to_set"], node.get("source_chunk_id"))
            for id, node in nodes
            if node["type"] == name
        ]

    summaries, of_chunk = of_type("TextSummary", "text"), await chunk_vectors(engine, chunk_ids)
    # Cognee sums up no chunk that lacks a relation. That one stands for itself, or it could not be found.
    bare = of_chunk.keys() - {str(summary.source_chunk_id) for summary in summaries}
    summaries += [
        Indexed.of(id, node["text"], node["belongs_to_set"], str(id)) for id, node in nodes if str(id) in bare
    ]
    await store(engine, SUMMARIES, summaries, [of_chunk[str(each.source_chunk_id)] for each in summaries])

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
        if new := [point for point in points if point.id not in known_ids]:
            await store(engine, collection, new, list(embed([point.text for point in new])))
