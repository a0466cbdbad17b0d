"""What forgetting records, so that it can be undone, and the undoing.

A memory is forgotten by the state of its versions. Words are forgotten by a cut: the version keeps its row,
and a forgotten copy has its text from before. A version's copies, oldest first, and then the version itself
are thus the steps of its text. Undoing one step puts its words back into all the later ones.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any

from sqlalchemy import Connection, Row, func, select

from graphmem.errors import InvalidInputError, UnknownMemoryError
from graphmem.ledger import lineage, queries, readings, removed_rows, scopes, text_cuts
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import audit, versions
from graphmem.ledger.scopes import ScopeLike, StoredScope
from graphmem.ledger.store import Store
from graphmem.stretches import Stretch
from graphmem.voices import Span, sides

_TOKEN = re.compile(rf"{re.escape(text_cuts.GAP)}|[^\W\u2e80-\U0010ffff]+|.", re.DOTALL)
_RECENT_SECONDS = 3600


def recording(connection: Connection, stored: StoredScope, id: str, cut: Callable[[], None]) -> None:
    """Mark the copies that `cut` makes as made for this id, and take what it empties out of lists."""
    own = versions.c.scope_id == stored.id
    last = connection.scalar(select(func.max(versions.c.seq))) or 0
    revision = scopes.next_revision(connection, stored.id)
    cut()
    hidden = own & (versions.c.revision > revision) & (versions.c.state == "forgotten")
    unlist = versions.update().where(hidden).values(listed_as="")
    connection.execute(unlist.where(versions.c.seq > last).values(cut_for=id))
    for row in filter(is_empty, connection.execute(select(versions).where(hidden)).all()):
        connection.execute(unlist.filter_by(memory_id=row.memory_id))


def forgotten_words(connection: Connection, stored: StoredScope) -> list[str]:
    """Of the statements that a person has forgotten. Those are `settled`, unlike what an import retires."""
    settled = (versions.c.scope_id == stored.id, versions.c.settled.is_not(None))
    rows = select(*versions.c["memory_id", "text", "settled"]).where(*settled)
    found = {
        (row.memory_id, each.name): each.span.of(row.text)
        for row in connection.execute(rows.where(versions.c.state == "forgotten"))
        for each in readings.from_text(row.settled)
        if each.may_last
    }
    for row in connection.execute(rows.where(versions.c.state == "current")) if found else ():
        for each in readings.from_text(row.settled):
            found.pop((row.memory_id, each.name), None)
    return list(dict.fromkeys(found.values()))


def has_just_removed(store: Store, scope: ScopeLike) -> bool:
    """Whether something was forgotten or erased in the last hour, and after the scope's last exchange."""
    with store.database.read() as connection:
        if not (stored := scopes.find(connection, scope)):
            return False
        own = versions.c.scope_id == stored.id
        talked, forgot, erased = (
            connection.scalar(query) or 0
            for query in (
                select(func.max(versions.c.recorded_at)).where(own, versions.c.heard.is_not(None)),
                select(func.max(versions.c.closed_at)).where(own, versions.c.state == "forgotten"),
                select(func.max(audit.c.at)).filter_by(action="erase", scope_key=stored.scope.node_set),
            )
        )
    return max(forgot, erased) > max(talked, time.time() - _RECENT_SECONDS)


def is_empty(row: Row[Any]) -> bool:
    return not any(c.isalnum() for _, side in sides(row.text, row.speaker) for c in side.of(row.text))


def latest(rows: Sequence[Row[Any]]) -> Row[Any]:
    """Of one memory's versions, the one that is current, or was so last."""
    return max(rows, key=lambda r: (r.state == "current", r.at, r.recorded_at, r.closed_at or 0, -r.seq))


def last_version(connection: Connection, memory_id: str) -> Row[Any]:
    own = select(versions).filter_by(memory_id=memory_id, cut_for=None)
    if not (rows := connection.execute(own).all()):
        raise UnknownMemoryError(f"The memory {memory_id} has been removed for good.")
    return latest(rows)


