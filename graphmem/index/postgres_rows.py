"""PostgreSQL's own indexes over the parts: pgvector for meaning, GIN for words and names.

`search_parts` has a row for each part with a vector, and goes with it. Its `keys` are the part's
`index_keys` as 64-bit hashes, and its scope's id. Triggers keep `search_counts`, which says how many of
a scope's parts have each key; under the scope's id it therefore holds the scope's totals.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, literal_column

from graphmem import validity
from graphmem.graph import Vectors
from graphmem.ledger.schema import pgvector_schema, versions
from graphmem.recall.keys import hashed, index_keys
from graphmem.recall.part import Part

IN_SCOPES = "scope_id = ANY(%(scopes)s::bigint[])"
_MOST_INDEXED_DIMENSIONS = 4000  # pgvector's limit for HNSW. Longer vectors are scanned.

_INSERT = """
INSERT INTO search_parts
SELECT id, seq, scope_id, at, thread, length, dimensions, keys::bigint[], embedding::{pgvector}.halfvec
FROM unnest(
    %s::bigint[], %s::bigint[], %s::bigint[], %s::float8[], %s::bigint[], %s::int[], %s::int[],
    %s::text[], %s::text[]
) AS new (id, seq, scope_id, at, thread, length, dimensions, keys, embedding)
"""


@functools.cache
def visible_sql(*, as_of: bool) -> str:
    """The condition that the version `v` is current at `%(moment)s`, or with `as_of` that it held then."""
    where = validity.where_held if as_of else validity.where_current
    condition = where(versions.alias("v").c, literal_column("%(moment)s"))
    return str(condition.compile(compile_kwargs={"literal_binds": True}))


def array_text(numbers: Iterable[int]) -> str:
    return "{" + ",".join(map(str, numbers)) + "}"


def vector_text(vector: Vectors) -> str:
    return "[" + ",".join(map("{:.5g}".format, vector.tolist())) + "]"


def has_vector_index(dimensions: int) -> bool:
    return 0 < dimensions <= _MOST_INDEXED_DIMENSIONS


def ensure_vector_index(connection: Connection, dimensions: int) -> None:
    """HNSW needs one length of vector, so each length has a partial index. Call this before any write."""
    name = f"search_parts_by_vector_{dimensions}"
    if (
        not has_vector_index(dimensions)
        or connection.exec_driver_sql(f"SELECT to_regclass('{name}')").scalar()
    ):
        return
    pgvector = pgvector_schema(connection)
    connection.exec_driver_sql("LOCK TABLE search_parts IN SHARE ROW EXCLUSIVE MODE")
    connection.exec_driver_sql(
        f"CREATE INDEX IF NOT EXISTS {name} ON search_parts USING hnsw "
        f"((embedding::{pgvector}.halfvec({dimensions})) {pgvector}.halfvec_ip_ops) "
        f"WHERE dimensions = {dimensions}"
    )
    connection.exec_driver_sql(f"ALTER INDEX {name} ALTER 1 SET STATISTICS 0")


def add(connection: Connection, new: Sequence[Part]) -> None:
    """In one statement, so that the counts change once."""
    if not new:
        return
    rows = [
        (
            *(part.id, part.version, part.scope, part.at),
            None if part.thread is None else hashed(f"{part.scope} {part.thread}"),
            *(len(part.terms), len(part.vector)),
            array_text({part.scope, *map(hashed, index_keys(part))}),
            vector_text(part.vector),
        )
        for part in new
    ]
    connection.exec_driver_sql(
        _INSERT.format(pgvector=pgvector_schema(connection)), tuple(map(list, zip(*rows, strict=True)))
    )
