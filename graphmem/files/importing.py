"""Imports files and folders. Each file is saved whole or not at all, and a broken one stops no other."""

from __future__ import annotations

import asyncio
import logging
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from graphmem import privacy, validity
from graphmem.errors import AmbiguousScopeError, InvalidInputError
from graphmem.files import dates, edited_exports, jsonl_import, notes_export, origins, syncing
from graphmem.files.cancellation import checkpoint, stoppable, stopped_by
from graphmem.files.changes import Changes, HeldBack, writers
from graphmem.files.chats.exports import is_bookkeeping
from graphmem.files.chats.turns import without_secrets
from graphmem.files.fields import at_place
from graphmem.files.folders import absolute, origin_of, walk
from graphmem.files.json_files import TOO_DEEP
from graphmem.files.missing_files import GoneFiles
from graphmem.files.notes_import import NotesFolder
from graphmem.files.readers import FORMATS, printable, read_file
from graphmem.files.values import FileReport, ImportReport, Piece, Record, counts_of
from graphmem.ledger import inputs, records, scopes
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.store import Store
from graphmem.models.embedders import Embedders
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.statements.reader import Reader

PathLike = str | os.PathLike[str]


async def import_files(
    runtime: Runtime, paths: PathLike | Iterable[PathLike], scope: ScopeLike | None, **options: Any
) -> ImportReport:
    """`import_paths` in a thread. If the task is cancelled, the thread stops, and says what it had saved."""
    stop = threading.Event()
    work = asyncio.ensure_future(
        runtime.call(import_paths, paths, scope, reader=runtime.index.reader, stop=stop, **options)
    )
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError as cancelled:
        stop.set()
        await asyncio.wait([work])
        if not work.cancelled() and not work.exception():
            report = work.result()
            message = (
                f"The import was stopped. Files saved whole: {len(report.files) - len(report.failed):,} "
                f"({counts_of(report)}). No other file was changed. Import again to go on."
            )
            cancelled.add_note(message)
            logging.getLogger("graphmem").warning(message)
        raise


