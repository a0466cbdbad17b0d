"""Takes back exported notes and CSV rows, which name their memory by id and may have been edited."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from graphmem.errors import InvalidInputError
from graphmem.files.decoding import unix_lines
from graphmem.files.matching import Version
from graphmem.files.syncing import Tally
from graphmem.files.values import Piece, Record
from graphmem.ledger import reading
from graphmem.ledger.inputs import Draft, timestamp
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions

_ATTRIBUTES = ("kind", "thread", "speaker", "pinned", "source", "metadata")
# Spreadsheets drop the seconds from a time, which is no edit.
_SAME_TIME = 60


def stored_version(writer: Writer, exported: Record) -> Version | None:
    """An import into another scope of the same store gives new ids, but keeps versions."""
    same = (versions.c.scope_id == writer.stored.id) & (versions.c.uid == exported["version"])
    return writer.connection.execute(select(versions).where(same)).first()


def take_back(writer: Writer, piece: Piece, draft: Draft, exported: Record | None, tally: Tally) -> None:
    """`exported` is the version that was written out, where that is known. Only changes to it are applied."""
    written = exported and stored_version(writer, exported)
    id = written.memory_id if written else piece.id or ""
    family = reading.family(writer.connection, id)
    history = [row for row in family if (row.memory_id, row.scope_id) == (id, writer.stored.id)]
    current = next((row for row in history if row.state == "current"), None)
    if not history:
        tally.count(writer.save(draft))
        return
    now = current and reading.memory_fields(current, writer.stored.scope)
    if now and not _changes(piece, draft, now, history):
        tally.counts["unchanged"] += 1
        return
    changes = _changes(piece, draft, exported or now, history) if now else set()
    since = [row for row in history if not written or row.recorded_at > written.recorded_at]
    replaced = [row for row in since if _same_text(piece, draft, row.text)]
    if current is None or not changes or (replaced and current not in replaced):
        tally.counts.update(("unchanged", "stale"))
        return
    if "at" in changes and (draft.at or 0) < current.at:
        raise InvalidInputError(
            "Its date is now earlier than that of the stored memory, and the later date wins. "
            "Put the date back, or forget the memory and add it anew."
        )
    stored = {"text": current.text, "at": current.at if current.dated else None}
    kept: dict[str, Any] = {
        name: stored.get(name) for name in (*_ATTRIBUTES, "text", "at", "ttl") if name not in changes
    }
    tally.count(writer.correct(history, current, replace(draft, **kept)))


def _changes(piece: Piece, draft: Draft, base: Mapping[str, Any], history: Sequence[Version]) -> set[str]:
    if base["key"] not in (piece.row.get("key"), draft.key):
        raise InvalidInputError("Its key was changed, and a memory keeps its key. Put the key back.")
    given = piece.row.keys() & _ATTRIBUTES
    changes = {name for name in given if base[name] not in (piece.row[name], getattr(draft, name))}
    if not _same_text(piece, draft, base["text"]):
        changes.add("text")
    if draft.at is not None and not any(abs(draft.at - row.at) < _SAME_TIME for row in history):
        changes.add("at")
    left = timestamp(base["expires_at"], "expires_at") - time.time() if base["expires_at"] else None
    if draft.ttl is not None and (left is None or abs(draft.ttl - left) > 10 * _SAME_TIME):
        changes.add("ttl")
    return changes


def _same_text(piece: Piece, draft: Draft, text: str) -> bool:
    """Line endings and the space around a text do not count, since editors change them."""
    return unix_lines(text).strip() in (unix_lines(own).strip() for own in (piece.row["text"], draft.text))
