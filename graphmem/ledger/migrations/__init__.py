"""Numbered migrations. A store's format is the number of those that it has had.

Step N is `N.sql`, then `N.postgresql.sql` or `N.sqlite.sql`. A new store takes every step, as an old one
takes the rest. To change the tables, add a step and mirror it in `schema.py`. Never edit a released one.
"""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Any

from sqlalchemy import Connection, inspect, or_, select

from graphmem.errors import ConfigurationError
from graphmem.graph import Extraction
from graphmem.ledger import inputs, meta, parts, queries, schema
from graphmem.ledger.schema import pgvector_schema

FORMAT = 5
_UNSTATED = ("dated", "mentioned_with")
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
    return check_format(connection) if inspect(connection).has_table("meta") else 0


def check_format(connection: Connection) -> int:
    if (found := int(meta.get(connection, "format") or 0)) > FORMAT:
        raise ConfigurationError(
            f"This store has format {found}, written by a newer graphmem; this one reads up to format "
            f"{FORMAT}. Upgrade graphmem. The store was not changed."
        )
    return found


def migrate(connection: Connection, write_parts: parts.WriteParts) -> None:
    on_server, found = connection.dialect.name == "postgresql", stored_format(connection)
    words = {name: spellings[on_server] for name, spellings in _SPELLINGS.items()}
    for step in range(found + 1, FORMAT + 1):
        for statement in _script(f"{step}.sql", words).split(";\n"):
            connection.exec_driver_sql(statement)
        if on_server:
            connection.exec_driver_sql(
                _script(f"{step}.postgresql.sql", {"pgvector": pgvector_schema(connection)})
            )
        elif Path(__file__).with_name(own := f"{step}.sqlite.sql").exists():
            connection.exec_driver_sql(_script(own, words))
    if found == 1:
        _from_format_1(connection, write_parts)
    if 0 < found < 5:
        _drop_unstated(connection, write_parts)
    if not found:
        meta.put(connection, "store_id", uuid.uuid4().hex)
    meta.put(connection, "format", str(FORMAT))


def _from_format_1(connection: Connection, write_parts: parts.WriteParts) -> None:
    """It made other terms of text beyond ASCII, and its hint on languages named another fix."""
    rows = connection.execute(select(*schema.parts.c["seq", "text"]), execution_options={"yield_per": 1000})
    for some in queries.batches(sorted({row.seq for row in rows if not row.text.isascii()})):
        write_parts(connection, parts.built_parts(connection, some))
    meta.put(connection, "language_hint", None)


def _drop_unstated(connection: Connection, write_parts: parts.WriteParts) -> None:
    """Formats 1 and 2 also linked entities that a sentence did not relate, and later ones kept the links."""
    has_some = or_(*(schema.parts.c.graph.contains(f'"{label}"') for label in _UNSTATED))
    for some in queries.batches(
        connection.scalars(select(schema.parts.c.seq).where(has_some).distinct()).all()
    ):
        built = parts.built_parts(connection, some).items()
        write_parts(connection, {seq: [replace(p, graph=_stated(p.graph)) for p in of] for seq, of in built})


def _stated(graph: Extraction) -> Extraction:
    return replace(graph, relations=tuple(each for each in graph.relations if each.label not in _UNSTATED))


def upgraded(record: Mapping[str, Any], now: float) -> dict[str, Any]:
    """A version's record in an export, a snapshot or a backup, with the fields that earlier formats lack."""
    added: dict[str, Any] = {"forgotten_at": inputs.moment(now) if record["state"] == "forgotten" else None}
    found = added | dict(record)
    if index := record.get("index"):
        listed = [
            {"multilingual": False, **part, "graph": _stated(Extraction.from_json(part["graph"])).to_json()}
            for part in index["parts"]
        ]
        found["index"] = {"ontology": None, "recipe": None, **index, "parts": listed}
    return found


def upgraded_manifest(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """A backup's, with the fields that earlier formats lack."""
    audit = [{"subject": None, "author": None, "author_key": None, **entry} for entry in manifest["audit"]]
    return {"former_names": {}, **manifest, "audit": audit}


def _script(name: str, words: dict[str, str]) -> str:
    return Template(Path(__file__).with_name(name).read_text(encoding="utf-8").strip()).substitute(words)
