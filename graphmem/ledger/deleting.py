"""Deleting memories, with a snapshot or for good, and the audit log."""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from graphmem.access import acting
from graphmem.ledger import builds, meta, removed_rows, schema, scopes, seen_exchanges, text_copies
from graphmem.ledger.inputs import moment
from graphmem.ledger.queries import batches, within
from graphmem.ledger.schema import audit, snapshot_records, snapshots, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.text_copies import Erasure
from graphmem.scope import Scope
from graphmem.values import AuditEntry, Snapshot

SNAPSHOT_ID = r"\d{8}-\d{6}-[0-9a-f]{4,}"


def take_snapshot(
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


def new_snapshot_id() -> str:
    return time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(6)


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


def list_snapshots(connection: Connection) -> list[Snapshot]:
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


def holds_sessions(connection: Connection, snapshot_id: str) -> bool:
    is_session = snapshot_records.c.record.startswith('{"type": "session"')
    query = select(snapshot_records.c.id).where(snapshot_records.c.snapshot_id == snapshot_id, is_session)
    return connection.scalar(query.limit(1)) is not None


def empty_scopes(connection: Connection, covered: Sequence[StoredScope]) -> int:
    """Delete the scopes' memories, but not their names or privacy policies. Returns how many went."""
    for stored in covered:
        builds.invalidate(connection, stored)
        connection.execute(schema.passed_over.delete().filter_by(scope_id=stored.id))
    memories = select(func.count(versions.c.memory_id.distinct())).where(within(covered))
    removed = connection.execute(memories).scalar_one()
    connection.execute(versions.delete().where(within(covered)))
    return removed


def erase_scope(connection: Connection, scope: Scope) -> int:
    key = scope.node_set
    stored = scopes.by_key(connection, key)
    erased = empty_scopes(connection, [stored]) if stored else 0
    connection.execute(schema.scopes.delete().where(schema.scopes.c.key == key))
    kept = connection.execute(snapshot_records.delete().where(snapshot_records.c.scope_key == key)).rowcount
    connection.execute(snapshots.delete().where(snapshots.c.scope_key == key))
    if stored or kept:
        order_scrub(connection)
    return erased


def delete_versions(connection: Connection, seqs: Sequence[int], *, by_a_person: bool = False) -> None:
    """Neither a conversation that is sent again brings them back nor, `by_a_person`, an import."""
    for some in batches(seqs):
        gone = connection.execute(versions.delete().where(versions.c.seq.in_(some)).returning(versions)).all()
        removed_rows.note(connection, gone if by_a_person else ())
        for row in gone:
            if row.heard:
                seen_exchanges.pass_over(connection, row.scope_id, row.heard, row.thread, row.seq)


def erase_memory(connection: Connection, stored: StoredScope, memory_id: str) -> Erasure:
    """Delete a memory with all its traces, from the ledger and from every snapshot."""
    erasure = text_copies.find(connection, stored, memory_id)
    delete_versions(connection, erasure.seqs, by_a_person=True)
    for some in batches(erasure.snapshot_rows):
        connection.execute(snapshot_records.delete().where(snapshot_records.c.id.in_(some)))
    builds.invalidate(connection, stored)
    order_scrub(connection)
    return erasure


def snapshot_owner(connection: Connection, memory_id: str) -> StoredScope | None:
    """The scope of a memory that only a snapshot still holds."""
    key = connection.scalar(
        select(snapshot_records.c.scope_key).where(snapshot_records.c.memory_id == memory_id)
    )
    return scopes.by_key(connection, key) if key else None


def order_scrub(connection: Connection) -> None:
    meta.put(connection, "scrub_due", secrets.token_hex(8))


def log(
    connection: Connection, action: str, scope: Scope | None, memories: int, subject: str | None = None
) -> None:
    erases_self = scope and (action, subject) == ("erase", None) and acting().may_be(scope)
    entry = audit.insert().values(at=time.time(), action=action, memories=memories, subject=subject)
    author = {} if erases_self else acting()._asdict()
    connection.execute(entry.values(scope_key=scope and scope.node_set, **author))


def audit_log(connection: Connection) -> list[AuditEntry]:
    rows = connection.execute(select(audit).order_by(audit.c.id))
    return [AuditEntry(moment(r.at), r.action, r.scope_key, r.memories, r.subject, r.author) for r in rows]
