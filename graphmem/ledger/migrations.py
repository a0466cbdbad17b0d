"""Numbered migrations. A store's format is the number of those that it has had.

To change the tables, append a step and leave the released ones doing what they did.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable

from sqlalchemy import Connection, inspect

from graphmem.errors import ConfigurationError
from graphmem.ledger import meta
from graphmem.ledger.schema import tables


def _create_tables(connection: Connection) -> None:
    tables.create_all(connection, checkfirst=False)
    meta.put(connection, "store_id", uuid.uuid4().hex)


MIGRATIONS: list[Callable[[Connection], None]] = [_create_tables]


def stored_format(connection: Connection) -> int:
    """The store's format: 0 for a new one. Raises if this release is too old for it."""
    found = int(meta.get(connection, "format") or 0) if inspect(connection).has_table("meta") else 0
    if found > len(MIGRATIONS):
        raise ConfigurationError(
            f"This store has format {found}, written by a newer graphmem; this one reads up to format "
            f"{len(MIGRATIONS)}. Upgrade graphmem. The store was not changed."
        )
    return found


def migrate(connection: Connection) -> None:
    for step in MIGRATIONS[stored_format(connection) :]:
        step(connection)
    meta.put(connection, "format", str(len(MIGRATIONS)))
