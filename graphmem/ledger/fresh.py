"""What was saved a moment ago and awaits its build, as against a bulk backlog."""

from __future__ import annotations

from typing import Any

from sqlalchemy import Row, func, select

from graphmem.ledger.coverage import Coverage
from graphmem.ledger.reading import BUILDABLE, by_seq, within
from graphmem.ledger.schema import versions

# A turn reads these itself, so their size is bounded.
_LARGEST_SAVE = 20
_LONGEST_TEXT = 20_000
_MOST_VERSIONS = 200
_MOST_CHARACTERS = 150_000


def rows(found: Coverage) -> list[Row[Any]]:
    """The latest pending versions that came in small saves, oldest first."""
    if not found.pending:
        return []
    pending = (versions.c.build == "pending", BUILDABLE, within(found.scopes))
    # The versions of one save have one revision.
    together = func.count().over(partition_by=(versions.c.scope_id, versions.c.revision))
    sized = select(versions.c.seq, together.label("together")).where(*pending).subquery()
    small = select(sized.c.seq).where(sized.c.together <= _LARGEST_SAVE).order_by(sized.c.seq.desc())
    latest = select(versions.c.seq, func.length(versions.c.text)).where(
        versions.c.seq.in_(small.limit(_MOST_VERSIONS))
    )
    seqs, room = [], _MOST_CHARACTERS
    for seq, length in found.connection.execute(latest.order_by(versions.c.seq.desc())):
        if length <= _LONGEST_TEXT and (room := room - length) >= 0:
            seqs.append(seq)
    return sorted(by_seq(found.connection, seqs).values(), key=lambda row: row.seq)
