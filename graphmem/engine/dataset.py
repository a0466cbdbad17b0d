"""One scope's graph and vectors, as three tables."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from graphmem.graph import Vectors

Properties: TypeAlias = dict[str, Any]

TABLES = sa.MetaData()
_nodes = sa.Table(
    "nodes",
    TABLES,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("type", sa.Text, nullable=False, index=True),
    sa.Column("properties", sa.Text, nullable=False),
)
_edges = sa.Table(
    "edges",
    TABLES,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("source", sa.Text, nullable=False, index=True),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False, index=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("chunk", sa.Text),
)
_points = sa.Table(
    "points",
    TABLES,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("collection", sa.Text, nullable=False, index=True),
    sa.Column("node_sets", sa.Text, nullable=False),
    sa.Column("chunk", sa.Text),
    sa.Column("vector", sa.LargeBinary),
)
_FLOATS = np.dtype("<f4")
_BATCH = 2000


class Edge(NamedTuple):
    id: str
    source: str
    target: str
    label: str
    text: str
    chunk: str | None
    """The chunk that states the edge, whose vector stands for it."""


class Point(NamedTuple):
    """A node's place in a vector collection. With neither `chunk` nor `vector`, it waits to be embedded."""

    id: str
    collection: str
    node_sets: str
    """Separated by spaces, which no key holds."""
    chunk: str | None
    """The chunk whose vector stands for this node."""
    vector: bytes | None


def to_bytes(vector: Vectors) -> bytes:
    return vector.astype(_FLOATS).tobytes()


def to_vector(stored: bytes) -> Vectors:
    return np.frombuffer(stored, _FLOATS).astype(np.float32)


class Dataset:
    """Reads and writes on one connection. Rows are only ever added: text leaves with its whole dataset."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self.failure: Exception | None = None
        """The first statement that failed. Cognee's search logs some failures and answers with less."""

    def commit(self) -> None:
        self._connection.commit()

    def add_nodes(self, nodes: Sequence[Properties], points: Sequence[Point]) -> None:
        rows = [
            {"id": node["id"], "type": node["type"], "properties": json.dumps(node, ensure_ascii=False)}
            for node in nodes
        ]
        self._add(_nodes, rows)
        self._add(_points, [point._asdict() for point in points])

    def add_edges(self, edges: Sequence[Edge]) -> None:
        self._add(_edges, [edge._asdict() for edge in edges])

    def set_vectors(self, vectors: Mapping[str, Vectors]) -> None:
        rows = [{"point": id, "vector": to_bytes(vector)} for id, vector in vectors.items()]
        self._run(_points.update().where(_points.c.id == sa.bindparam("point")), rows)

    def has(self, collection: str | None = None) -> bool:
        """Whether this collection, or any, holds a point."""
        first = sa.select(_points.c.id).limit(1)
        return bool(self._run(first.where(_points.c.collection == collection) if collection else first))

    def count(self, collection: str) -> int:
        return int(self._run(sa.select(sa.func.count()).where(_points.c.collection == collection))[0][0])

    def collections(self) -> list[str]:
        return [name for (name,) in self._run(sa.select(_points.c.collection).distinct())]

    def nodes(self, values: Collection[str], by: str = "id") -> dict[str, Properties]:
        return {id: json.loads(properties) for id, _, properties in self._matching(_nodes, by, values)}

    def edges(self, values: Collection[str], by: str = "id") -> list[Edge]:
        return [Edge(*row) for row in self._matching(_edges, by, values)]

    def points(self, ids: Collection[str]) -> list[Point]:
        return [Point(*row) for row in self._matching(_points, "id", ids)]

    def point_ids(self, collection: str) -> list[str]:
        return [id for (id,) in self._run(sa.select(_points.c.id).where(_points.c.collection == collection))]

    def waiting(self) -> list[tuple[str, str]]:
        """The id and collection of each point that is not embedded yet."""
        columns = sa.select(_points.c.id, _points.c.collection)
        rows = self._run(columns.where(_points.c.vector.is_(None), _points.c.chunk.is_(None)))
        return [(id, collection) for id, collection in rows]

    def _add(self, table: sa.Table, rows: list[Properties]) -> None:
        insert = sqlite.insert if self._connection.dialect.name == "sqlite" else postgresql.insert
        if rows:
            self._run(insert(table).on_conflict_do_nothing(), rows)

    def _matching(self, table: sa.Table, column: str, values: Collection[str]) -> Iterator[sa.Row[Any]]:
        for batch in batches(sorted(values)):
            yield from self._run(table.select().where(table.c[column].in_(batch)))

    def _run(self, statement: sa.Executable, rows: list[Properties] | None = None) -> Sequence[sa.Row[Any]]:
        try:
            result = self._connection.execute(statement, rows)
            return result.all() if result.returns_rows else ()
        except Exception as error:
            self.failure = self.failure or error
            raise


def batches(ids: Sequence[str], size: int = _BATCH) -> Iterator[Sequence[str]]:
    return (ids[start : start + size] for start in range(0, len(ids), size))
