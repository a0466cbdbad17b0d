"""What one read covers, looked up once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from sqlalchemy import Connection

from graphmem.ledger import meta, queries
from graphmem.ledger.scopes import StoredScope
from graphmem.settings import Settings


@dataclass(frozen=True)
class Coverage:
    """Some scopes as one read transaction sees them."""

    connection: Connection
    scopes: list[StoredScope]
    has_built: bool
    """False while the store has never built anything, and so needs no model to be searched."""
    pending: int
    failed: int

    @classmethod
    def of(cls, connection: Connection, covered: list[StoredScope], settings: Settings) -> Coverage:
        has_built = meta.check_embedder(connection, settings.embedder_name)
        meta.check_ontology(connection, settings, building=False)
        unbuilt = queries.unbuilt(connection, covered)
        return cls(connection, covered, has_built, unbuilt["pending"], unbuilt["failed"])


LookUp: TypeAlias = Callable[[Connection], Coverage]
"""How a read learns what it may cover. The guards make it, and it raises where they forbid the read."""
