"""Numbered migrations. A store's format is the number of those that it has had.

Step N is `N.sql`, with `N.postgresql.sql` after it on a server. A new store takes every step, as an old one
takes the rest. To change the tables, add a step and mirror it in `schema.py`. Never edit a released one.
"""

from __future__ import annotations

import uuid
from pathlib import Path
from string import Template

from sqlalchemy import Connection, inspect

from graphmem.errors import ConfigurationError
from graphmem.ledger import meta, parts
from graphmem.ledger.postgres_index import pgvector_schema

FORMAT = 4
_TERMS_SINCE = 2  # The format since which keyword terms have been made as they are now.
# In SQLite and in PostgreSQL. A `serial` is never reused, so a cache or a build in flight cannot mistake a
# new row for a deleted one.
_SPELLINGS = {
    "serial": ("INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT", "BIGSERIAL PRIMARY KEY"),
    "row_id": ("INTEGER NOT NULL PRIMARY KEY", "BIGSERIAL PRIMARY KEY"),
    "reference": ("INTEGER", "BIGINT"),
    "double": ("DOUBLE", "DOUBLE PRECISION"),
    "bytes": ("BLOB", "BYTEA"),
    "hashed": ("", "USING hash"),
}


def stored_format(connection: Connection) -> int:
    """The store's format: 0 for a new one. Raises if this release is too old for it."""
    found = int(meta.get(connection, "format") or 0) if inspect(connection).has_table("meta") else 0
    if found > FORMAT:
        raise ConfigurationError(
            f"This store has format {found}, written by a newer graphmem; this one reads up to format "
            f"{FORMAT}. Upgrade graphmem. The store was not changed."
        )
    return found


def migrate(connection: Connection) -> None:
    on_server, found = connection.dialect.name == "postgresql", stored_format(connection)
    words = {name: spellings[on_server] for name, spellings in _SPELLINGS.items()}
    for step in range(found + 1, FORMAT + 1):
        for statement in _script(f"{step}.sql", words).split(";\n"):
            connection.exec_driver_sql(statement)
        if on_server:
            connection.exec_driver_sql(
                _script(f"{step}.postgresql.sql", {"pgvector": pgvector_schema(connection)})
            )
    if 0 < found < _TERMS_SINCE:
        parts.renew_terms(connection)
    if not found:
        meta.put(connection, "store_id", uuid.uuid4().hex)
    meta.put(connection, "format", str(FORMAT))


def _script(name: str, words: dict[str, str]) -> str:
    return Template(Path(__file__).with_name(name).read_text(encoding="utf-8").strip()).substitute(words)
