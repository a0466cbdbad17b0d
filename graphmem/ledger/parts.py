"""The index's rows: parts as Cognee confirmed them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, column, func, select, table

from graphmem.graph import BuiltPart, Extraction, Vectors
from graphmem.ledger import postgres_index
from graphmem.ledger.queries import batches
from graphmem.ledger.schema import parts, scopes, versions
from graphmem.recall.part import Part
from graphmem.recall.terms import terms
from graphmem.voices import own_words

NO_VECTOR: Vectors = np.zeros(0, dtype=np.float32)
PARTS = select(parts, *versions.c["scope_id", "at", "kind", "thread", "speaker", "utc_offset"]).join(versions)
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
        utc_offset=row.utc_offset,
        multilingual=row.multilingual,
    )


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


def store(connection: Connection, built: Mapping[int, Sequence[BuiltPart]]) -> None:
    """Set these versions' parts, in place of any that they had."""
    on_server = connection.dialect.name == "postgresql"
    if on_server:
        for dimensions in {len(part.vector) for of_version in built.values() for part in of_version}:
            postgres_index.ensure_vector_index(connection, dimensions)
    for some in batches(list(built)):
        connection.execute(parts.delete().where(parts.c.seq.in_(some)))
    rows = [
        {
            "seq": seq,
            "chunk_id": part.id.hex,
            "text": part.text,
            "terms": " ".join(terms(part.text)),
            "graph": json.dumps(part.graph.to_json(), ensure_ascii=False, separators=(",", ":")),
            "vector": to_bytes(part.vector) if len(part.vector) else None,
            "multilingual": part.multilingual,
        }
        for seq, of_version in built.items()
        for part in of_version
    ]
    if rows:
        connection.execute(parts.insert(), rows)
    for some in batches([seq for seq in built if any(part.multilingual for part in built[seq])]):
        owners = select(versions.c.scope_id).where(versions.c.seq.in_(some))
        connection.execute(scopes.update().where(scopes.c.id.in_(owners)).values(multilingual=True))
    if on_server:
        for some in batches(list(built)):
            embedded = PARTS.where(parts.c.seq.in_(some), parts.c.vector.is_not(None))
            postgres_index.add(connection, [to_part(row) for row in connection.execute(embedded)])


def renew_terms(connection: Connection) -> None:
    """Index again the parts whose terms an earlier release made otherwise."""
    rows = connection.execute(select(*parts.c["seq", "text", "terms"]), execution_options={"yield_per": 1000})
    stale = {row.seq for row in rows if not row.text.isascii() and " ".join(terms(row.text)) != row.terms}
    for some in batches(sorted(stale)):
        store(connection, built_parts(connection, some))


def latest(connection: Connection, scope_id: int) -> list[tuple[str, bool]]:
    """For each part of a scope's last versions: the words that decide its language, and `multilingual`."""
    built = (versions.c.build == "ready") & (versions.c.scope_id == scope_id)
    last = select(versions.c.seq).where(built).order_by(versions.c.seq.desc()).limit(30).correlate(None)
    opening = func.substr(versions.c.text, 1, 5000).label("opening")
    query = select(*parts.c["text", "multilingual"], opening, versions.c.speaker).join(versions)
    rows = connection.execute(query.where(parts.c.seq.in_(last)).limit(100))
    return [(own_words(row.opening, row.speaker, row.text), row.multilingual) for row in rows]


def clear_vectors(connection: Connection, which: ColumnElement[bool]) -> None:
    """Of the versions that meet a condition."""
    ours = parts.c.seq.in_(select(versions.c.seq).where(which))
    connection.execute(parts.update().where(ours).values(vector=None, multilingual=False))
    if connection.dialect.name == "postgresql":
        indexed = table("search_parts", column("seq"))
        connection.execute(indexed.delete().where(indexed.c.seq.in_(select(versions.c.seq).where(which))))
