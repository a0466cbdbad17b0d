"""Imports files and folders. Each file is saved whole or not at all, and a broken one stops no other."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from graphmem.errors import AmbiguousScopeError, InvalidInputError
from graphmem.files import dates, edits, notes, syncing
from graphmem.files.fields import at_place
from graphmem.files.readers import FORMATS, printable, read_file
from graphmem.files.structured import is_live
from graphmem.files.syncing import Tally
from graphmem.files.values import COUNTS, Contents, FileReport, ImportReport, Piece, Record
from graphmem.files.walking import absolute, has_gone, origin_of, walk
from graphmem.ledger import inputs, meta, records, scopes
from graphmem.ledger.saving import Writer
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.store import Store
from graphmem.scope import Scope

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
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError):
        raise InvalidInputError(f"There is no encoding {encoding!r}. Try utf-8, cp1252 or gb18030.") from None
    if date_order is not None:
        inputs.choice(date_order, "The date order", dates.ORDERS)
    if scope is not None:
        store.policy(scope)  # A misspelled scope is the whole call's error, not each file's.
    read = partial(read_file, encoding=encoding, date_order=date_order)
    run = _Import(store, None if scope is None else scopes.named(scope), read)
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


class _Import:
    def __init__(self, store: Store, scope: Scope | None, read: Callable[[Path, str], Contents]) -> None:
        self._store = store
        self._scope = scope
        self._read = read
        self._gone: dict[Scope, list[str]] = {}
        """The files that a scope had memories from, and that are no longer there."""
        self._moved: dict[str, str] = {}
        """The earlier origin of each file that was recognised in a new place."""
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
            if not any(file.error and path.is_relative_to(folder) for path, file in self._reports.items()):
                self._forget_deleted_notes(folder, found)
        for scope, folder in self._folders:
            self._retire_gone_files(scope, origin_of(folder))
        files = tuple(self._reports.values())
        added, updated, unchanged, retired = (sum(getattr(file, name) for file in files) for name in COUNTS)
        return ImportReport(
            added, updated, unchanged, retired, files, tuple(self._skipped), tuple(self._written)
        )

    def _import_folder(self, folder: Path) -> None:
        reported = len(self._reports)
        found = walk(folder, self._store.settings.root, lambda error: self._fail(Path(error.filename), error))
        for path in sorted(found, key=lambda path: path.name != notes.RECORDS_FILE):
            if path.name == notes.RECORDS_FILE:
                self._notes.setdefault(path.parent, _NotesFolder())
            if path.suffix.lower() in FORMATS and absolute(path).is_relative_to(folder):
                self._import_file(path, path.relative_to(folder).as_posix())
            else:
                self._skipped.append(path)
        if len(self._reports) == reported:
            self._reports[folder] = FileReport(
                folder, remarks=("It has no further file that graphmem reads.",)
            )
        if self._scope:
            self._folders.append((self._scope, folder))

    def _import_file(self, path: Path, name: str) -> None:
        if path in self._reports:
            return
        try:
            contents = self._read(path, name)
            tally = Tally(remarks=list(contents.remarks))
            if contents.records:
                self._load(path, contents.records, tally)
            else:
                self._save(path, printable(name), contents.pieces, tally)
        except (InvalidInputError, AmbiguousScopeError, OSError) as error:
            self._fail(path, error)
            return
        self._reports[path] = tally.report(path, contents.encoding)

    def _fail(self, path: Path, error: Exception) -> None:
        cause = str(error)
        if isinstance(error, OSError):
            cause = f"It cannot be read: {error.strerror}. Check the path and its permissions."
        self._reports[path] = FileReport(path, error=cause)

    def _load(self, path: Path, lines: Sequence[Record], tally: Tally) -> None:
        owners = list(dict.fromkeys(records.scope_of(line) for line in lines))
        self._check_one_owner(owners)
        with self._store.database.write() as connection:
            loaded = records.load(connection, lines, into=self._scope)
        tally.counts.update(added=loaded.added, unchanged=loaded.unchanged)
        tally.redacted |= loaded.redacted
        for scope in [self._scope] if self._scope else owners:
            self._written[scope] = None
            self._gone.pop(scope, None)
        if path.name == notes.RECORDS_FILE and (found := self._notes.get(path.parent)):
            found.exported = {line["id"]: line for line in lines if is_live(line)}
            found.scopes = {notes.folder_name(scope): scope for scope in owners}
            if self._scope is None:
                self._folders += [(scope, path.parent / name) for name, scope in found.scopes.items()]

    def _save(self, path: Path, name: str, pieces: Sequence[Piece], tally: Tally) -> None:
        found = next((self._notes[parent] for parent in path.parents if parent in self._notes), None)
        if not pieces:
            tally.remarks.append("It holds nothing to save.")
        elif found and not found.scopes:
            raise InvalidInputError(
                f"The {notes.RECORDS_FILE} of its folder was not imported. See to that first."
            )
        home = self._scope or (found.scopes.get(path.parent.name) if found else None)
        groups = self._by_scope(pieces, home)
        drafts = {scope: self._drafts(scope, group, name) for scope, group in groups.items()}
        is_export = bool(pieces) and pieces[0].id is not None
        exported = self._claim_note(found, pieces[0]) if is_export and found and len(pieces) == 1 else None
        with self._writers(*groups) as writers:
            for scope, writer in zip(groups, writers, strict=True):
                if not is_export:
                    self._save_file(writer, drafts[scope], origin_of(path), tally)
                    continue
                for piece, draft in zip(groups[scope], drafts[scope], strict=True):
                    with at_place(piece.place):
                        edits.take_back(writer, piece, draft, exported, tally)
        if exported:  # The records file has counted it already.
            del tally.counts["unchanged"]
        self._written |= dict.fromkeys(groups)
        self._store.hint_at_language([draft.text for group in drafts.values() for draft in group])

    def _drafts(self, scope: Scope, pieces: Iterable[Piece], name: str) -> list[inputs.Draft]:
        """Give the pieces their source, and check and screen them."""
        policy, drafts = self._store.policy(scope), []
        for piece in pieces:
            row = dict(piece.row)
            if piece.id is None:
                position = piece.place.within(name)
                row["source"] = f"{row['source']} ({position})" if "source" in row else position
            with at_place(piece.place):
                drafts.append(inputs.draft(row, scope, policy))
        return drafts

    def _save_file(self, writer: Writer, drafts: Sequence[inputs.Draft], origin: str, tally: Tally) -> None:
        namesakes = [gone for gone in self._gone_files(writer) if gone.endswith(origin[origin.rindex("/") :])]
        if namesakes and not syncing.from_file(writer, origin):
            self._moved[origin] = syncing.moved_from(writer, drafts, namesakes) or origin
        syncing.save_file(writer, drafts, origin, self._moved.get(origin, origin), tally)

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

    def _claim_note(self, found: _NotesFolder, note: Piece) -> Record | None:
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
        return record

    def _forget_deleted_notes(self, folder: Path, found: _NotesFolder) -> None:
        for id, record in found.exported.items():
            path = folder / notes.note_path(record)
            # A missing subfolder is more likely a partial copy than a wish to forget a whole scope.
            if id not in found.seen and path.parent.is_dir():
                with self._writers(self._scope or records.scope_of(record)) as (writer,):
                    row = edits.stored_version(writer, record)
                    self._retire(writer, path, syncing.live_ids([row] if row else []))

    def _retire_gone_files(self, scope: Scope, folder: str) -> None:
        # Where the whole folder has moved, files may also have gone from it on the way.
        tails = {
            old: new.removeprefix(folder) for new, old in self._moved.items() if new.startswith(folder + "/")
        }
        former = {old.removesuffix(tail) for old, tail in tails.items() if old.endswith(tail)}
        failed = [origin_of(report.path) for report in self._reports.values() if report.error]
        with self._writers(scope) as (writer,):
            for place in (folder, *filter(has_gone, sorted(former))):
                for origin in self._gone_files(writer):
                    here = PurePosixPath(folder + origin.removeprefix(place))
                    if PurePosixPath(origin).is_relative_to(place) and not any(
                        map(here.is_relative_to, failed)
                    ):
                        self._retire(
                            writer, Path(origin), syncing.live_ids(syncing.from_file(writer, origin))
                        )

    def _retire(self, writer: Writer, path: Path, ids: set[str]) -> None:
        if ids:
            writer.forget(ids)
            self._reports[path] = FileReport(path, retired=len(ids), remarks=("The file has gone.",))

    def _gone_files(self, writer: Writer) -> list[str]:
        if (scope := writer.stored.scope) not in self._gone:
            self._gone[scope] = list(filter(has_gone, syncing.origins(writer)))
        return self._gone[scope]

    @contextmanager
    def _writers(self, *wanted: Scope) -> Iterator[list[Writer]]:
        """One transaction, with a writer for each scope."""
        with self._store.database.write(wanted[0] if len(wanted) == 1 else None) as connection:
            meta.check_embedder(connection, self._store.settings.embedder_name)
            yield [Writer(connection, scopes.to_write(connection, scope)) for scope in wanted]
