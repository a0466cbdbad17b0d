"""What was saved a moment ago and awaits its build, as against a bulk backlog."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from graphmem.ledger.coverage import Coverage
from graphmem.ledger.queries import BUILDABLE, by_seq, memory_fields, within
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.values import Memory, unbuilt_notes

# A turn reads these itself, so their size is bounded.
_LARGEST_SAVE = 20
_LONGEST_TEXT = 20_000
_MOST_VERSIONS = 200
_MOST_CHARACTERS = 150_000


def rows(connection: Connection, covered: Sequence[StoredScope]) -> list[Row[Any]]:
    """The latest pending versions that came in small saves, oldest first."""
    pending = (versions.c.build == "pending", BUILDABLE, within(covered))
    # The versions of one save have one revision.
    together = func.count().over(partition_by=(versions.c.scope_id, versions.c.revision))
    sized = select(versions.c.seq, together.label("together")).where(*pending).subquery()
    small = select(sized.c.seq).where(sized.c.together <= _LARGEST_SAVE).order_by(sized.c.seq.desc())
    latest = select(versions.c.seq, func.length(versions.c.text)).where(
        versions.c.seq.in_(small.limit(_MOST_VERSIONS))
    )
    seqs, room = [], _MOST_CHARACTERS
    for seq, length in connection.execute(latest.order_by(versions.c.seq.desc())):
        if length <= _LONGEST_TEXT and (room := room - length) >= 0:
            seqs.append(seq)
    return sorted(by_seq(connection, seqs).values(), key=lambda row: row.seq)


class Unbuilt:
    """Those versions, as one read sees them."""

    def __init__(self, found: Coverage | None, *, wanted: bool = True) -> None:
        covered = found.scopes if found else []
        self.rows = rows(found.connection, found.scopes) if found and wanted and found.pending else []
        self.scopes = {stored.id: stored.scope for stored in covered}
        self.key = tuple((stored.id, stored.epoch) for stored in covered)
        memories = ((row, Memory(**memory_fields(row, self.scopes[row.scope_id]))) for row in self.rows)
        self.current = {row.seq: (row, memory) for row, memory in memories if memory.state == "current"}

    def notes(self, found: Coverage) -> list[str]:
        """On what is neither built nor among these. `found` may be of a later transaction."""
        return unbuilt_notes(max(0, found.pending - len(self.rows)), found.failed)

    @property
    def memories(self) -> list[Memory]:
        """The current ones, the latest first."""
        return [memory for _, memory in reversed(self.current.values())]
