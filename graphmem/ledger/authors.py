"""Takes a user's id out of everything that names them as an author, or puts their new id in its place."""

from __future__ import annotations

import json
from typing import Any

from sqlalchemy import Connection, select

from graphmem.access import Author
from graphmem.ledger import scopes, snapshots
from graphmem.ledger.schema import audit, snapshot_records, versions
from graphmem.scope import Scope


def reassign(connection: Connection, user: Scope, to: Scope | None) -> bool:
    """Returns whether anything named the user. Needs a store-wide write."""
    if not user.private:
        return False
    new = Author.of(to)._asdict()

    # A bare name may be anyone's. It is erased in doubt, but no tenant's user is credited with it.
    takes_bare = to is None or not (user.tenant or user.app)

    def theirs(columns: Any) -> Any:
        is_no_namesake = (columns.author_key.is_(None) & takes_bare) | (columns.author_key == user.node_set)
        return (columns.author == user.name) & is_no_namesake

    def change(record: dict[str, Any]) -> dict[str, Any]:
        author = Author(record.get("author"), record.get("author_key"))
        if not (author.may_be(user) and (takes_bare or author.author_key)):
            return record
        return {name: value for name, value in (record | new).items() if value or name not in new}

    written = connection.scalars(select(versions.c.scope_id).where(theirs(versions.c)).distinct()).all()
    for scope_id in written:
        rows = versions.update().where(theirs(versions.c)).filter_by(scope_id=scope_id)
        connection.execute(rows.values(**new, revision=scopes.next_revision(connection, scope_id)))
    logged = connection.execute(audit.update().where(theirs(audit.c)).values(new)).rowcount
    entry = f'"author": {json.dumps(user.name, ensure_ascii=False)}'
    kept = snapshots.rewrite_records(
        connection, snapshot_records.c.record.contains(entry, autoescape=True), change
    )
    return bool(written or logged or kept)
