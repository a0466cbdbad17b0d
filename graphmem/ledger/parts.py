"""The index's rows: parts as Cognee confirmed them."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, Row, Select, column, func, select, table

from graphmem.graph import BuiltPart, Extraction, Vectors
from graphmem.ledger.queries import batches
from graphmem.ledger.schema import parts, versions
from graphmem.voices import own_words

NO_VECTOR: Vectors = np.zeros(0, dtype=np.float32)
WriteParts: TypeAlias = Callable[[Connection, Mapping[int, Sequence[BuiltPart]]], None]
"""Sets versions' parts. The index supplies it, since their terms and keys are its own."""


def to_vector(data: bytes | None) -> Vectors:
    return NO_VECTOR if data is None else np.frombuffer(data, dtype="<f4")


def to_bytes(vector: Vectors) -> bytes:
    return vector.astype("<f4").tobytes()


def to_graph(row: Row[Any]) -> Extraction:
    return Extraction.from_json(json.loads(row.graph))


def built_parts(connection: Connection, seqs: Sequence[int]) -> dict[int, list[BuiltPart]]:
    """Each version's parts. After a change of embedder their vectors are empty."""
    found: dict[int, list[BuiltPart]] = {}
    for some in batches(seqs):
        for row in connection.execute(select(parts).where(parts.c.seq.in_(some)).order_by(parts.c.id)):
            part = BuiltPart(
                UUID(row.chunk_id), row.text, to_vector(row.vector), to_graph(row), row.multilingual
            )
            found.setdefault(row.seq, []).append(part)
    return found


def latest(connection: Connection, scope_id: int) -> list[tuple[str, bool]]:
    """For each part of a scope's last versions: the words that decide its language, and `multilingual`."""
    built = (versions.c.build == "ready") & (versions.c.scope_id == scope_id)
    last = select(versions.c.seq).where(built).order_by(versions.c.seq.desc()).limit(30).correlate(None)
    opening = func.substr(versions.c.text, 1, 5000).label("opening")
    query = select(*parts.c["text", "multilingual"], opening, versions.c.speaker).join(versions)
    rows = connection.execute(query.where(parts.c.seq.in_(last)).limit(100))
    return [(own_words(row.opening, row.speaker, row.text), row.multilingual) for row in rows]


def clear_vectors(connection: Connection, seqs: Select[tuple[int]]) -> None:
    connection.execute(parts.update().where(parts.c.seq.in_(seqs)).values(vector=None, multilingual=False))
    if connection.dialect.name == "postgresql":
        indexed = table("search_parts", column("seq"))
        connection.execute(indexed.delete().where(indexed.c.seq.in_(seqs)))