def revive(writer: Writer, memory_id: str) -> None:
    """Undo the forgetting of a memory, with its duplicates and the rules distilled from it."""
    connection = writer.connection
    rows = [row for row in queries.family(connection, memory_id) if row.cut_for is None]
    own = [row for row in rows if row.memory_id == memory_id]
    if not (times := {row.forgotten_at for row in own if row.state == "forgotten"}):
        return
    rows = [row for row in rows if row.forgotten_at == max(times)]
    last = latest([row for row in rows if row.memory_id == memory_id])
    is_current = latest(own).state == "current"
    if not last.merged_into:
        if is_current and latest(own).recorded_at <= last.forgotten_at:
            return
        # In a conversation, the same words may be said twice.
        if again := memory_id if is_current else last.heard is None and writer.saved_again(last):
            raise InvalidInputError(f"It has been saved again since, as {again}. Use that one.")
    for row in rows:
        is_last = row is latest([each for each in rows if each.memory_id == row.memory_id])
        state = "superseded" if not is_last else "merged" if row.merged_into else "current"
        closed_at = None if state == "current" else row.closed_at
        which = versions.c.seq == row.seq
        writer.change(which, state=state, closed_at=closed_at, forgotten_at=None, listed_as=None)
    writer.log("unforget", memory_id)
    removed_rows.unnote(connection, last)
    scopes.next_epoch(connection, writer.stored.id)
    for rule in lineage.rules(connection, writer.stored.id):
        sources = versions.c.memory_id.in_(lineage.sources(rule))
        gone = (
            select(versions.c.seq).where(sources, versions.c.cut_for.is_(None)).filter_by(state="forgotten")
        )
        if rule.forgotten_at == last.forgotten_at and not connection.scalar(gone.limit(1)):
            revive(writer, rule.memory_id)


def uncut(writer: Writer, id: str, without_echoes: Callable[[str], str]) -> None:
    """Put back what was cut for this id, less the assistant's echoes of what stays forgotten."""
    connection, stored = writer.connection, writer.stored
    copies = select(versions).filter_by(scope_id=stored.id, cut_for=id).order_by(versions.c.seq.desc())
    for copy in connection.execute(copies).all():
        rows = connection.execute(select(versions).filter_by(memory_id=copy.memory_id)).all()
        by_path = {row.copy_path: row for row in sorted(rows, key=lambda row: row.seq) if row.copy_path}
        if not (version := by_path.get((copy.copy_path or "").rpartition("/")[0])):
            continue
        later = list(_steps(version, by_path, after=copy.seq))
        connection.execute(versions.delete().filter_by(seq=copy.seq))
        for row in later:
            text, settled = _put_back(copy, later[0], row, without_echoes)
            text_cuts.rewrite(connection, stored, row, text, settled, None, None)
            same = {"uid": copy.uid, "facts": copy.facts} if row is later[0] and text == copy.text else {}
            writer.change(versions.c.seq == row.seq, heard=row.heard, **same)
        removed_rows.unnote(connection, now := queries.by_seq(connection, [version.seq])[version.seq])
        if is_empty(version) and not is_empty(now):
            revive(writer, now.memory_id)


def _steps(row: Row[Any], by_path: Mapping[str, Row[Any]], after: int = 0) -> Iterator[Row[Any]]:
    """A row's earlier texts, oldest first, and then the row. A copy may have been cut in its turn."""
    for path, copy in by_path.items():
        if path.rpartition("/")[0] == row.copy_path and copy.seq > after:
            yield from _steps(copy, by_path)
    yield row


def _put_back(
    before: Row[Any], after: Row[Any], row: Row[Any], without_echoes: Callable[[str], str]
) -> tuple[str, list[Stretch] | None]:
    """A row's text and stretches, with the words that went in the step from `before` to `after`."""
    text, stretches = row.text, readings.from_text(row.settled or "[]")
    left = {each.name for each in readings.from_text(after.settled or "[]")}
    lost = [each for each in readings.from_text(before.settled or "[]") if each.name not in left]
    unchanged = [(old, new) for is_same, old, new in _compared(after.text, text) if is_same]
    for is_same, gap, words in reversed(list(_compared(after.text, before.text))):
        shifts = [
            new.start - old.start for old, new in unchanged if old.start <= gap.start <= gap.end <= old.end
        ]
        if shifts and not is_same:
            piece = words.of(before.text)
            piece = piece if any(each.span.overlaps(words) for each in lost) else without_echoes(piece)
            place = Span(gap.start + shifts[0], gap.end + shifts[0])
            text, stretches = text_cuts.spliced(text, stretches, [place], piece)
    for each in lost:
        if (start := text.find(said := each.span.of(before.text))) >= 0:
            stretches.append(replace(each, start=start, end=start + len(said)))
    return text, None if row.settled is None else sorted(stretches, key=lambda each: each.start)


def _compared(one: str, other: str) -> Iterator[tuple[bool, Span, Span]]:
    """The pieces of two texts side by side, each pair with whether it is the same."""
    first, second = (_TOKEN.findall(text) for text in (one, other))
    a, b = (list(accumulate(map(len, tokens), initial=0)) for tokens in (first, second))
    for tag, i, j, k, m in SequenceMatcher(None, first, second).get_opcodes():
        yield tag == "equal", Span(a[i], a[j]), Span(b[k], b[m])
