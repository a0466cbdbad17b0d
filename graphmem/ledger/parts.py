"""The index's rows: chunks as Cognee confirmed them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, Row, select

from graphmem.engine.values import Chunk
from graphmem.graph import Extraction, Vectors
from graphmem.ledger.reading import batches
from graphmem.ledger.schema import parts
from graphmem.recall.terms import terms

NO_VECTOR: Vectors = np.zeros(0, dtype=np.float32)


def to_vector(data: bytes | None) -> Vectors:
    return NO_VECTOR if data is None else np.frombuffer(data, dtype="<f4")


def to_bytes(vector: Vectors) -> bytes:
    return vector.astype("<f4").tobytes()


def to_graph(row: Row[Any]) -> Extraction:
    return Extraction.from_json(json.loads(row.graph))


def chunks_of(connection: Connection, seqs: Sequence[int]) -> dict[int, list[Chunk]]:
    """Each version's chunks. After a change of embedder their vectors are empty."""
    found: dict[int, list[Chunk]] = {}
    for some in batches(seqs):
        for row in connection.execute(select(parts).where(parts.c.seq.in_(some)).order_by(parts.c.id)):
            chunk = Chunk(UUID(row.chunk_id), row.text, to_vector(row.vector), to_graph(row))
            found.setdefault(row.seq, []).append(chunk)
    return found


def store(connection: Connection, chunks: Mapping[int, Sequence[Chunk]]) -> None:
    """Set these versions' chunks, in place of any that they had."""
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


def clear_vectors(connection: Connection) -> None:
    connection.execute(parts.update().values(vector=None))
