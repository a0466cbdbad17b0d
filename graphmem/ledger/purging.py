"""Retention: deletes what has expired, and what was forgotten or put in a snapshot before some time."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, false, select, true

from graphmem.ledger import builds, deleting, forgetting, inputs, queries, scopes, seen_exchanges
from graphmem.ledger.schema import sessions, snapshot_records, snapshots, versions
from graphmem.ledger.scopes import Scopes, StoredScope
from graphmem.scope import Scope
from graphmem.values import Purged

_FACTS = select(
    *(column for column in versions.c if column.name not in ("text", "metadata", "facts", "settled"))
)


class Purge:
    """What is due, as one transaction sees it."""

    def __init__(self, connection: Connection, wanted: Scopes, age: float | None) -> None:
        self._connection, self._now = connection, time.time()
        covered = None if wanted is None else scopes.to_read(connection, wanted)
        within = true() if covered is None else queries.within(covered)
        expiring = select(versions.c.memory_id).where(within, versions.c.expires_at <= self._now).distinct()
        self._expired = {
            row.seq: row for id in connection.scalars(expiring).all() for row in self._lapsed(id)
        }
        old = false() if age is None else versions.c.forgotten_at <= self._now - age
        hidden = connection.execute(_FACTS.where(within, old, versions.c.state == "forgotten"))
        self._forgotten = [row for row in hidden if row.seq not in self._expired]
        taken = select(snapshots.c.id).where(false() if age is None else snapshots.c.at <= self._now - age)
        self._snapshots = connection.scalars(_of(taken, snapshots, covered)).all()
        self._records = list(self._due_records(covered, age))
        # Of a snapshot of the whole store, only the named scopes' share goes.
        whole = snapshot_records.c.snapshot_id.in_(taken.where(snapshots.c.scope_key.is_(None)))
        shares = select(*snapshot_records.c["snapshot_id", "scope_key"]).where(whole).distinct()
        self._shares = connection.execute(_of(shares, snapshot_records, covered)).all() if covered else []
        over = select(*sessions.primary_key).where(sessions.c.expires_at <= self._now)
        self._sessions = connection.execute(_of(over, sessions, covered)).all()

    @property
    def result(self) -> Purged:
        forgotten = {row.listed_as or row.memory_id for row in self._forgotten if row.listed_as != ""}
        taken = {*self._snapshots, *(share.snapshot_id for share in self._shares)}
        return Purged(len({r.memory_id for r in self._expired.values()}), len(forgotten), len(taken))

    @property
    def is_empty(self) -> bool:
        in_snapshots = self._snapshots or self._shares or self._records
        return not (self._expired or self._forgotten or in_snapshots or self._sessions)

    def _lapsed(self, memory_id: str) -> Sequence[Row[Any]]:
        """A memory goes whole once its last version has expired. Before that, only such versions go."""
        family = self._connection.execute(_FACTS.where(queries.in_family(memory_id))).all()
        lapsed = [row for row in family if row.expires_at is not None and row.expires_at <= self._now]
        own = [row for row in family if row.memory_id == memory_id and row.cut_for is None]
        return family if own and forgetting.last_word(own) in lapsed else lapsed

    def _due_records(
        self, covered: Sequence[StoredScope] | None, age: float | None
    ) -> Iterator[ColumnElement[bool]]:
        """What has expired or was long forgotten within a snapshot: a memory, a version, or a session."""
        kept = snapshot_records.c
        may_end = kept.record.contains('"expires_at": "') | kept.record.startswith('{"type": "session"')
        mortal = select(snapshot_records).where(may_end | kept.record.contains('"forgotten_at": "'))
        for row in self._connection.execute(_of(mortal, snapshot_records, covered)).yield_per(100):
            record = json.loads(row.record)
            forgotten = age is not None and record.get("forgotten_at")
            if forgotten and inputs.timestamp(forgotten, "forgotten_at") <= self._now - (age or 0):
                yield kept.id == row.id
            if not (ends := record.get("expires_at")):
                continue
            if (ends if record["type"] == "session" else inputs.timestamp(ends, "expires_at")) <= self._now:
                family = (kept.snapshot_id == row.snapshot_id) & (kept.memory_id == row.memory_id)
                yield family if record.get("state") == "current" else kept.id == row.id

    def carry_out(self) -> list[StoredScope]:
        """Needs a store-wide write. Returns the scopes that lost a version."""
        connection, by_scope = self._connection, defaultdict(list)
        for row in (*self._expired.values(), *self._forgotten):
            by_scope[row.scope_id].append(row)
        touched = [stored for id in by_scope if (stored := scopes.by_id(connection, id))]
        for stored in touched:
            rows = by_scope[stored.id]
            for cut in {row.memory_id for row in rows if row.cut_for is not None}:
                seen_exchanges.reduce_to_mark(connection, cut)
            deleting.delete_versions(connection, [row.seq for row in rows])
            builds.invalidate(connection, stored)
            deleting.log(connection, "purge", stored.scope, len({row.memory_id for row in rows}))
        for which in self._records:
            connection.execute(snapshot_records.delete().where(which))
        for share in self._shares:
            gone = snapshot_records.delete().filter_by(**share._asdict())
            ids = set(connection.scalars(gone.returning(snapshot_records.c.memory_id))) - {None}
            deleting.log(connection, "purge", Scope.of_key(share.scope_key), len(ids), share.snapshot_id)
        for session in self._sessions:
            connection.execute(sessions.delete().filter_by(**session._asdict()))
        for snapshot in deleting.list_snapshots(connection) if self._snapshots else ():
            if snapshot.id in self._snapshots:
                connection.execute(snapshots.delete().filter_by(id=snapshot.id))
                deleting.log(connection, "purge", snapshot.scope, snapshot.memories, snapshot.id)
        deleting.order_scrub(connection)
        return touched


def _of(query: Any, table: Any, covered: Sequence[StoredScope] | None) -> Any:
    if covered is None:
        return query
    return query.where(table.c.scope_key.in_([stored.scope.node_set for stored in covered]))
