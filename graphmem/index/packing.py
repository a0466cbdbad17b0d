"""Keeps a large embedded scope's index packed in the ledger, so that a new process need not work it out."""

from __future__ import annotations

import functools
import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, func, select

from graphmem.index.loaded import LoadedScopes
from graphmem.ledger import scopes
from graphmem.ledger.database import Database
from graphmem.ledger.queries import batches
from graphmem.ledger.schema import packed_scopes, parts, versions
from graphmem.ledger.scopes import StoredScope

LOOSE_PARTS = 1000
"""A scope is packed again when it has more parts than this, and than a tenth of it, outside its pack."""


def load(connection: Connection, covered: Sequence[StoredScope]) -> LoadedScopes:
    """A view that starts from the largest of the scopes' packs, if any. It has yet to catch up."""
    view = LoadedScopes(covered)
    packs = [
        row
        for ids in batches([stored.id for stored in covered])
        for row in connection.execute(
            select(*packed_scopes.c["parts", "scope_id", "made_by"]).where(packed_scopes.c.scope_id.in_(ids))
        )
        if row.made_by == _this_code()
    ]
    if packs:
        largest = select(packed_scopes).where(packed_scopes.c.scope_id == max(packs).scope_id)
        view.unpack(connection, connection.execute(largest).one())
    return view


def pack_if_due(database: Database, scope_id: int) -> None:
    own = packed_scopes.c.scope_id == scope_id
    with database.read() as connection:
        last = select(*packed_scopes.c["revision", "parts"]).where(
            own, packed_scopes.c.made_by == _this_code()
        )
        revision, packed = connection.execute(last).first() or (-1, 0)
        since = (versions.c.scope_id == scope_id) & (versions.c.revision > revision)
        loose = connection.execute(select(func.count(parts.c.id)).join(versions).where(since)).scalar_one()
        if loose <= max(LOOSE_PARTS, packed // 10) or (stored := scopes.by_id(connection, scope_id)) is None:
            return
        view = load(connection, [stored])
        view.catch_up(connection, [stored])
    pack = {
        "made_by": _this_code(),
        "revision": stored.revision,
        "parts": len(view.corpus),
        "data": view.packed(),
    }
    with database.write(stored.scope) as connection:
        now = scopes.by_id(connection, scope_id)
        if now and now.epoch == stored.epoch:  # Else it may hold words that have been erased.
            connection.execute(packed_scopes.delete().where(own))
            connection.execute(packed_scopes.insert(), pack | {"scope_id": scope_id})


@functools.cache
def _this_code() -> str:
    """Names the code that decides what a pack holds, and the Python and machine that lay it out."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{sys.version_info[:2]} {sys.byteorder} {sys.maxsize}".encode())
    for folder in ("extraction", "index", "recall"):
        for source in sorted((package / folder).glob("*.py")):
            digest.update(source.read_bytes())
    digest.update((package / "validity.py").read_bytes())
    return digest.hexdigest()[:32]
