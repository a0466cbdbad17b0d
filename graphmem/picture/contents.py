"""What a page shows, read from the index: current, built memories of the covered scopes, and no others."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from graphmem.graph import entity_key
from graphmem.ledger import reading, scopes
from graphmem.ledger.inputs import moment
from graphmem.ledger.parts import to_graph
from graphmem.ledger.schema import parts, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.store import Store
from graphmem.recall.keys import entity_types
from graphmem.scope import Scope
from graphmem.values import Hit, unbuilt_notes

_PARTS = select(
    *parts.c["seq", "text", "graph"], *versions.c["memory_id", "scope_id", "at", "key", "source"]
).join(versions)
_VAGUE_TYPES = ("name", "phrase")


class _Entities:
    """Numbers the entities, and settles each on its commonest spelling and most telling type."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._names: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._types: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def note(self, name: str, type: str) -> int:
        number = self.numbers.setdefault(entity_key(name), len(self.numbers))
        self._names[number][name] += 1
        self._types[number][type] += 1
        return number

    def to_json(self) -> list[dict[str, str]]:
        return [
            {"name": names.most_common(1)[0][0], "type": _most_telling(self._types[number])}
            for number, names in self._names.items()
        ]


def _most_telling(types: Counter[str]) -> str:
    """A vague type wins only where it is three times as common as a precise one."""
    return max(types, key=lambda type: types[type] * (1 if type in _VAGUE_TYPES else 3))


def read(
    store: Store, wanted: list[Scope] | None, query: str | None, hits: Sequence[Hit], max_memories: int
) -> dict[str, Any]:
    """The page's data. Scopes, entities and parts are referred to by their place in its lists."""
    with store.database.read() as connection:
        covered = scopes.to_read(connection, wanted)
        seqs, total = _choose(connection, covered, hits, max_memories)
        rows = [
            row
            for some in reading.batches(seqs)
            for row in connection.execute(
                _PARTS.where(parts.c.seq.in_(some)).order_by(parts.c.seq, parts.c.id)
            )
        ]
        unbuilt = reading.unbuilt(connection, covered)
    notes = unbuilt_notes(unbuilt["pending"], unbuilt["failed"])
    if total > len(seqs):
        notes.append(f"This page holds {len(seqs):,} of {total:,} memories. Older ones are left out.")
    entities = _Entities()
    scope_numbers = {stored.id: number for number, stored in enumerate(covered)}
    shown = [_part(row, scope_numbers[row.scope_id], entities) for row in rows]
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
    visible = (reading.within(covered), reading.is_current(time.time()), versions.c.build == "ready")
    total = connection.execute(select(func.count()).select_from(versions).where(*visible)).scalar_one()
    every = select(versions.c.seq).where(*visible)
    latest = every.order_by(versions.c.at.desc(), versions.c.seq.desc()).limit(min(max_memories, total))
    seqs = set(connection.scalars(latest))
    for ids in reading.batches([hit.id for hit in hits]):
        seqs.update(connection.scalars(every.where(versions.c.memory_id.in_(ids))))
    return sorted(seqs), total


def _part(row: Row[Any], scope: int, entities: _Entities) -> dict[str, Any]:
    """One part of a memory: all of a short one."""
    graph = to_graph(row)
    numbers = {name: entities.note(name, type) for name, type in entity_types(graph).items()}
    return {
        "id": row.memory_id,
        "text": row.text,
        "scope": scope,
        "date": moment(row.at).date().isoformat(),
        "key": row.key,
        "source": row.source,
        "entities": list(dict.fromkeys(numbers.values())),
        "relations": [[numbers[r.source], r.label, numbers[r.target]] for r in graph.relations],
    }


def _hits(hits: Sequence[Hit], rows: Sequence[Row[Any]], entities: _Entities) -> list[dict[str, Any]]:
    """A hit that was forgotten or corrected since the search has no part, and goes."""
    places = {(row.memory_id, row.text): number for number, row in enumerate(rows)}
    return [
        {
            "part": places[hit.id, hit.excerpt],
            "via": hit.via,
            "path": [entities.numbers[key] for key in map(entity_key, hit.path) if key in entities.numbers],
        }
        for hit in hits
        if (hit.id, hit.excerpt) in places
    ]
