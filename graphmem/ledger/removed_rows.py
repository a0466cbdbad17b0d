"""Which rows of imported files a person has had forgotten or erased, so that an import leaves them out.

Each has an entry in `passed_over`: short digests of its file's path and of the row, and its memory's id.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, Row, select

from graphmem.ledger import seen_exchanges
from graphmem.ledger.inputs import Draft
from graphmem.ledger.schema import passed_over
from graphmem.ledger.seen_exchanges import FILE

KEY_PREFIX = "file:"
"""Of the keys that an import makes up."""


def identity(memory: Row[Any] | Draft) -> tuple[object, ...]:
    """Equal for a version and a draft that the ledger takes for the same memory, their keys aside."""
    dated = isinstance(memory, Draft) or memory.dated
    return memory.text, memory.thread, memory.speaker, memory.at if dated else None


def mark(memory: Row[Any] | Draft) -> str:
    """A dated message is known without its thread, since a chat can be renamed."""
    own_key = None if (memory.key or "").startswith(KEY_PREFIX) else memory.key
    text, thread, speaker, at = identity(memory)
    return _digest(own_key, text, thread if at is None else None, speaker, at)


def note(connection: Connection, rows: Iterable[Row[Any]]) -> None:
    """Call it with versions as they were before the removal."""
    for row in rows:
        if row.origin:
            keep(connection, row.scope_id, row.origin, mark(row), row.memory_id)


def unnote(connection: Connection, row: Row[Any]) -> None:
    """Call it with a version whose removal has been undone."""
    if row.origin:
        entry = _entry(row.origin, mark(row), row.memory_id)
        connection.execute(passed_over.delete().filter_by(scope_id=row.scope_id, heard=entry))


def keep(connection: Connection, scope_id: int, origin: str, mark: str, memory_id: str) -> None:
    seen_exchanges.keep(connection, scope_id, [_entry(origin, mark, memory_id)])


def _entry(origin: str, mark: str, memory_id: str) -> str:
    return f"{FILE}{_digest(origin)}:{mark}:{memory_id}"


def marks(connection: Connection, scope_id: int) -> set[str]:
    """Those of all of a scope's files."""
    own = select(passed_over.c.heard).filter_by(scope_id=scope_id)
    entries = connection.scalars(own.where(passed_over.c.heard.like(f"{FILE}%:%:%")))
    return {entry.split(":")[2] for entry in entries}


def take(connection: Connection, scope_id: int, origins: Iterable[str]) -> list[tuple[str, str]]:
    """Remove a file's entries, and give the mark and the id of each. `keep` puts back what still applies."""
    own = select(passed_over.c.heard).filter_by(scope_id=scope_id)
    entries = connection.scalars(own.where(passed_over.c.heard.like(f"{FILE}%:%:%"))).all()
    files, found = set(map(_digest, origins if entries else ())), []
    for entry in entries:
        _, file, row, memory_id = entry.split(":", 3)
        if file in files:
            connection.execute(passed_over.delete().filter_by(scope_id=scope_id, heard=entry))
            found.append((row, memory_id))
    return found


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:8]
