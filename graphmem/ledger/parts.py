"""The index's rows: chunks as Cognee confirmed them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, Row, select

from graphmem.graph import BuiltPart, Extraction, Vectors
from graphmem.ledger import postgres_index
from graphmem.ledger.reading import batches
from graphmem.ledger.schema import parts, versions
from graphmem.recall.part import Part
from graphmem.recall.terms import terms

NO_VECTOR: Vectors = np.zeros(0, dtype=np.float32)
PARTS = select(parts, *versions.c["scope_id", "at", "kind", "thread", "speaker"]).join(versions)
"""The columns that `to_part` reads."""


def to_vector(data: bytes | None) -> Vectors:
    return NO_VECTOR if data is None else np.frombuffer(data, dtype="<f4")


def to_bytes(vector: Vectors) -> bytes:
    return vector.astype("<f4").tobytes()


def to_graph(row: Row[Any]) -> Extraction:
    return Extraction.from_json(json.loads(row.graph))


def to_part(row: Row[Any]) -> Part:
    return Part(
        id=row.id,
        version=row.seq,
        scope=row.scope_id,
        text=row.text,
        terms=row.terms.split(),
        vector=to_vector(row.vector),
        graph=to_graph(row),
        at=row.at,
        kind=row.kind,
        thread=row.thread,
        speaker=row.speaker,
    )


def built_parts(connection: Connection, seqs: Sequence[int]) -> dict[int, list[BuiltPart]]:
    """Each version's chunks. After a change of embedder their vectors are empty."""
    found: dict[int, list[BuiltPart]] = {}
    for some in batches(seqs):
        for row in connection.execute(select(parts).where(parts.c.seq.in_(some)).order_by(parts.c.id)):
            chunk = BuiltPart(UUID(row.chunk_id), row.text, to_vector(row.vector), to_graph(row))
            found.setdefault(row.seq, []).append(chunk)
    return found


def store(connection: Connection, chunks: Mapping[int, Sequence[BuiltPart]]) -> None:
    """Set these versions' chunks, in place of any that they had."""
    on_server = connection.dialect.name == "postgresql"
    if on_server:
        for dimensions in {len(chunk.vector) for of_version in chunks.values() for chunk in of_version}:
            postgres_index.ensure_vector_index(connection, dimensions)
    for some in batches(list(chunks)):
        connection.execute(parts.delete().where(parts.c.seq.in_(some)))
    rows = [
        {
            "seq": seq,
            "chunk_id": chunk.id.hex,
            "text": chunk.text,
            "terms": " ".join(terms(chunk.text)),
            "graph": json.dumps(chunk.graph.to_json(), ensure_ascii=False, separators=(",", ":")),
            "vector": to_bytes(chunk.vector) if len(chunk.vector) else None,
        }
        for seq, of_version in chunks.items()
        for chunk in of_version
    ]
    if rows:
        connection.execute(parts.insert(), rows)
    if on_server:
        for some in batches(list(chunks)):
            embedded = PARTS.where(parts.c.seq.in_(some), parts.c.vector.is_not(None))
            postgres_index.add(connection, [to_part(row) for row in connection.execute(embedded)])


def clear_vectors(connection: Connection) -> None:
    connection.execute(parts.update().values(vector=None))
    if connection.dialect.name == "postgresql":
        postgres_index.clear(connection)
