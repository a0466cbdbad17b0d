"""The records that resets have kept."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from graphmem.ledger import scopes
from graphmem.ledger.inputs import moment
from graphmem.ledger.schema import audit, snapshot_records, snapshots
from graphmem.scope import Scope
from graphmem.values import Snapshot

IS_SESSION = snapshot_records.c.record.startswith('{"type": "session"')


def take(
    connection: Connection,
    key: str | None,
    records: Iterable[tuple[str, Mapping[str, Any]]],
    id: str,
    at: float,
) -> None:
    """Keep records, each given with its scope's key."""
    connection.execute(snapshots.insert().values(id=id, at=at, scope_key=key))
    rows = (
        {
            "snapshot_id": id,
            "scope_key": scope_key,
            "memory_id": record.get("merged_into") or record.get("id"),
            "record": json.dumps(record, ensure_ascii=False),
        }
        for scope_key, record in records
    )
    while some := list(islice(rows, 200)):
        connection.execute(snapshot_records.insert(), some)


def records_of(connection: Connection, snapshot_id: str) -> Iterator[dict[str, Any]]:
    query = select(*snapshot_records.c["id", "record"]).where(snapshot_records.c.snapshot_id == snapshot_id)
    last = 0
    while rows := connection.execute(
        query.where(snapshot_records.c.id > last).order_by("id").limit(200)
    ).all():
        yield from (json.loads(row.record) for row in rows)
        last = rows[-1].id


def rewrite_records(
    connection: Connection, which: ColumnElement[bool], change: Callable[[dict[str, Any]], dict[str, Any]]
) -> int:
    """Change some of the snapshots' records, one at a time. Returns how many it was given."""
    ids = connection.scalars(select(snapshot_records.c.id).where(which)).all()
    for id in ids:
        record = connection.execute(select(snapshot_records.c.record).filter_by(id=id)).scalar_one()
        changed = json.dumps(change(json.loads(record)), ensure_ascii=False)
        connection.execute(snapshot_records.update().filter_by(id=id).values(record=changed))
    return len(ids)


def listed(connection: Connection) -> list[Snapshot]:
    """The latest taken first. The audit log gives the order, since a clock can go back."""
    resets = select(audit.c.subject, audit.c.id).where(audit.c.action == "reset")
    place = dict(connection.execute(resets).tuples().all())
    memories = func.count(snapshot_records.c.memory_id.distinct()).label("memories")
    query = select(snapshots, memories).outerjoin(snapshot_records).group_by(*snapshots.c)
    found = []
    for row in connection.execute(query.order_by(snapshots.c.at.desc())).all():
        stored = scopes.by_key(connection, row.scope_key) if row.scope_key else None
        scope = stored.scope if stored else row.scope_key and Scope.of_key(row.scope_key)
        found.append(Snapshot(row.id, moment(row.at), scope, row.memories))
    return sorted(found, key=lambda snapshot: -place.get(snapshot.id, 0))
