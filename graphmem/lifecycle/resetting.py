"""Moves a store's or a scope's contents into a snapshot, and back."""

from __future__ import annotations

import secrets
import time
from itertools import chain

from sqlalchemy import Connection, select

from graphmem.errors import InvalidInputError
from graphmem.index import restoring
from graphmem.ledger import audit, inputs, meta, records, scopes, snapshots
from graphmem.ledger.schema import snapshot_records
from graphmem.ledger.sessions.rows import SessionRows, frozen
from graphmem.ledger.store import Store
from graphmem.lifecycle.erasing import empty_scopes
from graphmem.scope import Scope
from graphmem.values import Snapshot

SNAPSHOT_ID = r"\d{8}-\d{6}-[0-9a-f]{4,}"


def reset(store: Store, scope: Scope | None) -> Snapshot:
    id, now = time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(6), time.time()
    with frozen(store, scope) as fetched, store.database.write() as connection:
        covered, sessions = scopes.every(connection, scope), SessionRows(store, connection, fetched)
        saved = (
            (stored.scope.node_set, record)
            for stored in covered
            for record in chain(records.dump(connection, [stored], index=True), sessions.dump(stored.scope))
        )
        snapshots.take(connection, scope.node_set if scope else None, saved, id, now)
        removed = empty_scopes(connection, covered)
        for stored in covered:
            sessions.remove(stored.scope)
        if scope is None:
            meta.put(connection, "embedder", None)
        audit.log(connection, "reset", scope, removed, id)
    return Snapshot(id, inputs.moment(now), scope, removed)


def restore(store: Store, id: str | None) -> int:
    """Bring back what a reset removed, by default the latest that removed anything."""
    with store.database.write() as connection:
        matching = [each for each in snapshots.listed(connection) if id in (None, each.id)]
        if not matching:
            raise InvalidInputError(
                "This store has no such snapshot. `graphmem snapshots` lists those that it has; "
                "to restore a backup, give the archive's path."
            )
        chosen = next((s for s in matching if s.memories or _has_sessions(connection, s)), matching[0])
        restored = restoring.restore(store, connection, snapshots.records_of(connection, chosen.id))
        audit.log(connection, "restore", chosen.scope, restored, chosen.id)
    return restored


def _has_sessions(connection: Connection, snapshot: Snapshot) -> bool:
    query = select(snapshot_records.c.id).filter_by(snapshot_id=snapshot.id).where(snapshots.IS_SESSION)
    return connection.scalar(query.limit(1)) is not None
