"""Imports files and folders. Each file is saved whole or not at all, and a broken one stops no other."""

from __future__ import annotations

import asyncio
import logging
import os
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from graphmem import privacy, validity
from graphmem.errors import AmbiguousScopeError, InvalidInputError
from graphmem.files import dates, edited_exports, jsonl_import, notes_export, origins, syncing
from graphmem.files.changes import Changes, HeldBack, writers
from graphmem.files.chats.exports import extras
from graphmem.files.chats.speakers import ATTACHMENT, Speakers
from graphmem.files.chats.turns import without_secrets
from graphmem.files.fields import at_place, is_no_person
from graphmem.files.folders import absolute, origin_of, printable, walk
from graphmem.files.json_files import TOO_DEEP
from graphmem.files.missing_files import GoneFiles
from graphmem.files.notes_import import NotesFolder
from graphmem.files.progress import checkpoint, stoppable, stopped_by, watched
from graphmem.files.readers import FORMATS, FileReader, read_file
from graphmem.files.row_keys import Version
from graphmem.files.values import Contents, FileReport, ImportReport, Piece, Record, counts_of
from graphmem.ledger import inputs, records, scopes
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.store import Store
from graphmem.models.embedders import Embedders
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.statements.reader import Reader

PathLike = str | os.PathLike[str]
_REMARKS_SHOWN = 20
_IN_MEMORY = 10_000_000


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
    me: str | Sequence[str] | None = None,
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
    speakers = Speakers(store, me)
    run = _Import(store, named, encoding, date_order, allow_reset is True, screen_message, reader, speakers)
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
    _speakers: Speakers

    def __post_init__(self) -> None:
        self._gone: dict[Scope, GoneFiles] = {}
        self._written: dict[Scope, None] = {}
        self._notes: dict[Path, NotesFolder] = {}
        self._around: dict[Path, NotesFolder] = {}
        self._folders: list[tuple[Scope, Path]] = []
        self._reports: dict[Path, FileReport] = {}
        self._skipped: list[Path] = []
        self._second_tries: dict[Path, str] = {}
        self._attached: set[Path] = set()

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
        files = list(self._reports.values())
        if remark := self._speakers.remark():
            files[0] = replace(files[0], remarks=(*files[0].remarks, remark))
        return replace(
            ImportReport.of(files, self._skipped, self._written), speakers=self._speakers.unsettled
        )

    def _import_folder(self, folder: Path) -> None:
        found = walk(folder, self._store.settings.root, lambda error: self._fail(Path(error.filename), error))
        paths = sorted(stoppable(found), key=lambda path: path.name != notes_export.RECORDS_FILE)
        extra, readable = extras(paths), False
        self._attached.update(extra)
        for path in watched("Importing", paths, len(paths)):
            is_wanted = path.suffix.lower() in FORMATS and extra.get(path) != "bookkeeping"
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
        changes = Changes()
        try:
            reader = FileReader(self._encoding, self._date_order, partial(self._last_import, path))
            parts = reader.parts(path, name, is_attached=path in self._attached)
            first = next(parts, Contents())
            if first.records:
                self._load(path, first.records, changes)
            elif first.pieces and first.pieces[0].id is not None:
                self._take_back(path, first, changes)
            else:
                self._sync(
                    path, printable(name), without_secrets(chain([first], parts), self._reader), changes
                )
            self._reports[path] = changes.report(path)
        except (InvalidInputError, AmbiguousScopeError, OSError, RecursionError) as error:
            self._fail(path, error)
            if isinstance(error, syncing.KeysTaken):
                self._second_tries[path] = name
            if isinstance(error, origins.Garbled) and (same := self._unchanged(path, origin_of(path))):
                remark = "It has not changed, and its encoding is not on record. To read it again, name that."
                self._reports[path] = FileReport(path, unchanged=same, remarks=(remark,))

    def _earlier(self, origin: str) -> Iterator[Version]:
        with self._store.database.read() as connection:
            stored = scopes.find(connection, self._scope) if self._scope else None
            if stored or not self._scope:
                yield from filter(validity.is_current, origins.from_file(connection, stored, origin))

    def _unchanged(self, path: Path, origin: str) -> int:
        """How many memories came from there, if the file has not been written since."""
        times = [row.recorded_at for row in self._earlier(origin)]
        return len(times) if times and path.stat().st_mtime <= max(times) else 0

    def _last_import(self, path: Path, member: str) -> origins.LastImport:
        """Of the file, or for one that is new here of a file of its name that has gone."""
        origin = origin_of(path)
        moved_from = self._gone_files(self._scope).namesakes(origin)[:1] if self._scope else []
        rows = self._earlier(next(iter(moved_from), origin))
        last = origins.LastImport.of(row for row in rows if member in (row.source or ""))
        return replace(last, encoding=None) if moved_from and not self._unchanged(path, *moved_from) else last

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

    def _notes_folder(self, path: Path, pieces: Sequence[Piece]) -> tuple[NotesFolder | None, Scope | None]:
        """The exported folder that a file is in, if any, and the scope for what names none."""
        found = next((self._notes[parent] for parent in path.parents if parent in self._notes), None)
        if pieces and found and not found.scopes:
            raise InvalidInputError(
                f"The {notes_export.RECORDS_FILE} of its folder was not imported. Mend that first."
            )
        return found, self._scope or (found.scopes.get(path.parent.name) if found else None)

    def _take_back(self, path: Path, contents: Contents, changes: Changes) -> None:
        """A note or a table that graphmem exported."""
        found, home = self._notes_folder(path, contents.pieces)
        changes.remarks += contents.remarks
        changes.encodings.add(contents.encoding)
        groups = self._by_scope(contents.pieces, home, set(), changes)
        drafts = {scope: list(self._drafts(scope, group)) for scope, group in groups.items()}
        is_note = FORMATS.get(path.suffix.lower()) == "markdown"
        exported = (found or self._folder_around(path)).claim(contents.pieces[0]) if is_note else None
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

    def _sync(self, path: Path, name: str, parts: Iterable[Contents], changes: Changes) -> None:
        origin, home = origin_of(path), self._notes_folder(path, ())[1]
        owners, unread, remarks = set[Scope](), dict[str, Contents](), list[tuple[str, str]]()
        with tempfile.SpooledTemporaryFile(_IN_MEMORY, dir=str(self._store.settings.root)) as file:
            drafts = defaultdict(lambda: syncing.Drafts(file), {home: syncing.Drafts(file)} if home else {})
            for part in parts:
                self._notes_folder(path, part.pieces)
                for scope, pieces in self._by_scope(part.pieces, home, owners, changes).items():
                    try:
                        drafts[scope].add(part.member, self._file_drafts(scope, pieces, part, name, origin))
                    except InvalidInputError as error:
                        if not part.member:
                            raise
                        part = replace(part, error=str(error))
                    if scope.private and part.is_attached:
                        remarks.append((part.member, "Saved as an attachment, and not as the user's words."))
                if part.error:
                    unread.setdefault(part.member, part)
                remarks += ((part.member, remark) for remark in part.remarks)
                changes.encodings.add(part.encoding)
            for member in unread:
                for scope, own in drafts.items():
                    own.discard(member, privacy.screen(member, self._store.policy(scope)).text)
            changes.remarks += _summary(remarks)
            if not any(drafts.values()) and not unread:
                changes.remarks.append("It holds nothing to save.")
            self._save(origin, drafts, changes)
        for member, part in unread.items():
            if part.is_attached:
                changes.remarks.append(f"Left out the attachment {member}: {part.error}")
            else:
                self._reports[path / member.lstrip("/")] = FileReport(
                    path / member.lstrip("/"), error=part.error
                )

    def _save(self, origin: str, drafts: Mapping[Scope, syncing.Drafts], changes: Changes) -> None:
        gone = {scope: self._gone_files(scope) for scope in drafts}
        with writers(self._store, *drafts) as opened:
            for (scope, own), writer in zip(drafts.items(), opened, strict=True):
                earlier = gone[scope].earlier_origin(writer, origin, own)
                if earlier != origin:
                    changes.remarks.append(f"Taken for the file that was at {earlier}.")
                syncing.save_file(writer, own, earlier, changes, allow_reset=self._allow_reset)
        self._written |= dict.fromkeys(drafts)

    def _file_drafts(
        self, scope: Scope, pieces: Sequence[Piece], part: Contents, name: str, origin: str
    ) -> list[inputs.Draft]:
        """With their source and origin, and in a user's scope with whose words they are."""
        name, origin, placed = (
            f"{name}/{part.member}".rstrip("/"),
            origins.with_encoding(origin, part.encoding),
            [],
        )
        for piece in pieces:
            row, position = dict(piece.row), piece.place.within(name)
            row["source"] = f"{row['source']} ({position})" if "source" in row else position
            if is_foreign := scope.private and part.is_attached and not piece.owner:
                # A pin would have it told in every turn, and a key could replace a memory of the user's.
                row = {field: value for field, value in row.items() if field not in ("key", "pinned")}
                row |= {"speaker": ATTACHMENT, "thread": name[-200:]}
            placed.append(replace(piece, row=row, among_people=piece.among_people or is_foreign))
        return [
            replace(self._speakers.attributed(scope, piece, draft), origin=origin)
            for piece, draft in zip(placed, self._drafts(scope, placed), strict=True)
        ]

    def _drafts(self, scope: Scope, pieces: Sequence[Piece]) -> Iterator[inputs.Draft]:
        policy = self._store.policy(scope)
        for piece in watched("Checking", pieces, len(pieces)):
            with at_place(piece.place):
                draft = inputs.draft(piece.row, scope, policy)
            yield draft

    def _by_scope(
        self, pieces: Sequence[Piece], home: Scope | None, owners: set[Scope], changes: Changes
    ) -> dict[Scope, list[Piece]]:
        """`owners` gathers the scopes that the file names."""
        owners.update(piece.owner for piece in pieces if piece.owner and not is_no_person(piece.owner))
        self._check_one_owner(owners)
        groups: dict[Scope, list[Piece]] = defaultdict(list)
        for piece in pieces:
            scope = self._scope or piece.owner or home
            if scope is None and not owners:
                raise InvalidInputError(
                    "It names no scope. Say where it goes, with --scope or --user (scope=)."
                )
            if scope is None:
                changes.left_alone["it names no scope. Import it apart, with --scope or --user."] += 1
            elif scope.private and scope != piece.owner and is_no_person(piece.owner):
                changes.left_alone[
                    "it is an agent's, and not the user's. With no scope, it gets its own."
                ] += 1
            else:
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


def _summary(remarks: Sequence[tuple[str, str]]) -> list[str]:
    """Of a ZIP file, each with the name of the file that it is about, or else counted."""
    if len(remarks) <= _REMARKS_SHOWN:
        return [f"{member}: " * bool(member) + remark for member, remark in remarks]
    common = Counter(remark for member, remark in remarks if member).most_common(_REMARKS_SHOWN)
    counted = [remark + f" ({times:,} files)" * (times > 1) for remark, times in common]
    return counted + [remark for member, remark in remarks if not member]
