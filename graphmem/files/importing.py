"""Imports files and folders. Each file is saved whole or not at all, and a broken one stops no other."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from graphmem import privacy
from graphmem.errors import AmbiguousScopeError, InvalidInputError
from graphmem.files import dates, notes
from graphmem.files.decoding import is_encoding
from graphmem.files.held import Record, is_live
from graphmem.files.readers import printable, read_file
from graphmem.files.syncing import ScopeSync, Tally
from graphmem.files.values import COUNTS, FileReport, ImportReport, Piece
from graphmem.files.walking import absolute, has_gone, origin_of, walk
from graphmem.ledger import inputs, records
from graphmem.ledger.scopes import ScopeLike, named
from graphmem.ledger.store import Store
from graphmem.scope import Scope

__all__ = ["FileReport", "ImportReport", "import_paths"]

PathLike = str | os.PathLike[str]


def import_paths(
    store: Store,
    paths: PathLike | Iterable[PathLike],
    scope: ScopeLike | None = None,
    *,
    encoding: str | None = None,
    date_order: str | None = None,
) -> ImportReport:
    """Save what the files hold. With no scope, exports go back to the scopes that they name."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given:
        raise InvalidInputError("Give the path of at least one file or folder to import.")
    if encoding is not None and not is_encoding(encoding):
        raise InvalidInputError(f"There is no encoding {encoding!r}. Try utf-8, cp1252 or gb18030.")
    if date_order is not None:
        inputs.choice(date_order, "The date order", dates.ORDERS)
    if scope is not None:
        store.policy(scope)  # A misspelled scope is the whole call's error, not each file's.
    run = _Import(store, None if scope is None else named(scope), encoding, date_order)
    for path in [absolute(path) for path in given]:
        run.import_path(path)
    return run.finish()


@dataclass
class _NotesFolder:
    """A folder of exported notes that is being imported."""

    exported: dict[str, Record] = field(default_factory=dict)
    """The version in each note as it was written, by id."""
    scopes: dict[str, Scope] = field(default_factory=dict)
    """By subfolder."""
    seen: set[str] = field(default_factory=set)
    loaded: bool = False
    whole: bool = True


