"""A folder of exported notes on its way back in: which notes were found, and which were deleted."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from graphmem import validity
from graphmem.errors import InvalidInputError
from graphmem.files import notes_export
from graphmem.files.changes import Changes, refuse_doubtful, writers
from graphmem.files.edited_exports import stored_version
from graphmem.files.json_files import is_current
from graphmem.files.values import FileReport, Piece, Record
from graphmem.ledger import records
from graphmem.ledger.store import Store
from graphmem.scope import Scope


class NotesFolder:
    def __init__(self, path: Path, lines: Sequence[Record] = ()) -> None:
        """`lines` are those of its records file."""
        self._path = path
        self.scopes = {notes_export.folder_name(scope): scope for scope in set(map(records.scope_of, lines))}
        """By subfolder."""
        self._exported = {line["id"]: line for line in lines if is_current(line)}
        self._seen: set[str | None] = set()

    def claim(self, note: Piece) -> Record | None:
        """The version that the note was written from."""
        if note.id in self._seen:
            raise InvalidInputError(
                "Another note has the same id. To make this a new memory, remove its part between --- lines."
            )
        self._seen.add(note.id)
        record = self._exported.get(note.id)
        if record and note.owner != records.scope_of(record):
            raise InvalidInputError("Its scope was changed, and a memory keeps its scope. Put it back.")
        return record

    def forget_deleted(self, store: Store, into: Scope | None, *, allow_reset: bool) -> list[FileReport]:
        """Forget the memories of all the deleted notes, or of none. One that was corrected since stays."""
        deleted: dict[Scope, dict[Path, Record]] = defaultdict(dict)
        left: dict[Scope, int] = defaultdict(int)
        for id, record in self._exported.items():
            path, scope = self._path / notes_export.note_path(record), into or records.scope_of(record)
            # A missing subfolder is more likely a partial copy than a wish to forget a whole scope.
            if id in self._seen or os.path.lexists(path) or not path.parent.is_dir():
                left[scope] += 1
            else:
                deleted[scope][path] = record
        reports: list[FileReport] = []
        if not deleted:
            return reports
        with writers(store, *deleted) as opened:
            for (scope, gone), writer in zip(deleted.items(), opened, strict=True):
                stored = {path: stored_version(writer, record) for path, record in gone.items()}
                live = {path: row for path, row in stored.items() if row and validity.is_current(row)}
                if not allow_reset:
                    refuse_doubtful(len(live), left[scope], "All or most of a scope's notes have gone")
                for path, row in live.items():
                    changes = Changes(["The note has gone."])
                    changes.retire(writer, [row])
                    reports.append(changes.report(path))
        return reports
