"""PostgreSQL's own indexes over the parts: pgvector for meaning, GIN for words and names.

`search_parts` has a row for each part with a vector, and goes with it. Its `keys` are the part's
`index_keys` as 64-bit hashes, and its scope's id. Triggers keep `search_counts`, which says how many of
a scope's parts have each key; under the scope's id it therefore holds the scope's totals.
"""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from graphmem.graph import Vectors
from graphmem.recall.corpus import Part
from graphmem.recall.keys import index_keys

_MOST_INDEXED_DIMENSIONS = 4000  # pgvector's limit for HNSW. Longer vectors are scanned.

_TABLES = """
CREATE TABLE search_parts (
    id bigint PRIMARY KEY REFERENCES parts ON DELETE CASCADE,
    seq bigint NOT NULL,
    scope_id bigint NOT NULL,
    at double precision NOT NULL,
    thread bigint,
    length integer NOT NULL,
    dimensions integer NOT NULL,
    keys bigint[] NOT NULL,
    embedding {pgvector}.halfvec NOT NULL
) WITH (toast_tuple_target = 8160);
CREATE INDEX search_parts_by_time ON search_parts (scope_id, at);
CREATE INDEX search_parts_by_thread ON search_parts (thread, at, seq, id) WHERE thread IS NOT NULL;
-- With fastupdate, each of a search's hundreds of look-ups would read through the list of recent rows.
CREATE INDEX search_parts_by_key ON search_parts USING gin (keys) WITH (fastupdate = off);

CREATE TABLE search_counts (
    scope_id bigint,
    key bigint,
    parts bigint NOT NULL,
    length bigint NOT NULL,
    PRIMARY KEY (scope_id, key)
) WITH (fillfactor = 80);

-- The planner's samples would outlive an erasure.
ALTER TABLE search_parts ALTER keys SET STATISTICS 0, ALTER embedding SET STATISTICS 0;
ALTER TABLE search_counts ALTER key SET STATISTICS 0;

CREATE FUNCTION count_added_parts() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO search_counts AS counts
    SELECT scope_id, key, count(*), sum(length) FROM changed, unnest(keys) AS key GROUP BY 1, 2
    ON CONFLICT (scope_id, key)
    DO UPDATE SET parts = counts.parts + excluded.parts, length = counts.length + excluded.length;
    RETURN NULL;
END $$;
CREATE FUNCTION count_removed_parts() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    MERGE INTO search_counts AS counts
    USING (
        SELECT scope_id, key, count(*) AS parts, sum(length) AS length
        FROM changed, unnest(keys) AS key GROUP BY 1, 2
    ) AS gone ON (counts.scope_id, counts.key) = (gone.scope_id, gone.key)
    WHEN MATCHED AND counts.parts <= gone.parts THEN DELETE
    WHEN MATCHED THEN UPDATE SET parts = counts.parts - gone.parts, length = counts.length - gone.length;
    RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON search_parts REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION count_added_parts();
CREATE TRIGGER removed AFTER DELETE ON search_parts REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION count_removed_parts();
"""

_INSERT = """
INSERT INTO search_parts
SELECT id, seq, scope_id, at, thread, length, dimensions, keys::bigint[], embedding::{pgvector}.halfvec
FROM unnest(
    %s::bigint[], %s::bigint[], %s::bigint[], %s::float8[], %s::bigint[], %s::int[], %s::int[],
    %s::text[], %s::text[]
) AS new (id, seq, scope_id, at, thread, length, dimensions, keys, embedding)
"""


def create(connection: Connection) -> None:
    connection.exec_driver_sql(_TABLES.format(pgvector=pgvector_schema(connection)))


def pgvector_schema(connection: Connection) -> str:
    """The extension's schema, quoted for a statement. It is off the search path, where others' tables are."""
    if "pgvector" not in connection.info:
        home = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
        connection.info["pgvector"] = connection.exec_driver_sql(home).scalar_one().replace("%", "%%")
    return str(connection.info["pgvector"])


@functools.lru_cache(maxsize=20_000)
def hashed(key: str) -> int:
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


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


def clear(connection: Connection) -> None:
    connection.exec_driver_sql("DELETE FROM search_parts")
