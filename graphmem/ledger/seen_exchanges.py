"""Which exchanges of a conversation a scope has heard before, so that a history can be sent again.

A saved exchange has a digest of its words in `heard`. If words of it were erased or kept out, only its `mark`
stays, which countless other exchanges have too. So a mark counts only in its place in a conversation. Where
no text is left, `passed_over` has the mark, after that of the saved exchange before it.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from graphmem.ledger.inputs import Draft
from graphmem.ledger.queries import batches
from graphmem.ledger.schema import passed_over, versions
from graphmem.voices import REPLY

_MARK = 4


class Heard(NamedTuple):
    """The digests of an exchange, and of its message alone if it has one."""

    whole: str
    unanswered: str | None
    at: float | None

    @property
    def digests(self) -> set[str]:
        return {self.whole, self.unanswered or self.whole}

    @classmethod
    def of(cls, draft: Draft) -> Heard:
        def digest(text: str) -> str:
            return hashlib.sha256(f"{draft.speaker or ''}\0{''.join(text.split())}".encode()).hexdigest()[:24]

        said = f"\n{draft.text}".partition(REPLY)[0]
        return cls(digest(draft.text), digest(said) if said else None, draft.at)


class Repeat(NamedTuple):
    """How many exchanges a conversation opens with that are old, and the last saved one of those."""

    old: int
    last: Row[Any] | None
    lacks_reply: bool
    """The next one's message is old too: it was saved before it had its reply."""


def mark(digest: str) -> str:
    return digest[:_MARK]


class Seen:
    """What a scope has of some exchanges, within one transaction."""

    def __init__(self, connection: Connection, scope_id: int, heard: Iterable[Heard]) -> None:
        self._connection, self._scope_id = connection, scope_id
        self._rows: dict[str, list[Row[Any]]] = {}
        digests = {digest for each in heard for digest in each.digests}
        saved = select(*versions.c["heard", "seq", "state", "thread", "at", "dated"])
        for some in batches([*digests, *set(map(mark, digests))]):
            for row in connection.execute(
                saved.where(versions.c.heard.in_(some), versions.c.scope_id == scope_id)
            ):
                self._rows.setdefault(row.heard, []).append(row)
        self._passed_over: dict[str, set[str | None]] = {}
        for entry in entries(connection, scope_id):
            before, space, own = entry.rpartition(" ")
            self._passed_over.setdefault(own, set()).add(before if space else None)

    def left_of(self, heard: Heard) -> str | None:
        """The text that is left of an exchange which has lost words for good. None for any other."""
        seqs = [row.seq for digest in heard.digests for row in self._rows.get(mark(digest), ())]
        if not (seqs or self._follows(heard)):
            return None
        return "\n".join(self._connection.scalars(select(versions.c.text).where(versions.c.seq.in_(seqs))))

    def repeat(self, heard: Sequence[Heard], thread: str | None) -> Repeat:
        """The opening exchanges that repeat saved ones in order."""
        is_alone = len(heard) == 1
        last: Row[Any] | None = None
        since_last: set[str | None] = set()
        for place, each in enumerate(heard):
            whole, part = (
                [
                    row
                    for row in self._after(last, digest, each.at)
                    if not is_alone or self._is_retry(row, thread)
                ]
                for digest in (each.whole, each.unanswered)
            )
            follows = self._follows(each)
            goes_on = (part or follows) and any(
                self._after(last, digest, later.at)
                for later in heard[place + 1 :][:1]
                for digest in later.digests
            )
            if whole or (part and goes_on):
                rows = whole or part
                here = [row for row in rows if row.thread == (last.thread if last else thread)]
                last, since_last = here[0] if here else rows[-1], {None, *map(mark, each.digests)}
            elif follows and not is_alone and (last is None or goes_on or follows & since_last):
                since_last |= {None, *map(mark, each.digests)}
            elif part:
                return Repeat(place, part[-1], True)
            elif place or each.unanswered or is_alone:
                # But a history that was cut to a window may open with the reply of a saved exchange.
                return Repeat(place if since_last else 0, last, False)
        return Repeat(len(heard), last, False)

    def _follows(self, heard: Heard) -> set[str | None]:
        """The marks after which it was passed over. An entry that is a whole digest counts anywhere: None."""
        keys = (heard.whole, *map(mark, heard.digests))
        return {before for key in keys for before in self._passed_over.get(key, ())}

    def _after(self, last: Row[Any] | None, digest: str | None, at: float | None) -> list[Row[Any]]:
        rows = [*self._rows.get(digest, ()), *self._rows.get(mark(digest), ())] if digest else []
        return [
            row
            for row in sorted(rows, key=lambda row: row.seq)
            if row.seq > (last.seq if last else 0) and not (row.dated and at not in (None, row.at))
        ]

    def _is_retry(self, row: Row[Any], thread: str | None) -> bool:
        """One exchange by itself is old only as a retry. After a different one, it is said again."""
        later = select(versions.c.seq).where(
            versions.c.seq > row.seq, versions.c.scope_id + 0 == self._scope_id, versions.c.heard.is_not(None)
        )
        later = later.where(versions.c.thread == thread) if thread else later
        is_here = row.state == "current" and thread in (None, row.thread)
        return is_here and self._connection.scalar(later.limit(1)) is None


def pass_over(
    connection: Connection, scope_id: int, digest: str, thread: str | None, seq: int | None = None
) -> None:
    """Mark the place of an exchange that has no text: at the end of its thread, or where `seq` was."""
    earlier = select(versions.c.heard).filter_by(scope_id=scope_id).where(versions.c.heard.is_not(None))
    earlier = earlier.where(versions.c.seq < seq) if seq else earlier
    nearest = earlier.order_by((versions.c.thread == thread).desc(), versions.c.seq.desc())
    before = connection.scalar(nearest.limit(1))
    keep(connection, scope_id, [f"{mark(before or '')} {mark(digest)}"])


def keep(connection: Connection, scope_id: int, entries: Iterable[str]) -> None:
    for entry in entries:
        connection.execute(passed_over.delete().filter_by(scope_id=scope_id, heard=entry))
        connection.execute(passed_over.insert().values(scope_id=scope_id, heard=entry))


def entries(connection: Connection, scope_id: int) -> list[str]:
    """What `passed_over` has, for an export or a backup. `keep` takes it back."""
    return sorted(connection.scalars(select(passed_over.c.heard).filter_by(scope_id=scope_id)))
