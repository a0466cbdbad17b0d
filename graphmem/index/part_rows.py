"""Parts as rows of the ledger, with the terms and keys by which a search finds them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from graphmem.graph import BuiltPart
from graphmem.index import postgres_rows
from graphmem.ledger.parts import to_bytes, to_graph, to_vector
from graphmem.ledger.queries import batches
from graphmem.ledger.schema import parts, scopes, versions
from graphmem.recall.part import Part
from graphmem.recall.terms import terms

PARTS = select(parts, *versions.c["scope_id", "at", "kind", "thread", "speaker", "utc_offset"]).join(versions)
"""The columns that `to_part` reads."""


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


def write(connection: Connection, built: Mapping[int, Sequence[BuiltPart]]) -> None:
    """Set these versions' parts, in place of any that they had."""
    on_server = connection.dialect.name == "postgresql"
    if on_server:
        for dimensions in {len(part.vector) for of_version in built.values() for part in of_version}:
            postgres_rows.ensure_vector_index(connection, dimensions)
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
            postgres_rows.add(connection, [to_part(row) for row in connection.execute(embedded)])
