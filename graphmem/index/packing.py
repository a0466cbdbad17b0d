"""Loads a scope's index from the packed copy that the builder keeps of a large one."""

from __future__ import annotations

import functools
import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, select

from graphmem.index.loaded import LoadedScopes
from graphmem.ledger.queries import batches
from graphmem.ledger.schema import packed_scopes
from graphmem.ledger.scopes import StoredScope


def load(connection: Connection, covered: Sequence[StoredScope]) -> LoadedScopes:
    """A view that starts from the largest of the scopes' packs, if any. It has yet to catch up."""
    view = LoadedScopes(covered)
    packs = [
        row
        for ids in batches([stored.id for stored in covered])
        for row in connection.execute(
            select(*packed_scopes.c["parts", "scope_id", "made_by"]).where(packed_scopes.c.scope_id.in_(ids))
        )
        if row.made_by == this_code()
    ]
    if packs:
        largest = select(packed_scopes).where(packed_scopes.c.scope_id == max(packs).scope_id)
        view.unpack(connection, connection.execute(largest).one())
    return view


@functools.cache
def this_code() -> str:
    """Names the code that decides what a pack holds, and the Python and machine that lay it out."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{sys.version_info[:2]} {sys.byteorder} {sys.maxsize}".encode())
    for folder in ("extraction", "index", "recall"):
        for source in sorted((package / folder).glob("*.py")):
            digest.update(source.read_bytes())
    digest.update((package / "validity.py").read_bytes())
    return digest.hexdigest()[:32]