def import_paths(
    store: Store,
    paths: PathLike | Iterable[PathLike],
    scope: ScopeLike | None = None,
    *,
    encoding: str | None = None,
    date_order: str | None = None,
    allow_reset: bool = False,
    screen_message: jsonl_import.MessageScreen = privacy.screen_data,
    reader: Reader | None = None,
    stop: threading.Event | None = None,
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
    named = None if scope is None else scopes.named(scope)
    reader = reader or Reader(Embedders(store.settings))
    run = _Import(store, named, encoding, date_order, allow_reset is True, screen_message, reader)
    with stopped_by(stop):
        for path in [absolute(path) for path in given]:
            run.import_path(path)
        run.finish()
    return run.report()


@dataclass
class _Import:
    _store: Store
    _scope: Scope | None
    _encoding: str | None
    _date_order: str | None
    _allow_reset: bool
    _screen_message: jsonl_import.MessageScreen
    _reader: Reader

    def __post_init__(self) -> None:
        self._gone: dict[Scope, GoneFiles] = {}
        self._written: dict[Scope, None] = {}
        self._notes: dict[Path, NotesFolder] = {}
        self._around: dict[Path, NotesFolder] = {}
        self._folders: list[tuple[Scope, Path]] = []
        self._reports: dict[Path, FileReport] = {}
        self._skipped: list[Path] = []
        self._second_tries: dict[Path, str] = {}

    def import_path(self, path: Path) -> None:
        if path.is_relative_to(self._store.settings.root):
            self._reports[path] = FileReport(path, error="It is part of the store. Import an export instead.")
        elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where a parent may not be read)
            self._import_folder(path)
        elif path not in self._reports:
            self._import_file(path, path.name)

    def finish(self) -> None:
        """Retire what has gone. This comes last, since a file may only have moved."""
        for path, name in list(self._second_tries.items()):
            self._import_file(path, name)
        for folder, found in self._notes.items():
            if not any(file.error and path.is_relative_to(folder) for path, file in self._reports.items()):
                self._retire(folder, found.forget_deleted, self._store, self._scope)
        for scope, folder in self._folders:
            self._retire(folder, self._gone_files(scope).retire, folder, list(self._reports.values()))

    def report(self) -> ImportReport:
        return ImportReport.of(self._reports.values(), self._skipped, self._written)

    def _import_folder(self, folder: Path) -> None:
        found = walk(folder, self._store.settings.root, lambda error: self._fail(Path(error.filename), error))
        paths = sorted(stoppable(found), key=lambda path: path.name != notes_export.RECORDS_FILE)
        beside: defaultdict[Path, set[str]] = defaultdict(set)
        for path in paths:
            beside[path.parent].add(path.name)
        readable = False
        for path in paths:
            is_wanted = path.suffix.lower() in FORMATS and not is_bookkeeping(path, beside[path.parent])
            if not is_wanted or not absolute(path).is_relative_to(folder):
                self._skipped.append(path)
                continue
            readable = True
            if path.name == notes_export.RECORDS_FILE:
                self._notes.setdefault(path.parent, NotesFolder(path.parent))
            if path not in self._reports:
                self._import_file(path, path.relative_to(folder).as_posix())
        if not readable:
            remark = "It has no file of a kind that graphmem reads."
            self._reports.setdefault(folder, FileReport(folder, remarks=(remark,)))
        if self._scope:
            self._folders.append((self._scope, folder))

    def _import_file(self, path: Path, name: str) -> None:
        checkpoint()
        try:
            kept = partial(self._kept_encoding, origin_of(path))
            contents = read_file(path, name, self._encoding, self._date_order, kept)
            contents = without_secrets(contents, self._reader)
            changes = Changes(contents.remarks)
            if contents.records:
                self._load(path, contents.records, changes)
            else:
                self._save(path, printable(name), contents.pieces, changes)
            self._reports[path] = changes.report(path, contents.encoding)
        except (InvalidInputError, AmbiguousScopeError, OSError, RecursionError) as error:
            self._fail(path, error)
            if isinstance(error, syncing.KeysTaken):
                self._second_tries[path] = name

    def _kept_encoding(self, origin: str, data: bytes, member: str) -> str | None:
        """Looks at the file's last import, or for one that is new here at those that it may have been."""
        moved_from = self._gone_files(self._scope).namesakes(origin) if self._scope else []
        with self._store.database.read() as connection:
            stored = scopes.find(connection, self._scope) if self._scope else None
            if self._scope and not stored:
                return None
            rows = [row for at in (origin, *moved_from) for row in syncing.from_file(connection, stored, at)]
        earlier = [row for row in rows if validity.is_current(row) and member in (row.source or "")]
        if moved_from:  # It may be another file of the same name.
            return origins.encoding_that_gives(data, earlier)
        return origins.kept_encoding(data, earlier)

    def _retire(self, folder: Path, retire: Callable[..., list[FileReport]], *arguments: object) -> None:
        try:
            self._reports |= {
                report.path: report for report in retire(*arguments, allow_reset=self._allow_reset)
            }
        except HeldBack as error:
            self._fail(folder, error)

    def _fail(self, path: Path, error: Exception) -> None:
        cause = TOO_DEEP if isinstance(error, RecursionError) else str(error)
        if isinstance(error, OSError):
            cause = f"It cannot be read: {error.strerror}. Check the path and its permissions."
        held_back = error.memories if isinstance(error, HeldBack) else 0
        self._reports[path] = FileReport(path, error=cause, held_back=held_back)

    def _load(self, path: Path, lines: Sequence[Record], changes: Changes) -> None:
        owners = list(dict.fromkeys(records.scope_of(line) for line in lines))
        self._check_one_owner(owners)
        jsonl_import.load(self._store, lines, self._scope, self._screen_message, changes)
        for scope in [self._scope] if self._scope else owners:
            self._written[scope] = None
            self._gone.pop(scope, None)
        if path.name == notes_export.RECORDS_FILE and path.parent in self._notes:
            found = self._notes[path.parent] = NotesFolder(path.parent, lines)
            if self._scope is None:
                self._folders += [(scope, path.parent / name) for name, scope in found.scopes.items()]

    def _save(self, path: Path, name: str, pieces: Sequence[Piece], changes: Changes) -> None:
        found = next((self._notes[parent] for parent in path.parents if parent in self._notes), None)
        if not pieces:
            changes.remarks.append("It holds nothing to save.")
        elif found and not found.scopes:
            raise InvalidInputError(
                f"The {notes_export.RECORDS_FILE} of its folder was not imported. Mend that first."
            )
        home = self._scope or (found.scopes.get(path.parent.name) if found else None)
        groups = self._by_scope(pieces, home)
        drafts = {scope: self._drafts(scope, group, name, origin_of(path)) for scope, group in groups.items()}
        if not pieces or pieces[0].id is None:
            self._sync(origin_of(path), drafts, changes)
        else:
            is_note = FORMATS.get(path.suffix.lower()) == "markdown"
            exported = (found or self._folder_around(path)).claim(pieces[0]) if is_note else None
            with writers(self._store, *groups) as opened:
                for scope, writer in zip(groups, opened, strict=True):
                    for piece, draft in zip(groups[scope], drafts[scope], strict=True):
                        with at_place(piece.place):
                            edited_exports.take_back(
                                writer, piece, draft, exported, changes, allow_reset=self._allow_reset
                            )
            if found and exported:  # The records file has counted it already.
                del changes.counts["unchanged"]
        self._written |= dict.fromkeys(groups)

    def _sync(self, origin: str, drafts: dict[Scope, list[inputs.Draft]], changes: Changes) -> None:
        gone = {scope: self._gone_files(scope) for scope in drafts}
        with writers(self._store, *drafts) as opened:
            for (scope, own), writer in zip(drafts.items(), opened, strict=True):
                earlier = gone[scope].earlier_origin(writer, origin, own)
                if earlier != origin:
                    changes.remarks.append(f"Taken for the file that was at {earlier}.")
                syncing.save_file(writer, own, earlier, changes, allow_reset=self._allow_reset)

    def _drafts(self, scope: Scope, pieces: Iterable[Piece], name: str, origin: str) -> list[inputs.Draft]:
        """Give the pieces their source and origin, and check and screen them."""
        policy, drafts = self._store.policy(scope), []
        for piece in pieces:
            row = dict(piece.row)
            if piece.id is None:
                position = piece.place.within(name)
                row["source"] = f"{row['source']} ({position})" if "source" in row else position
            with at_place(piece.place):
                draft = inputs.draft(row, scope, policy)
            own = None if piece.id else origins.with_encoding(origin, piece.encoding)
            drafts.append(replace(draft, origin=own))
        return drafts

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

    def _gone_files(self, scope: Scope) -> GoneFiles:
        if scope not in self._gone:
            self._gone[scope] = GoneFiles(self._store, scope)
        return self._gone[scope]

    def _folder_around(self, note: Path) -> NotesFolder:
        """For a note that is imported without its folder, which still shows what was edited."""
        folder = note.parent.parent
        if folder not in self._around:
            listed = folder / notes_export.RECORDS_FILE
            self._around[folder] = NotesFolder(folder, read_file(listed).records if listed.is_file() else ())
        return self._around[folder]
