"""Takes back exported notes and CSV rows, which name their memory by id and may have been edited."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from graphmem.errors import InvalidInputError
from graphmem.files.changes import OPT_IN, Changes
from graphmem.files.decoding import unix_lines
from graphmem.files.row_keys import Version
from graphmem.files.values import Piece, Record
from graphmem.ledger import queries
from graphmem.ledger.inputs import Draft, timestamp
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions

_ATTRIBUTES = ("kind", "thread", "speaker", "pinned", "source", "metadata")
# Spreadsheets drop the seconds from a time, which is no edit.
_SAME_TIME = 60
_STALE = "changed or forgotten there since the export. Export again before editing."
_UNCLEAR = (
    "its fields differ, and the file does not show which side changed them. "
    f"Export again and edit that or, to take the file's values, {OPT_IN}."
)


def stored_version(writer: Writer, exported: Record) -> Version | None:
    """An import into another scope of the same store gives new ids, but keeps versions."""
    same = (versions.c.scope_id == writer.stored.id) & (versions.c.uid == exported["version"])
    return writer.connection.execute(select(versions).where(same)).first()


def take_back(
    writer: Writer,
    piece: Piece,
    draft: Draft,
    exported: Record | None,
    changes: Changes,
    *,
    allow_reset: bool,
) -> None:
    """Apply what was edited in the file, and undo nothing that has happened in the store since the export.

    `exported` is the version that a note was written from. A CSV row shows its own edits.
    """
    written = exported and stored_version(writer, exported)
    id = written.memory_id if written else piece.id or ""
    family = queries.family(writer.connection, id)
    history = [row for row in family if (row.memory_id, row.scope_id) == (id, writer.stored.id)]
    namesakes = () if history else writer.same_memory(draft)
    # In another store or scope, an earlier import of this row gave it a new id.
    copied = bool(piece.id) and any(_same_text(piece, draft, row.text) for row in namesakes)
    current = next((row for row in history or namesakes if row.state == "current"), None)
    if not history and not copied:
        changes.saved(writer, writer.save(draft), current)
        return
    history = history or list(namesakes)
    if current is None:
        changes.counts["unchanged"] += 1
        changes.left_alone[_STALE] += 1
        return
    differing = _differences(piece, draft, queries.memory_fields(current, writer.stored.scope), history)
    edited, reason = differing, _STALE
    if exported:
        edited = differing & _differences(piece, draft, exported, history)
    elif piece.edited is not None and not copied:
        edited = differing & piece.edited
    elif not allow_reset:  # Only texts and dates have a history that tells an edit from an old value.
        edited, reason = differing & {"text", "at", *(piece.edited or ())}, _UNCLEAR
    since = (row for row in history if not written or row.recorded_at > written.recorded_at)
    # A text that the store has replaced is not put back, even if it was once imported as an edit.
    if "text" in differing and any(_same_text(piece, draft, row.text) for row in since):
        edited, reason = set(), _STALE
    if edited != differing:
        changes.left_alone[reason] += 1
    if not edited:
        changes.counts["unchanged"] += 1
        return
    if "at" in edited and (draft.at or 0) < current.at:
        raise InvalidInputError(
            "Its date is now earlier than that of the stored memory, and the later date wins. "
            "Put the date back, or forget the memory and add it anew."
        )
    stored = {"text": current.text, "at": current.at if current.dated else None}
    kept: dict[str, Any] = {
        name: stored.get(name) for name in (*_ATTRIBUTES, "text", "at", "ttl") if name not in edited
    }
    kept |= {} if "at" in edited else {"utc_offset": current.utc_offset if current.dated else None}
    changes.saved(writer, writer.correct(current, replace(draft, **kept)), current)


def _differences(piece: Piece, draft: Draft, base: Mapping[str, Any], history: Sequence[Version]) -> set[str]:
    if base["key"] not in (piece.row.get("key"), draft.key):
        raise InvalidInputError("Its key was changed, and a memory keeps its key. Put the key back.")
    given = piece.row.keys() & _ATTRIBUTES
    names = {name for name in given if base[name] not in (piece.row[name], getattr(draft, name))}
    if not _same_text(piece, draft, base["text"]):
        names.add("text")
    if draft.at is not None and not any(abs(draft.at - row.at) < _SAME_TIME for row in history):
        names.add("at")
    left = timestamp(base["expires_at"], "expires_at") - time.time() if base["expires_at"] else None
    if draft.ttl is not None and (left is None or abs(draft.ttl - left) > 10 * _SAME_TIME):
        names.add("ttl")
    return names


def _same_text(piece: Piece, draft: Draft, text: str) -> bool:
    """Line endings and the space around a text do not count, since editors change them."""
    return unix_lines(text).strip() in (unix_lines(own).strip() for own in (piece.row["text"], draft.text))
