"""What one read covers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from sqlalchemy import Connection, Row

from graphmem.index import built_with
from graphmem.ledger import queries
from graphmem.ledger.scopes import StoredScope
from graphmem.settings import Settings
from graphmem.values import Memory, unbuilt_notes


@dataclass(frozen=True)
class Coverage:
    """Some scopes as one read transaction sees them."""

    connection: Connection
    scopes: list[StoredScope]
    has_built: bool
    """False while the store has never built anything, and so needs no model to be searched."""
    pending: int
    failed: int
    unbuilt: Sequence[Row[Any]] = ()
    """The pending versions that the gate lets this read see, oldest first."""

    @classmethod
    def of(cls, connection: Connection, covered: list[StoredScope], settings: Settings) -> Coverage:
        has_built = built_with.check(connection, settings, building=False)
        counts = queries.unbuilt(connection, covered)
        return cls(connection, covered, has_built, counts["pending"], counts["failed"])


LookUp: TypeAlias = Callable[[Connection], Coverage]
"""How a read learns what it may cover. The guards make it, and it raises where they forbid the read."""


class Unbuilt:
    """A coverage's unbuilt versions, as memories."""

    def __init__(self, found: Coverage) -> None:
        self.rows = found.unbuilt
        self.scopes = {stored.id: stored.scope for stored in found.scopes}
        self.key = tuple((stored.id, stored.epoch) for stored in found.scopes)
        memories = ((r, Memory(**queries.memory_fields(r, self.scopes[r.scope_id]))) for r in self.rows)
        self.current = {row.seq: (row, memory) for row, memory in memories if memory.state == "current"}

    def notes(self, found: Coverage) -> list[str]:
        """On what is neither built nor among these. `found` may be of a later transaction."""
        return unbuilt_notes(max(0, found.pending - len(self.rows)), found.failed)

    @property
    def memories(self) -> list[Memory]:
        """The current ones, the latest first."""
        return [memory for _, memory in reversed(self.current.values())]
