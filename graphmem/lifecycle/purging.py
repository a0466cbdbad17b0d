"""Retention: deletes what has expired, and what was forgotten or put in a snapshot before some time."""

from __future__ import annotations

import json
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, select, true

from graphmem.index import Index
from graphmem.ledger import audit, forgetting, inputs, queries, schema, scopes, seen_exchanges, snapshots
from graphmem.ledger.schema import sessions, snapshot_records, versions
from graphmem.ledger.scopes import Scopes, StoredScope
from graphmem.ledger.store import Store
from graphmem.lifecycle.erasing import delete_versions, order_scrub
from graphmem.scope import Scope
from graphmem.values import Purged

_WITHOUT_TEXT = select(*(c for c in versions.c if c.name not in ("text", "metadata", "facts", "settled")))


def purge(store: Store, index: Index, wanted: Scopes, age: float | None, dry_run: bool = False) -> Purged:
    with store.database.read() as connection:  # So that a purge with nothing to do holds up no write.
        due = _Due(connection, wanted, age)
    if not (dry_run or due.is_empty):
        with store.database.write() as connection:
            touched = (due := _Due(connection, wanted, age)).delete()
        for stored in touched:
            index.drop(stored)
    return due.counts


class _Due:
    """What is due, as one transaction sees it. What is both in the ledger and in snapshots counts once."""

    def __init__(self, connection: Connection, wanted: Scopes, age: float | None) -> None:
        self._connection, self._now = connection, time.time()
        self._cutoff = -math.inf if age is None else self._now - age
        self._covered = None if wanted is None else scopes.to_read(connection, wanted)
        self._expired: set[str] = set()
        self._forgotten: set[str] = set()
        """The ids that `list(state="forgotten")` gives."""
        self._sessions: set[tuple[str, str]] = set()
        self._versions: dict[int, Row[Any]] = {}
        self._records: set[int] = set()
        self._find_versions()
        self._find_records()
        # Rows that belong to no scope are the tombstones of Redis keys.
        is_session = sessions.c.scope_key.in_(select(schema.scopes.c.key))
        self._is_over = is_session & self._in_scope(sessions) & (sessions.c.expires_at <= self._now)
        self._sessions.update(connection.execute(select(*sessions.primary_key).where(self._is_over)).tuples())
        old = select(schema.snapshots.c.id).where(schema.snapshots.c.at <= self._cutoff)
        self._snapshots = set(connection.scalars(old.where(self._in_scope(schema.snapshots))))
        # From a snapshot of the whole store, only the named scopes' shares go.
        shares = select(*snapshot_records.c["snapshot_id", "scope_key"]).distinct()
        shares = shares.where(self._in_scope(snapshot_records), snapshot_records.c.snapshot_id.in_(old))
        self._shares = [row for row in connection.execute(shares) if row.snapshot_id not in self._snapshots]

    @property
    def counts(self) -> Purged:
        taken = self._snapshots | {share.snapshot_id for share in self._shares}
        return Purged(len(self._expired), len(self._forgotten - {""}), len(taken), len(self._sessions))

    @property
    def is_empty(self) -> bool:
        return not (self._versions or self._records or self._sessions or self._snapshots or self._shares)

    def _in_scope(self, table: Table) -> ColumnElement[bool]:
        if self._covered is None:
            return true()
        return table.c.scope_key.in_([stored.scope.node_set for stored in self._covered])

    def _find_versions(self) -> None:
        within = true() if self._covered is None else queries.within(self._covered)
        expiring = select(versions.c.memory_id).where(within, versions.c.expires_at <= self._now).distinct()
        for memory_id in self._connection.scalars(expiring).all():
            self._versions |= {row.seq: row for row in self._expired_versions(memory_id)}
        self._expired.update(row.memory_id for row in self._versions.values())
        old = _WITHOUT_TEXT.filter_by(state="forgotten").where(
            within, versions.c.forgotten_at <= self._cutoff
        )
        for row in self._connection.execute(old):
            if row.seq not in self._versions:
                self._versions[row.seq] = row
                self._forgotten.add(row.memory_id if row.listed_as is None else row.listed_as)

    def _expired_versions(self, memory_id: str) -> Sequence[Row[Any]]:
        """A memory goes whole once its last version has expired. Before that, only expired versions go."""
        family = self._connection.execute(_WITHOUT_TEXT.where(queries.in_family(memory_id))).all()
        expired = [row for row in family if row.expires_at is not None and row.expires_at <= self._now]
        own = [row for row in family if row.memory_id == memory_id and row.cut_for is None]
        return family if own and forgetting.latest(own) in expired else expired

    def _find_records(self) -> None:
        """The same within snapshots, which also hold sessions."""
        kept = snapshot_records.c
        has_end = kept.record.contains('"expires_at": "') | kept.record.contains('"forgotten_at": "')
        query = select(snapshot_records).where(
            self._in_scope(snapshot_records), has_end | snapshots.IS_SESSION
        )
        for row in self._connection.execute(query).yield_per(100):
            record = json.loads(row.record)
            if record["type"] == "session":
                if record["expires_at"] <= self._now:
                    self._records.add(row.id)
                    self._sessions.add((row.scope_key, record["session"]))
            elif _time(record, "expires_at") <= self._now:
                family = select(kept.id).filter_by(snapshot_id=row.snapshot_id, memory_id=row.memory_id)
                self._records.update(
                    self._connection.scalars(family) if record["state"] == "current" else [row.id]
                )
                self._expired.add(record["id"])
            elif _time(record, "forgotten_at") <= self._cutoff:
                self._records.add(row.id)
                self._forgotten.add(record.get("listed_as", record["id"]))

    def delete(self) -> list[StoredScope]:
        """Needs a store-wide write. Returns the scopes that lost a version."""
        connection, by_scope = self._connection, defaultdict(list)
        for row in self._versions.values():
            by_scope[row.scope_id].append(row)
        touched = [stored for id in by_scope if (stored := scopes.by_id(connection, id))]
        for stored in touched:
            rows = by_scope[stored.id]
            for cut in {row.memory_id for row in rows if row.cut_for is not None}:
                seen_exchanges.reduce_to_mark(connection, cut)
            delete_versions(connection, stored, [row.seq for row in rows])
            audit.log(connection, "purge", stored.scope, len({row.memory_id for row in rows}))
        for some in queries.batches(list(self._records)):
            connection.execute(snapshot_records.delete().where(snapshot_records.c.id.in_(some)))
        for share in self._shares:
            gone = snapshot_records.delete().filter_by(**share._asdict())
            ids = set(connection.scalars(gone.returning(snapshot_records.c.memory_id))) - {None}
            audit.log(connection, "purge", Scope.of_key(share.scope_key), len(ids), share.snapshot_id)
        for snapshot in snapshots.listed(connection) if self._snapshots else ():
            if snapshot.id in self._snapshots:
                connection.execute(schema.snapshots.delete().filter_by(id=snapshot.id))
                audit.log(connection, "purge", snapshot.scope, snapshot.memories, snapshot.id)
        connection.execute(sessions.delete().where(self._is_over))
        order_scrub(connection)
        return touched


def _time(record: dict[str, Any], name: str) -> float:
    return inputs.timestamp(record[name], name) if record.get(name) else math.inf
