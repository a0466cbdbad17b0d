"""Undoing a merge."""

from __future__ import annotations

from sqlalchemy import Connection, select

from graphmem.errors import InvalidInputError
from graphmem.ledger import deleting, queries, scopes
from graphmem.ledger.schema import audit, versions
from graphmem.ledger.scopes import ScopeLike, StoredScope
from graphmem.ledger.store import Store
from graphmem.values import Memory

_ACTION = "unmerge"


def unmerge(store: Store, id: str, scope: ScopeLike | None = None) -> Memory:
    """Make a merged duplicate current again, with its id, its fields and its own history."""
    stored = store.locate(id, scope)
    own = versions.c.memory_id == id
    with store.database.write(stored.scope) as connection:
        merged = connection.execute(select(versions).where(own, versions.c.state == "merged")).first()
        if merged is None:
            raise InvalidInputError(
                f"The memory {id} is not a merged duplicate. The kept memory's history lists those."
            )
        twin = select(versions.c.memory_id).where(
            versions.c.scope_id == stored.id,
            versions.c.fingerprint == merged.fingerprint,
            versions.c.state == "current",
            versions.c.memory_id != merged.merged_into,
        )
        if again := connection.scalar(twin):
            raise InvalidInputError(f"The memory {id} has been saved again, as {again}. Use that one.")
        revision = scopes.next_revision(connection, stored.id)
        connection.execute(versions.update().where(own).values(merged_into=None, revision=revision))
        reopen = versions.update().where(versions.c.seq == merged.seq).values(state="current", closed_at=None)
        row = connection.execute(reopen.returning(versions)).one()
        deleting.log(connection, _ACTION, stored.scope, 1, id)
    return Memory(**queries.memory_fields(row, stored.scope))


def unmerged(connection: Connection, stored: StoredScope) -> set[str]:
    """The ids of the memories whose merge was undone."""
    entries = (audit.c.action == _ACTION) & (audit.c.scope_key == stored.scope.node_set)
    return set(connection.scalars(select(audit.c.subject).where(entries)))
