"""Keeps a large embedded scope's index packed in the ledger, so that a new process need not work it out."""

from __future__ import annotations

from sqlalchemy import func, select

from graphmem.index.loaded import LoadedScopes, pack_format
from graphmem.ledger import scopes
from graphmem.ledger.database import Database
from graphmem.ledger.schema import packed_scopes, parts, versions

LOOSE_PARTS = 1000
"""A scope is packed again when it has more parts than this, and than a tenth of it, outside its pack."""


def pack_if_due(database: Database, scope_id: int) -> None:
    own = packed_scopes.c.scope_id == scope_id
    with database.read() as connection:
        last = select(*packed_scopes.c["revision", "parts"]).where(
            own, packed_scopes.c.made_by == pack_format()
        )
        revision, packed = connection.execute(last).first() or (-1, 0)
        since = (versions.c.scope_id == scope_id) & (versions.c.revision > revision)
        loose = connection.execute(select(func.count(parts.c.id)).join(versions).where(since)).scalar_one()
        if loose <= max(LOOSE_PARTS, packed // 10) or (stored := scopes.by_id(connection, scope_id)) is None:
            return
        loaded = LoadedScopes(connection, [stored])
        loaded.catch_up(connection, [stored])
    pack = {"revision": stored.revision, "parts": len(loaded.corpus), "data": loaded.packed()}
    with database.write(stored.scope) as connection:
        now = scopes.by_id(connection, scope_id)
        if now and now.epoch == stored.epoch:  # Else it may hold words that have been erased.
            connection.execute(packed_scopes.delete().where(own))
            connection.execute(
                packed_scopes.insert(), pack | {"scope_id": scope_id, "made_by": pack_format()}
            )
