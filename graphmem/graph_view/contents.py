"""What a page shows, read from the index: current, built memories of the covered scopes, and no others."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from graphmem import voices
from graphmem.graph import USER, Extraction, Relation, Said, entity_key
from graphmem.graph_view.entities import Entities
from graphmem.ledger import queries, scopes
from graphmem.ledger.inputs import moment
from graphmem.ledger.parts import to_graph
from graphmem.ledger.schema import parts, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.store import Store
from graphmem.recall.names import entity_types
from graphmem.scope import Scope
from graphmem.values import Hit, unbuilt_notes

_PARTS = select(
    *parts.c["seq", "text", "graph"],
    *versions.c["memory_id", "scope_id", "at", "utc_offset", "key", "source", "speaker"],
    func.substr(versions.c.text, 1, 20).label("opening"),
).join(versions)


def read(
    store: Store, wanted: list[Scope] | None, query: str | None, hits: Sequence[Hit], max_memories: int
) -> dict[str, Any]:
    """The page's data. Scopes, entities and parts are referred to by their place in its lists."""
    with store.database.read() as connection:
        covered = scopes.to_read(connection, wanted)
        seqs, total = _choose(connection, covered, hits, max_memories)
        rows = [
            row
            for some in queries.batches(seqs)
            for row in connection.execute(
                _PARTS.where(parts.c.seq.in_(some)).order_by(parts.c.seq, parts.c.id)
            )
        ]
        unbuilt = queries.unbuilt(connection, covered)
    notes = unbuilt_notes(unbuilt["pending"], unbuilt["failed"])
    if total > len(seqs):
        notes.append(f"This page holds {len(seqs):,} of {total:,} memories. Older ones are left out.")
    graphs = [to_graph(row) for row in rows]
    entities = Entities(
        (r.scope_id, Said(r.text, r.text, r.speaker), g) for r, g in zip(rows, graphs, strict=True)
    )
    scope_numbers = {stored.id: number for number, stored in enumerate(covered)}
    shown = [_part(r, g, scope_numbers[r.scope_id], entities) for r, g in zip(rows, graphs, strict=True)]
    return {
        "query": query,
        "notes": notes,
        "scopes": [str(stored.scope) for stored in covered],
        "entities": entities.to_json(),
        "parts": shown,
        "hits": _hits(hits, rows, entities),
    }


def _choose(
    connection: Connection, covered: Sequence[StoredScope], hits: Sequence[Hit], max_memories: int
) -> tuple[list[int], int]:
    """The latest versions and the hits, and how many versions there are in all."""
    visible = (queries.within(covered), queries.is_current(time.time()), versions.c.build == "ready")
    total = connection.execute(select(func.count()).select_from(versions).where(*visible)).scalar_one()
    every = select(versions.c.seq).where(*visible)
    latest = every.order_by(versions.c.at.desc(), versions.c.seq.desc()).limit(min(max_memories, total))
    seqs = set(connection.scalars(latest))
    for ids in queries.batches([hit.id for hit in hits]):
        seqs.update(connection.scalars(every.where(versions.c.memory_id.in_(ids))))
    return sorted(seqs), total


def _part(row: Row[Any], graph: Extraction, scope: int, entities: Entities) -> dict[str, Any]:
    """One part of a memory: all of a short one."""
    types = entity_types(graph)
    for name in [name for name, kind in types.items() if kind == "phrase"]:
        types |= {topic: "phrase" for topic in entities.topics_in(name) if topic not in types}
    mentioned = {name: entities.note(row.scope_id, name, kind) for name, kind in types.items()}
    numbers = mentioned | {t.name: entities.note(row.scope_id, t.name, t.type) for t in graph.implied}
    own = entity_key(_own_words(row))

    def linked(relation: Relation) -> list[int | str]:
        return [numbers[relation.source], relation.label, numbers[relation.target]]

    related = {name for relation in graph.relations for name in (relation.source, relation.target)}
    asides = [name for name in mentioned if entity_key(name) not in own and name not in related]
    return {
        "id": row.memory_id,
        "text": row.text,
        "scope": scope,
        "at": row.at,
        "date": moment(row.at + row.utc_offset).date().isoformat(),
        "speaker": row.speaker,
        "key": row.key,
        "source": row.source,
        "entities": list(dict.fromkeys(mentioned.values())),
        "asides": [mentioned[name] for name in asides],
        "relations": [linked(relation) for relation in graph.relations],
        "implied": [linked(term.fact) for term in graph.implied if term.fact],
    }


def _own_words(row: Row[Any]) -> str:
    """The part without what an assistant says in it. The later parts of an exchange are its reply."""
    if voices.LABEL.match(row.opening) and not row.speaker and not voices.LABEL.match(row.text):
        return ""
    said = (span.of(row.text) for role, span in voices.sides(row.text, row.speaker) if role != "assistant")
    return " ".join([row.speaker or USER, *said])


def _hits(hits: Sequence[Hit], rows: Sequence[Row[Any]], entities: Entities) -> list[dict[str, Any]]:
    """A hit that was forgotten or corrected since the search has no part, and goes."""
    places = {(row.memory_id, row.text): number for number, row in enumerate(rows)}
    found = []
    for hit in hits:
        if (place := places.get((hit.id, hit.excerpt))) is not None:
            steps = (entities.number_of(rows[place].scope_id, name) for name in hit.path)
            path = [number for number in dict.fromkeys(steps) if number is not None]
            found.append({"part": place, "via": hit.via, "path": path})
    return found
