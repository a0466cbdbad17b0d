"""What the store holds once the run is over, by every way of reading it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.faults import workload
from benchmarks.faults.actors import SESSION
from benchmarks.faults.workload import SCOPES, TOKEN
from graphmem import GraphMemory

_ALL = 100_000


@dataclass(frozen=True)
class Remains:
    """Tokens, each with the scope that gave it."""

    listed: list[tuple[int, str]] = field(default_factory=list)
    found: list[tuple[int, str]] = field(default_factory=list)
    """Those listed that a search for their text finds."""
    in_sessions: list[tuple[int, str]] = field(default_factory=list)
    in_cognee: dict[int, list[str]] = field(default_factory=dict)


async def read(memory: GraphMemory, cognee_scopes: int) -> Remains:
    """It builds nothing first: what the workers left unbuilt counts as lost."""
    remains, present = Remains(), await memory.scopes(private=True)
    for number, scope in enumerate(SCOPES):
        if scope not in present:
            continue
        listed = TOKEN.findall(" ".join(m.text for m in await memory.list(scope=scope, limit=_ALL)))
        remains.listed.extend((number, token) for token in listed)
        for token in listed:
            hits = await memory.search(workload.text_of(token), scope=scope, on_pending="stale")
            if any(token in hit.text for hit in hits):
                remains.found.append((number, token))
        transcript = await memory.session(SESSION, scope=scope).transcript()
        remains.in_sessions.extend((number, token) for token in TOKEN.findall(repr(transcript)))
        if number < cognee_scopes:
            reply = await memory.cognee_search(
                "everything", scope=scope, query_type="CHUNKS", limit=len(listed) + 50, on_pending="stale"
            )
            remains.in_cognee[number] = TOKEN.findall(reply.context)
    return remains


def traces(roots: Path, database_url: str) -> set[str]:
    """The tokens in any byte of any root, or in any row of any table."""
    files = (path.read_bytes().decode("latin-1") for path in roots.rglob("*") if path.is_file())
    places = (files, rows(database_url) if database_url else ())
    return {token.lower() for place in places for text in place for token in TOKEN.findall(text)}


def rows(database_url: str) -> Iterator[str]:
    """Every row in the database as text, with the samples that the planner keeps."""
    import psycopg
    from psycopg.sql import SQL, Identifier

    with psycopg.connect(database_url, autocommit=True) as connection:
        tables = connection.execute(
            "SELECT schemaname, tablename FROM pg_tables "
            "WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"
        )
        for table in [*tables, ("pg_catalog", "pg_stats")]:
            query = SQL("SELECT whole_row::text FROM {} AS whole_row").format(Identifier(*table))
            yield from (row for (row,) in connection.execute(query))
