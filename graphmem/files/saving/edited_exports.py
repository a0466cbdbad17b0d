"""Applies the edits in exported notes and CSV rows, which name their memory by id."""

from __future__ import annotations

import os
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import select

from graphmem import validity
from graphmem.errors import InvalidInputError
from graphmem.files.decoding import unix_lines
from graphmem.files.export_formats import folder_name, is_current, note_path
from graphmem.files.saving.changes import OPT_IN, Changes, Version, refuse_large_loss, retire_file, writers
from graphmem.files.values import FileReport, Piece, Record
from graphmem.ledger import queries
from graphmem.ledger.inputs import Draft, timestamp
from graphmem.ledger.records import scope_of
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.store import Store
from graphmem.scope import Scope

_ATTRIBUTES = ("kind", "thread", "speaker", "pinned", "source", "metadata")
# Spreadsheets drop the seconds from a time, which is no edit.
_SAME_TIME = 60
_STALE = "changed or forgotten there since the export. Export again before editing."
_UNCLEAR = (
    "its fields differ, and the file does not show which side changed them. "
    f"Export again and edit that or, to take the file's values, {OPT_IN}."
)


class NotesFolder:
    """A folder of exported notes: which were written, and which of them the import has found."""

    def __init__(self, path: Path, records: Sequence[Record]) -> None:
        self._path = path
        self.scopes = {folder_name(scope): scope for scope in set(map(scope_of, records))}
        """By subfolder."""
        self._exported = {record["id"]: record for record in records if is_current(record)}
        self._seen: set[str | None] = set()

    def claim(self, note: Piece) -> Record | None:
        """The version that the note was written from."""
        if note.id in self._seen:
            raise InvalidInputError(
                "Another note has the same id. To make this a new memory, remove its part between --- lines."
            )
        self._seen.add(note.id)
        record = self._exported.get(note.id)
        if record and note.owner != scope_of(record):
            raise InvalidInputError("Its scope was changed, and a memory keeps its scope. Put it back.")
        return record

    def retire_deleted(self, store: Store, into: Scope | None, allow_reset: bool) -> list[FileReport]:
        """Retire the memories of all the deleted notes, or of none. One that was corrected since stays."""
        deleted, left = defaultdict[Scope, dict[Path, Record]](dict), Counter[Scope]()
        for id, record in self._exported.items():
            path, scope = self._path / note_path(record), into or scope_of(record)
            # A missing subfolder is more likely a partial copy than a wish to forget a whole scope.
            if id in self._seen or os.path.lexists(path) or not path.parent.is_dir():
                left[scope] += 1
            else:
                deleted[scope][path] = record
        reports: list[FileReport] = []
        if not deleted:
            return reports
        with writers(store, *deleted) as opened:
            for scope, writer in opened.items():
                stored = {path: _stored_version(writer, record) for path, record in deleted[scope].items()}
                live = {path: row for path, row in stored.items() if row and validity.is_current(row)}
                if not allow_reset:
                    refuse_large_loss(len(live), left[scope], "All or most of a scope's notes have gone")
                reports += (
                    retire_file(writer, path, [row], "The note has gone.") for path, row in live.items()
                )
        return reports


def _stored_version(writer: Writer, exported: Record) -> Version | None:
    """An import into another scope of the same store gives new ids, but keeps versions."""
    same = (versions.c.scope_id == writer.stored.id) & (versions.c.uid == exported["version"])
    return writer.connection.execute(select(versions).where(same)).first()


def apply_edits(
    writer: Writer, piece: Piece, draft: Draft, exported: Record | None, changes: Changes, allow_reset: bool
) -> None:
    """Apply what was edited in the file, and undo nothing that has happened in the store since the export.

    `exported` is the version that a note was written from. A CSV row shows its own edits.
    """
    written = exported and _stored_version(writer, exported)
    id = written.memory_id if written else piece.id or ""
    family = queries.family(writer.connection, id)
    history = [row for row in family if (row.memory_id, row.scope_id) == (id, writer.stored.id)]
    same_memory = () if history else writer.same_memory(draft)
    # In another store or scope, an earlier import of this row gave it a new id.
    copied = bool(piece.id) and any(_same_text(piece, draft, row.text) for row in same_memory)
    current = next((row for row in history or same_memory if row.state == "current"), None)
    if not history and not copied:
        changes.saved(writer, writer.save(draft), current)
        return
    history = history or list(same_memory)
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
