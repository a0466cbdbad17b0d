"""Numbered migrations. A store's format is the number of those that it has had.

To change the tables, append a step and leave the released ones doing what they did.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable

from sqlalchemy import Connection, LargeBinary, Text, inspect

from graphmem.errors import ConfigurationError
from graphmem.ledger import meta, postgres_index
from graphmem.ledger.schema import parts, snapshot_records, tables, versions

# Columns that hold nothing of what users wrote, and whose spread the planner needs to know.
_SAMPLED = {
    *versions.c["uid", "memory_id", "state", "build", "kind", "merged_into"],
    *snapshot_records.c["snapshot_id", "scope_key", "memory_id"],
    parts.c.chunk_id,
}


def _create_tables(connection: Connection) -> None:
    tables.create_all(connection, checkfirst=False)
    if connection.dialect.name == "postgresql":
        postgres_index.create(connection)
        _keep_no_samples(connection)
    meta.put(connection, "store_id", uuid.uuid4().hex)


def _keep_no_samples(connection: Connection) -> None:
    """PostgreSQL's planner copies sample values to its catalogue, where they would outlive an erasure."""
    for table in tables.tables.values():
        names = [c.name for c in table.c if isinstance(c.type, Text | LargeBinary) and c not in _SAMPLED]
        changes = ", ".join(f'ALTER "{name}" SET STATISTICS 0' for name in names)
        connection.exec_driver_sql(f"ALTER TABLE {table.name} {changes}")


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
