"""Which exchanges of a conversation a scope has seen before, so that a history can be sent again.

A saved exchange has a digest of its words in `heard`. If words of it were erased or kept out, only its `mark`
stays, which countless other exchanges have too. So a mark counts only in its place in a conversation. Where
no text is left, `passed_over` has the mark, after that of the saved exchange before it.
"""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, func, select

from graphmem.ledger.queries import batches
from graphmem.ledger.schema import passed_over, versions
from graphmem.voices import REPLY

FILE = "file:"
"""Opens the entries of `passed_over` that are not of exchanges: see `removed_rows`."""
_MARK = 4
_RECENT = 20
_JUST_NOW = 600


class Heard(NamedTuple):
    """An exchange's digests: of its message, and of that with each further message of the reply."""

    digests: tuple[str, ...]
    at: float | None
    is_reply: bool
    """It has no message of a person."""
    has_gap: bool
    """Words may have been cut from it."""

    @property
    def whole(self) -> str:
        return self.digests[-1]


class Repeat(NamedTuple):
    """How many exchanges a conversation opens with that are old, and the last saved one of those."""

    old: int
    last: Row[Any] | None
    begun: int = 0
    """How many messages of the next one are old too, since it was saved before it was over."""
    opens_anew: bool = False
    """The first of them is new after all."""

    @property
    def thread(self) -> str | None:
        return self.last.thread if self.last else None

    def is_old(self, place: int) -> bool:
        return self.opens_anew <= place < self.old


def digest(text: str, speaker: str | None) -> str:
    return hashlib.sha256(f"{speaker or ''}\0{''.join(text.split())}".encode()).hexdigest()[:24]


def mark(digest: str) -> str:
    return digest[:_MARK]


def _exchanges(scope_id: int, thread: str | None = None) -> Select[Any]:
    saved = select(versions).filter_by(scope_id=scope_id).where(versions.c.heard.is_not(None))
    return saved.filter_by(thread=thread) if thread else saved


class Seen:
    """What a scope has of some exchanges, within one transaction."""

    def __init__(self, connection: Connection, scope_id: int, heard: Iterable[Heard]) -> None:
        self._connection, self._scope_id = connection, scope_id
        self._rows: dict[str, list[Row[Any]]] = {}
        digests = {digest for each in heard for digest in each.digests}
        saved = select(*versions.c["heard", "seq", "state", "thread", "at", "dated"])
        saved = saved.filter_by(scope_id=scope_id)
        for some in batches([*digests, *set(map(mark, digests))]):
            for row in connection.execute(saved.where(versions.c.heard.in_(some))):
                self._rows.setdefault(row.heard, []).append(row)
        self._passed_over: dict[str, set[str | None]] = {}
        for entry in entries(connection, scope_id):
            if not entry.startswith(FILE):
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
        if len(heard) == 1:
            return self._retry(heard[0], thread)
        found = self._longest(heard, thread)
        if not heard or found.old > 1 or found.begun:
            return found
        # A history that was cut short may open with the reply of a saved exchange, or with a summary.
        rest, opening = self._longest(heard[1:], thread), heard[0]
        if opening.is_reply:
            if rest.old or rest.begun:
                return rest._replace(old=rest.old + 1)
            latest = _exchanges(self._scope_id, thread).order_by(versions.c.seq.desc()).limit(_RECENT)
            for row in self._connection.execute(latest).all():
                if digest(REPLY + f"\n{row.text}".partition(REPLY)[2], None) == opening.whole:
                    return Repeat(1, row)
        elif rest.old > 1 or (rest.old and len(opening.digests) == 1 < len(heard[1].digests)):
            return rest._replace(old=rest.old + 1, opens_anew=not found.old)
        return found

    def _retry(self, heard: Heard, thread: str | None) -> Repeat:
        """One exchange by itself is old only if it was the last one saved. Otherwise it is said again."""
        # With `+ 0`, the database reads only the later rows, and not the whole scope.
        talk = select(versions.c.seq).where(
            versions.c.scope_id + 0 == self._scope_id, versions.c.heard.is_not(None)
        )
        talk = talk.filter_by(thread=thread) if thread else talk
        for count, digest in reversed(list(enumerate(heard.digests, 1))):
            for row in self._after(None, digest, heard.at):
                is_here = row.state == "current" and thread in (None, row.thread)
                if is_here and not self._connection.scalar(talk.where(versions.c.seq > row.seq).limit(1)):
                    return Repeat(1, row) if count == len(heard.digests) else Repeat(0, row, count)
        return Repeat(0, None)

    def _longest(self, heard: Sequence[Heard], thread: str | None) -> Repeat:
        """Several conversations may open alike. The latest is meant, unless an earlier one goes on alike."""
        runs = (self._run(heard, thread, prefer_latest) for prefer_latest in (True, False))
        return max(runs, key=lambda run: (run.old, run.begun))

    def _run(self, heard: Sequence[Heard], thread: str | None, prefer_latest: bool) -> Repeat:
        last: Row[Any] | None = None
        since_last: set[str | None] = {None}
        for place, (each, following) in enumerate(zip_longest(heard, heard[1:])):
            stages = [self._after(last, digest, each.at) for digest in each.digests]
            goes_on = bool(following) and any(self._after(last, d, following.at) for d in following.digests)
            if count := max((number for number, rows in enumerate(stages, 1) if rows), default=0):
                rows = stages[count - 1]
                here = (row for row in rows if row.thread == thread)
                last, since_last = next(here, rows[-1]) if prefer_latest else rows[0], {None}
                thread = last.thread
                if count < len(each.digests) and not goes_on:
                    return Repeat(place, last, count)
            elif not self._was_erased(each, last, since_last, goes_on, thread):
                return Repeat(place, last, int(last is not None and self._is_answered_anew(each, last)))
            since_last |= set(map(mark, each.digests))
        return Repeat(len(heard), last)

    def _is_answered_anew(self, heard: Heard, last: Row[Any]) -> bool:
        """Whether its message is the one that came next after `last`, so that only its reply is new."""
        later = _exchanges(self._scope_id, last.thread).where(versions.c.seq > last.seq)
        row = self._connection.execute(later.order_by(versions.c.seq).limit(1)).first()
        if not row or row.state != "current" or (row.dated and heard.at not in (None, row.at)):
            return False
        return digest(row.text.partition(REPLY)[0], row.speaker) in heard.digests[:-1]

    def _was_erased(
        self,
        heard: Heard,
        last: Row[Any] | None,
        since_last: set[str | None],
        goes_on: bool,
        thread: str | None,
    ) -> bool:
        """Whether an exchange that has no row stands where one was erased or kept out."""
        if follows := self._follows(heard):
            return goes_on or not last or bool(follows & since_last)
        if not heard.has_gap:
            return False
        # An erasure has cut a session's copy too, so that has another digest. Only its place tells.
        if any(goes_on or follows & since_last - {None} for follows in self._passed_over.values()):
            return True
        cut = _exchanges(self._scope_id) if goes_on else _exchanges(self._scope_id).filter_by(thread=thread)
        cut = cut.where(func.length(versions.c.heard) == _MARK, versions.c.seq > (last.seq if last else 0))
        return self._connection.scalar(cut.limit(1)) is not None

    def _follows(self, heard: Heard) -> set[str | None]:
        """The marks after which it was passed over. An entry that is a whole digest counts anywhere: None."""
        keys = (heard.whole, *map(mark, heard.digests))
        return {before for key in keys for before in self._passed_over.get(key, ())}

    def _after(self, last: Row[Any] | None, digest: str, at: float | None) -> list[Row[Any]]:
        rows = [*self._rows.get(digest, ()), *self._rows.get(mark(digest), ())]
        return [
            row
            for row in sorted(rows, key=lambda row: row.seq)
            if row.seq > (last.seq if last else 0) and not (row.dated and at not in (None, row.at))
        ]


