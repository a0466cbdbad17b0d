"""Candidates from PostgreSQL's indexes, so that a reader loads a few hundred parts of any scope."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from sqlalchemy import BigInteger, Connection, Row, any_, bindparam
from sqlalchemy.types import ARRAY

from graphmem.graph import Vectors
from graphmem.index.part_rows import PARTS, to_part
from graphmem.index.postgres_rows import IN_SCOPES, array_text, has_vector_index, vector_text, visible_sql
from graphmem.index.request import Request
from graphmem.ledger.schema import parts, pgvector_schema
from graphmem.ledger.scopes import StoredScope
from graphmem.recall.keys import Keys, hashed
from graphmem.recall.part import Part
from graphmem.recall.periods import Period

Holders: TypeAlias = tuple[int, Sequence[int]]

SCANNED_PARTS = 10_000
"""Up to this many vectors are compared one by one, which is exact. Beyond it, HNSW chooses."""

_KEYWORD_ROWS = 5_000  # The parts that a keyword search scores: those with the query's rarest terms.
_PARTS_PER_CANDIDATE = 400  # Of HNSW's. With a fixed number of them, it misses more as a scope grows.
_BY_ID = PARTS.where(parts.c.id == any_(bindparam("ids", type_=ARRAY(BigInteger))))
# Every statement here has one good plan, which statistics that lag behind a large import would hide.
# An iterative scan goes on through the HNSW graph until enough parts have passed the filters.
_PLANNING = """
SELECT set_config('enable_seqscan', 'off', true), set_config('hnsw.ef_search', %(breadth)s, true),
    set_config('hnsw.iterative_scan', 'relaxed_order', true),
    set_config('hnsw.scan_mem_multiplier', '4', true)
