"""The rows of users' statements."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, exists, select

from graphmem.ledger import facts
from graphmem.ledger.parts import to_bytes, to_vector
from graphmem.ledger.reading import batches
from graphmem.ledger.schema import parts, statements, versions
from graphmem.statements.finding import Found, Source

# Not `build = 'ready'`, which would lure SQLite to the index that scans the scope.
_BUILT = versions.c.build.not_in(["pending", "failed"])
_MULTILINGUAL = exists().where(parts.c.seq == versions.c.seq, parts.c.multilingual).label("multilingual")


def source_of(row: Row[Any], multilingual: bool = False) -> Source:
    return Source(row.text, row.speaker, row.thread is not None, multilingual, facts.from_text(row.facts))


def changed(connection: Connection, scope_id: int, since: int) -> Sequence[Row[Any]]:
    """The built versions that changed after a revision, and that have statements or may have."""
    has_some = ~versions.c.stated | exists().where(statements.c.seq == versions.c.seq)
    query = select(versions, _MULTILINGUAL).where(
        versions.c.scope_id == scope_id, versions.c.revision > since
    )
    return connection.execute(query.where(_BUILT, has_some)).all()


def of(connection: Connection, seqs: Sequence[int]) -> dict[int, list[Found]]:
    found: dict[int, list[Found]] = {}
    for some in batches(seqs):
        for row in connection.execute(select(statements).where(statements.c.seq.in_(some)).order_by("start")):
            found.setdefault(row.seq, []).append(
                Found(row.start, row.text, to_vector(row.vector), row.multilingual)
            )
    return found


def store(connection: Connection, found: Mapping[int, Sequence[Found]], distilled: Mapping[int, str]) -> None:
    """Keep what was found, for the versions that are still built and have none yet."""
    for seq in found.keys() & distilled.keys():
        connection.execute(
            versions.update().where(versions.c.seq == seq, _BUILT).values(facts=distilled[seq])
        )
    for some in batches(list(found)):
        unstated = versions.update().where(versions.c.seq.in_(some), ~versions.c.stated, _BUILT)
        rows = [
            {"seq": seq, **each._asdict(), "vector": to_bytes(each.vector)}
            for seq in connection.scalars(unstated.values(stated=True).returning(versions.c.seq)).all()
            for each in found[seq]
        ]
        if rows:
            connection.execute(statements.insert(), rows)