def pass_over(
    connection: Connection, scope_id: int, digest: str, thread: str | None, seq: int | None = None
) -> None:
    """Mark the place of an exchange that has no text: at the end of its thread, or where `seq` was."""
    earlier = _exchanges(scope_id).with_only_columns(versions.c.heard)
    earlier = earlier.where(versions.c.seq < seq) if seq else earlier
    nearest = earlier.order_by((versions.c.thread == thread).desc(), versions.c.seq.desc())
    before = connection.scalar(nearest.limit(1))
    keep(connection, scope_id, [f"{mark(before or '')} {mark(digest)}"])


def reduce_to_mark(connection: Connection, memory_id: str) -> None:
    """For an exchange that has lost words for good."""
    own = versions.update().filter_by(memory_id=memory_id)
    connection.execute(own.values(heard=func.substr(versions.c.heard, 1, _MARK)))


def last_kept(connection: Connection, scope_id: int, thread: str | None) -> str | None:
    """The id of a thread's last exchange, unless that has gone. With no thread, of one just saved."""
    talk = _exchanges(scope_id, thread)
    talk = talk if thread else talk.where(versions.c.recorded_at > time.time() - _JUST_NOW)
    row = connection.execute(talk.order_by(versions.c.seq.desc()).limit(1)).first()
    if not row or any(entry.startswith(f"{mark(row.heard)} ") for entry in entries(connection, scope_id)):
        return None
    return str(row.memory_id) if row.state == "current" else None


def keep(connection: Connection, scope_id: int, entries: Iterable[str]) -> None:
    for entry in entries:
        connection.execute(passed_over.delete().filter_by(scope_id=scope_id, heard=entry))
        connection.execute(passed_over.insert().values(scope_id=scope_id, heard=entry))


def entries(connection: Connection, scope_id: int) -> list[str]:
    """What `passed_over` has, for an export or a backup. `keep` takes it back."""
    return sorted(connection.scalars(select(passed_over.c.heard).filter_by(scope_id=scope_id)))
