"""The parts that a graph is made from: all of some scopes, or on PostgreSQL only those with certain keys."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from graphmem import validity
from graphmem.graph import Extraction
from graphmem.index.postgres_rows import IN_SCOPES, array_text, visible_sql
from graphmem.ledger import queries
from graphmem.ledger.parts import to_graph
from graphmem.ledger.readings import from_text, said_at
from graphmem.ledger.schema import parts, readings, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.recall.keys import Keys, hashed
from graphmem.stretches import Stretch
from graphmem.values import Memory

_VERSIONS = select(versions, func.coalesce(readings.c.stretches, versions.c.settled).label("stretches"))
# The counts spare a look-up for each key that a scope does not have, which is most of them.
_HOLDING = f"""
SELECT DISTINCT held.id
FROM unnest(%(has)s::text[], %(lacks)s::text[]) AS asked (has, lacks)
JOIN search_counts c ON c.key = (has::bigint[])[1] AND c.{IN_SCOPES}, LATERAL (
    SELECT id FROM search_parts p
    WHERE keys @> (has::bigint[] || c.scope_id) AND NOT keys && lacks::bigint[]
    AND (SELECT {{visible}} FROM versions v WHERE v.seq = p.seq)
    AND (%(labels)s = '' OR (SELECT graph ~ %(labels)s FROM parts WHERE id = p.id))
    LIMIT %(most)s
) AS held
"""
_LINKING = f"""
SELECT memory_id FROM versions v JOIN readings USING (seq) WHERE {IN_SCOPES} AND {{visible}} AND EXISTS (
    SELECT FROM jsonb_path_query(stretches::jsonb, '$[*].links[*][0]') AS id
    WHERE 'm_' || substr(id #>> '{{{{}}}}', 3, 16) = ANY(%(ids)s::text[])
)
"""
_NAMES = f"""
SELECT DISTINCT entity ->> 0
FROM versions v JOIN parts USING (seq), json_array_elements(graph::json -> 0) AS entity
WHERE {IN_SCOPES} AND {{visible}}
"""


@dataclass(frozen=True, eq=False)
class GraphPart:
    id: int
    text: str
    graph: Extraction
    seq: int
    memory: Memory
    at: float
    """When the memory was last said."""
    stretches: Sequence[Stretch]
    """Of the whole memory. Only a user's memories have any."""


class Wanted(NamedTuple):
    has: Keys
    lacks: Keys = ()


class GraphParts:
    """Loads built parts that hold now, or held at `as_of`, within one read transaction."""

    def __init__(self, connection: Connection, covered: Sequence[StoredScope], as_of: float | None) -> None:
        self.scopes = {stored.id: stored.scope for stored in covered}
        self.as_of, self._moment = as_of, time.time() if as_of is None else as_of
        self.has_keys = connection.dialect.name == "postgresql"
        self._connection = connection
        holds = validity.where_current if as_of is None else validity.where_held
        self._visible = queries.within(covered) & queries.BUILT & holds(versions.c, self._moment)
        self._loaded: dict[int, GraphPart] = {}

    @property
    def loaded(self) -> list[GraphPart]:
        """The oldest first."""
        return sorted(self._loaded.values(), key=lambda part: (part.memory.at, part.seq, part.id))

    def count(self) -> int:
        """Of the memories."""
        return self._connection.execute(select(func.count(versions.c.seq)).where(self._visible)).scalar_one()

    def load_latest(self, most: int | None = None) -> None:
        """The parts of this many memories, or of all."""
        latest = (
            select(versions.c.seq).where(self._visible).order_by(versions.c.at.desc(), versions.c.seq.desc())
        )
        self._load(parts.c.seq, self._connection.scalars(latest.limit(most)).all())

    def load_memories(self, ids: Collection[str]) -> None:
        self._load(versions.c.memory_id, list(ids))

    def load_holding(self, wanted: Iterable[Wanted], most: int | None = None, labels: str = "") -> int:
        """For each of `wanted`, at most so many parts of each scope. Returns how many there were.

        `labels` is a pattern that one of a part's relations must match.
        """
        asked = [each for each in set(wanted) if each.has]
        has, lacks = ([array_text(map(hashed, each[side])) for each in asked] for side in (0, 1))
        ids = self._ask(_HOLDING, has=has, lacks=lacks, most=most, labels=labels and f'"(?:{labels})"')
        self._load(parts.c.id, [id for id in ids if id not in self._loaded])
        return len(ids)

    def load_linking(self, ids: Collection[str]) -> None:
        """The memories that have a stored link to a statement of these memories."""
        self.load_memories(self._ask(_LINKING, ids=list(ids)) if ids else ())

    def names(self) -> list[str]:
        """Every entity's name, as the server finds them."""
        return self._ask(_NAMES)

    def _ask(self, statement: str, **values: Any) -> list[Any]:
        statement = statement.format(visible=visible_sql(as_of=self.as_of is not None))
        bound = {"scopes": array_text(self.scopes), "moment": self._moment}
        return list(self._connection.exec_driver_sql(statement, bound | values).scalars())

    def _load(self, column: ColumnElement[Any], values: Sequence[Any]) -> None:
        """A version is read apart from its parts, or a long text would be read once for each."""
        visible = select(*parts.c["id", "seq", "text", "graph"]).join(versions).where(self._visible)
        rows = [
            row
            for some in queries.batches(values)
            for row in self._connection.execute(visible.where(column.in_(some)))
        ]
        memories = {
            row.seq: (
                Memory(**queries.memory_fields(row, self.scopes[row.scope_id])),
                said_at(row) if self.as_of is None or said_at(row) <= self.as_of else row.at,
                from_text(row.stretches) if row.stretches else (),
            )
            for some in queries.batches(sorted({row.seq for row in rows}))
            for row in self._connection.execute(_VERSIONS.outerjoin(readings).where(versions.c.seq.in_(some)))
        }
        for row in rows:
            self._loaded.setdefault(
                row.id, GraphPart(row.id, row.text, to_graph(row), row.seq, *memories[row.seq])
            )