class _Import:
    def __init__(
        self, store: Store, scope: Scope | None, encoding: str | None, date_order: str | None
    ) -> None:
        self._store = store
        self._scope = scope
        self._encoding = encoding
        self._date_order = date_order
        self._syncs: dict[Scope, ScopeSync] = {}
        self._written: dict[Scope, None] = {}
        self._notes: dict[Path, _NotesFolder] = {}
        self._folders: list[tuple[Scope, Path]] = []
        self._reports: dict[Path, FileReport] = {}
        self._skipped: list[Path] = []

    def import_path(self, path: Path) -> None:
        if path.is_relative_to(self._store.settings.root):
            self._reports[path] = FileReport(path, error="It is part of the store. Import an export instead.")
        elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where a parent may not be read)
            self._import_folder(path)
        else:
            self._import_file(path, path.name)

    def finish(self) -> ImportReport:
        """Retire what has gone. This comes last, since a file may only have moved."""
        for folder, found in self._notes.items():
            if found.loaded and found.whole:
                self._forget_deleted_notes(folder, found)
        for scope, folder in self._folders:
            self._retire_gone_files(scope, origin_of(folder))
        files = tuple(self._reports.values())
        added, updated, unchanged, retired = (sum(getattr(file, name) for file in files) for name in COUNTS)
        return ImportReport(
            added, updated, unchanged, retired, files, tuple(self._skipped), tuple(self._written)
        )

    def _import_folder(self, folder: Path) -> None:
        listing = walk(folder, self._store.settings.root)
        self._skipped += listing.skipped
        for path in listing.files:
            if path.name == notes.RECORDS_FILE:
                self._notes.setdefault(path.parent, _NotesFolder())
        for error in listing.unreadable:
            self._fail(Path(error.filename), error)
        for path in sorted(listing.files, key=lambda path: path.name != notes.RECORDS_FILE):
            self._import_file(path, path.relative_to(folder).as_posix())
        if not listing.files and not listing.unreadable:
            remark = "It has no file of a kind that graphmem reads."
            self._reports[folder] = FileReport(folder, remarks=(remark,))
        if self._scope:
            self._folders.append((self._scope, folder))

    def _import_file(self, path: Path, name: str) -> None:
        if path in self._reports:
            return
        tally = Tally()
        try:
            contents = read_file(path, printable(name), self._encoding, self._date_order)
            tally.remarks += contents.remarks
            if contents.records:
                self._load(path, contents.records, tally)
            else:
                self._save(path, printable(name), contents.pieces, tally)
        except (InvalidInputError, AmbiguousScopeError, OSError) as error:
            self._fail(path, error)
            return
        redacted = tuple(category for category in privacy.CATEGORIES if category in tally.redacted)
        added, updated, unchanged, retired = (tally.counts[name] for name in COUNTS)
        self._reports[path] = FileReport(
            path, added, updated, unchanged, retired, redacted, tuple(tally.remarks)
        )

    def _fail(self, path: Path, error: Exception) -> None:
        cause = str(error)
        if isinstance(error, OSError):
            cause = f"It cannot be read: {error.strerror}. Check the path and its permissions."
        self._reports[path] = FileReport(path, error=cause)
        if found := self._notes_around(path):
            found.whole = False

    def _load(self, path: Path, lines: Sequence[Record], tally: Tally) -> None:
        owners = list(dict.fromkeys(records.scope_of(line) for line in lines))
        self._check_one_owner(owners)
        loaded = self._store.load(lines, into=self._scope)
        tally.counts.update(added=loaded.added, unchanged=loaded.unchanged)
        tally.redacted |= loaded.redacted
        for scope in [self._scope] if self._scope else owners:
            self._written[scope] = None
            self._syncs.pop(scope, None)
        if path.name == notes.RECORDS_FILE and (found := self._notes.get(path.parent)):
            found.loaded = True
            found.exported = {line["id"]: line for line in lines if is_live(line)}
            found.scopes = {notes.folder_name(scope): scope for scope in owners}
            if self._scope is None:
                self._folders += [(scope, path.parent / name) for name, scope in found.scopes.items()]

    def _save(self, path: Path, name: str, pieces: Sequence[Piece], tally: Tally) -> None:
        found = self._notes_around(path)
        if not pieces:
            tally.remarks.append("It holds nothing to save.")
        elif found and not found.loaded:
            raise InvalidInputError(
                f"The {notes.RECORDS_FILE} of its folder was not imported. See to that first."
            )
        home = self._scope or (found.scopes.get(path.parent.name) if found else None)
        groups = self._by_scope(pieces, home)
        checked = {scope: self._sync(scope).check(group, name) for scope, group in groups.items()}
        if pieces and pieces[0].id is not None:
            exported = self._claim_note(found, pieces[0]) if found and len(pieces) == 1 else {}
            planned = {scope: self._sync(scope).plan_edits(checked[scope], exported) for scope in checked}
            for scope, edits in planned.items():
                self._sync(scope).save_edits(checked[scope], edits, tally)
            if exported:  # The records file has counted it already.
                del tally.counts["unchanged"]
        else:
            for scope in checked:
                self._sync(scope).save_file(checked[scope], origin_of(path), tally)
        self._written |= dict.fromkeys(checked)

    def _by_scope(self, pieces: Sequence[Piece], home: Scope | None) -> dict[Scope, list[Piece]]:
        self._check_one_owner({piece.owner for piece in pieces if piece.owner})
        groups: dict[Scope, list[Piece]] = defaultdict(list, {home: []} if home and not pieces else {})
        for piece in pieces:
            if (scope := self._scope or piece.owner or home) is None:
                raise InvalidInputError(
                    "It names no scope. Say where it goes, with --scope or --user (scope=)."
                )
            groups[scope].append(piece)
        return groups

    def _check_one_owner(self, owners: Iterable[Scope]) -> None:
        private = [scope.private for scope in owners]
        if self._scope and len(private) > 1 and any(private):
            raise InvalidInputError(
                f"It holds {len(private)} scopes, and a user's private memories must not mix with others. "
                "Import it with no scope, and each goes to its own."
            )

    def _claim_note(self, found: _NotesFolder, note: Piece) -> dict[str, Record]:
        if note.id in found.seen:
            raise InvalidInputError(
                "Another note has the same id. To make this a new memory, remove its part between --- lines."
            )
        found.seen.add(note.id or "")
        record = found.exported.get(note.id or "")
        if record and note.owner != records.scope_of(record):
            raise InvalidInputError(
                "Its scope was changed, and a memory keeps its scope. Put the scope back."
            )
        return {record["id"]: record} if record else {}

    def _forget_deleted_notes(self, folder: Path, found: _NotesFolder) -> None:
        for id, record in found.exported.items():
            path = folder / notes.note_path(record)
            # A missing subfolder is more likely a partial copy than a wish to forget a whole scope.
            if id not in found.seen and path.parent.is_dir():
                self._retired(
                    path, self._sync(self._scope or records.scope_of(record)).forget_exported(record)
                )

    def _retire_gone_files(self, scope: Scope, folder: str) -> None:
        sync = self._sync(scope)
        if not sync.unvisited(folder) and not sync.moved:
            return
        # Where the whole folder has moved, files may also have gone from it on the way.
        tails = {
            earlier: new.removeprefix(folder)
            for new, earlier in sync.moved.items()
            if new.startswith(folder + "/")
        }
        former = {earlier.removesuffix(tail) for earlier, tail in tails.items() if earlier.endswith(tail)}
        failed = [origin_of(report.path) for report in self._reports.values() if report.error]
        present = {origin_of(path) for path in (*self._reports, *self._skipped)}
        for place in (folder, *filter(has_gone, sorted(former))):
            for origin in sync.unvisited(place):
                here = Path(folder + origin.removeprefix(place))
                if origin not in present and has_gone(origin) and not any(map(here.is_relative_to, failed)):
                    self._retired(Path(origin), sync.retire(origin))

    def _retired(self, path: Path, count: int) -> None:
        if count:
            report = self._reports.get(path, FileReport(path, remarks=("The file has gone.",)))
            self._reports[path] = replace(report, retired=report.retired + count)

    def _notes_around(self, path: Path) -> _NotesFolder | None:
        return next((self._notes[parent] for parent in path.parents if parent in self._notes), None)

    def _sync(self, scope: Scope) -> ScopeSync:
        if scope not in self._syncs:
            self._syncs[scope] = ScopeSync(self._store, scope)
        return self._syncs[scope]