"""


def totals(connection: Connection, covered: Sequence[StoredScope]) -> tuple[int, int]:
    """How many parts the scopes have, and how many terms those have."""
    size, length = connection.exec_driver_sql(
        "SELECT coalesce(sum(parts), 0), coalesce(sum(length), 0) FROM search_counts "
        "JOIN unnest(%s::bigint[]) AS id ON (scope_id, key) = (id, id)",
        (array_text(stored.id for stored in covered),),
    ).one()
    return int(size), int(length)


class PostgresSource:
    """The parts that one search may see, within one read transaction. Counts may include hidden parts."""

    def __init__(
        self,
        connection: Connection,
        covered: Sequence[StoredScope],
        request: Request,
        now: float,
        passing: Sequence[int] | None = None,
    ) -> None:
        """With `passing`, only those versions are seen."""
        self._connection = connection
        self._scopes = [stored.id for stored in covered]
        self._bound = {
            "scopes": array_text(self._scopes),
            "moment": now if request.as_of is None else request.as_of,
            "passing": array_text(passing or ()),
            "kinds": list(request.kinds or ()),
        }
        shown = visible_sql(as_of=request.as_of is not None)
        shown += "" if request.kinds is None else " AND v.kind = ANY(%(kinds)s::text[])"
        shown += "" if passing is None else " AND v.seq = ANY(%(passing)s::bigint[])"
        # A subquery, not a join: the planner must start from the index that the statement is written for.
        self._visible = f"(SELECT v.{IN_SCOPES} AND {shown} FROM versions v WHERE v.seq = p.seq)"
        self._counts: dict[str, int] = {}
        self.size, length = totals(connection, covered)
        self.mean_length = length / max(1, self.size)
        self._rows(_PLANNING, breadth=str(min(max(200, self.size // _PARTS_PER_CANDIDATE), 1000)))

    def nearest(self, vector: Vectors, limit: int, during: Sequence[Period] = ()) -> Sequence[int]:
        """The ids of the parts nearest by cosine. With periods, only of those whose `at` is in one."""
        pgvector, dimensions = pgvector_schema(self._connection), len(vector)
        periods = " OR ".join(f"at >= {float(start)} AND at < {float(end)}" for start, end in during)
        among = f"{IN_SCOPES} AND ({periods or 'true'})"
        values = {"vector": vector_text(vector), "limit": limit}
        if (
            has_vector_index(dimensions)
            and self.size > SCANNED_PARTS
            and (not during or self._is_many(among))
        ):
            found = self._ids(
                f"SELECT id FROM search_parts p WHERE dimensions = {dimensions} "
                f"AND (SELECT {among}) AND {self._visible} "
                f"ORDER BY {self._distance(f'embedding::{pgvector}.halfvec({dimensions})')} LIMIT %(limit)s",
                **values,
            )
            # HNSW gives up after 20,000 parts, which may all be hidden or in other scopes.
            if len(found) == limit:
                return found
        return self._first_visible(f"search_parts WHERE {among} ORDER BY {self._distance()}", **values)

    def best_by_keys(self, shares: Mapping[str, float], limit: int) -> Sequence[int]:
        """The ids with the highest sum of `shares` over their keys, among parts that have a rarer key."""
        counts = self.counts(list(shares))
        rarest: list[str] = []
        room = _KEYWORD_ROWS
        for key in sorted(counts, key=counts.__getitem__):
            room -= counts[key]
            if room >= 0 or not rarest:
                rarest.append(key)
        score = " + ".join(f"({hashed(k)} = ANY(keys))::int * {float(s)}::float8" for k, s in shares.items())
        # If even the rarest term is too common to score all its parts, hidden ones must take no place.
        shown = self._visible if counts[rarest[0]] > _KEYWORD_ROWS else "true"
        return self._first_visible(
            f"(SELECT id, seq, length, {score} AS score FROM search_parts p "
            f"WHERE keys && %(rarest)s::bigint[] AND keys && %(scopes)s::bigint[] AND {shown} "
            f"LIMIT {_KEYWORD_ROWS}) AS scored ORDER BY score DESC, length, id",
            rarest=array_text(map(hashed, rarest)),
            limit=limit,
        )

    def holders(self, groups: Sequence[Keys], vector: Vectors, limit: int, most: int) -> dict[Keys, Holders]:
        """For each group: how many parts have all its keys, up to `most`, and the ids of the nearest."""
        counts = self.counts([key for group in groups for key in group])
        # The counts alone settle most groups: one with an unknown key, or a single key that is common.
        found: dict[Keys, Holders] = {group: (0, ()) for group in groups if not all(map(counts.get, group))}
        found |= {g: (most, ()) for g in groups if len(g) == 1 and counts[g[0]] >= most}
        asked = [group for group in groups if group not in found]
        # One scope's id narrows the look-up in the index. Many would slow it more than they save.
        own = self._scopes if len(self._scopes) == 1 else []
        rows = self._rows(
            "SELECT held.* FROM unnest(%(groups)s::text[]) WITH ORDINALITY AS asked (keys, place), LATERAL ("
            "SELECT count(*), (array_agg(id ORDER BY distance, id))[:%(limit)s] FROM ("
            f"SELECT id, {self._distance()} AS distance FROM search_parts p "
            f"WHERE p.keys @> asked.keys::bigint[] AND {self._visible} LIMIT %(most)s"
            ") AS holding) AS held ORDER BY place",
            groups=[array_text([*own, *map(hashed, group)]) for group in asked],
            vector=vector_text(vector),
            limit=limit,
            most=most,
        )
        return found | {group: (count, ids or ()) for group, (count, ids) in zip(asked, rows, strict=True)}

    def surroundings(self, ids: Sequence[int], reach: int) -> Sequence[Sequence[int]]:
        """For each part: its id, between those of up to `reach` turns on either side in its thread."""
        before, after = (
            f"ARRAY(SELECT id FROM search_parts p WHERE thread = c.thread AND {self._visible} "
            f"AND (at, seq, id) {side} (c.at, c.seq, c.id) "
            f"ORDER BY at {order}, seq {order}, id {order} LIMIT %(reach)s)"
            for side, order in (("<", "DESC"), (">", "ASC"))
        )
        rows = self._rows(
            f"SELECT id, {before}, {after} FROM search_parts c WHERE id = ANY(%(ids)s::bigint[])",
            ids=array_text(ids),
            reach=reach,
        )
        runs = {id: [*reversed(earlier), id, *later] for id, earlier, later in rows}
        return [runs[id] for id in ids]

    def first_parts(self, versions: Sequence[int]) -> Sequence[int]:
        return self._ids(
            f"SELECT min(id) FROM parts p WHERE seq = ANY(%(seqs)s::bigint[]) "
            f"AND {self._visible} GROUP BY seq",
            seqs=array_text(versions),
        )

    def fetch(self, ids: Sequence[int]) -> Iterable[Part]:
        return [to_part(row) for row in self._connection.execute(_BY_ID, {"ids": list(ids)})]

    def counts(self, keys: Sequence[str]) -> dict[str, int]:
        """How many parts have each key."""
        if new := {hashed(key): key for key in keys if key not in self._counts}:
            rows = self._rows(
                f"SELECT asked, (SELECT sum(parts) FROM search_counts WHERE {IN_SCOPES} AND key = asked) "
                "FROM unnest(%(keys)s::bigint[]) AS asked",
                keys=array_text(new),
            )
            self._counts |= {new[key]: int(count or 0) for key, count in rows}
        return {key: self._counts[key] for key in keys}

    def _is_many(self, among: str) -> bool:
        beyond = f"SELECT 1 FROM search_parts WHERE {among} OFFSET {SCANNED_PARTS} LIMIT 1"
        return bool(self._rows(beyond))

    def _distance(self, column: str = "embedding") -> str:
        """The negative inner product, which orders unit vectors as the cosine does."""
        pgvector = pgvector_schema(self._connection)
        return f"{column} OPERATOR({pgvector}.<#>) %(vector)s::{pgvector}.halfvec"

    def _first_visible(self, ordered: str, **values: Any) -> list[int]:
        """OFFSET keeps the filter outside the sort, so that only the best parts' versions are read."""
        return self._ids(
            f"SELECT id FROM (SELECT id, seq FROM {ordered} OFFSET 0) AS p "
            f"WHERE {self._visible} LIMIT %(limit)s",
            **values,
        )

    def _ids(self, statement: str, **values: Any) -> list[int]:
        return [row[0] for row in self._rows(statement, **values)]

    def _rows(self, statement: str, **values: Any) -> Sequence[Row[Any]]:
        return self._connection.exec_driver_sql(statement, self._bound | values).all()
