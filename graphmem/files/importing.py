"""Imports files and folders. Each file is saved whole or not at all, and a broken one stops no other."""

from __future__ import annotations

import asyncio
import logging
import os
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from graphmem import privacy
from graphmem.errors import AmbiguousScopeError, InvalidInputError
from graphmem.files import dates
from graphmem.files.chats.recognition import extras
from graphmem.files.chats.renamed import RenamedChats
from graphmem.files.chats.speakers import ATTACHMENT, Speakers
from graphmem.files.chats.turns import without_secrets
from graphmem.files.export_formats import records_in
from graphmem.files.fields import at_place, is_mem0_agent
from graphmem.files.json_parsing import TOO_DEEP
from graphmem.files.paths import FORMATS, RECORDS_FILE, absolute, origin_of, printable, walk
from graphmem.files.progress import stoppable, stopped_by, watched
from graphmem.files.readers import FileReader
from graphmem.files.saving import jsonl_exports, origins, syncing
from graphmem.files.saving.changes import Changes, HeldBack, Version, writers
from graphmem.files.saving.edited_exports import NotesFolder, apply_edits
from graphmem.files.saving.missing_files import MissingFiles
from graphmem.files.values import Contents, FileReport, ImportReport, Piece, Record, counts_of
from graphmem.ledger import inputs, records, scopes
from graphmem.ledger.inputs import Draft
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.store import Store
from graphmem.models.embedders import Embedders
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.statements.reader import Reader

PathLike = str | os.PathLike[str]
_REMARKS_SHOWN = 20
_IN_MEMORY = 10_000_000
_NO_SCOPE = "it names no scope. Import it apart, with --scope or --user."
_AN_AGENTS = "it is an agent's, and not the user's. With no scope, it gets its own."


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
    reader: Reader | None = None,
    stop: threading.Event | None = None,
) -> ImportReport:
    """Save what the files hold. With no scope, exports go back to the scopes that they name."""
    given = [absolute(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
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
        scope = scopes.named(scope)
    reader, speakers = reader or Reader(Embedders(store.settings)), Speakers(store, me)
    run = _Import(store, scope, encoding, date_order, allow_reset is True, reader, speakers)
    with stopped_by(stop):
        run.import_all(given)
    files = list(run.reports.values())
    if remark := speakers.remark():
        files[0] = replace(files[0], remarks=(*files[0].remarks, remark))
    return replace(ImportReport.of(files, run.skipped, run.written), speakers=speakers.candidates)


@dataclass
class _Import:
    _store: Store
    _scope: Scope | None
    _encoding: str | None
    _date_order: str | None
    _allow_reset: bool
    _reader: Reader
    _speakers: Speakers

    def __post_init__(self) -> None:
        self.reports: dict[Path, FileReport] = {}
        self.skipped: list[Path] = []
        self.written: dict[Scope, None] = {}
        self._folders: list[tuple[Scope, Path]] = []
        self._notes: dict[Path, NotesFolder] = {}
        self._retries: list[tuple[Path, str, bool]] = []
        self._missing_files = cache(partial(MissingFiles, self._store))
        self._renamed_chats = cache(partial(RenamedChats, self._store))
        # A note that is imported without its folder is still compared with the folder's records.
        self._notes_beside = cache(lambda folder: NotesFolder(folder, records_in(folder)))

    def import_all(self, paths: Sequence[Path]) -> None:
        for path in stoppable(paths):
            if path.is_relative_to(self._store.settings.root):
                self._fail(path, InvalidInputError("It is part of the store. Import an export instead."))
            elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where a parent may not be read)
                self._import_folder(path)
            elif path not in self.reports:
                self._import_file(path, path.name, False)
        # Another file may have given up a key since.
        for file in stoppable(list(self._retries)):
            self._import_file(*file)
        # Retiring comes last, since a file may only have moved.
        for folder, notes in self._notes.items():
            if not any(file.error and path.is_relative_to(folder) for path, file in self.reports.items()):
                self._retire(folder, partial(notes.retire_deleted, self._store, self._scope))
        for scope, folder in self._folders:
            self._retire(folder, partial(self._missing_files(scope).retire, folder, self.reports.values()))

    def _retire(self, folder: Path, retire: Callable[[bool], list[FileReport]]) -> None:
        try:
            self.reports |= {report.path: report for report in retire(self._allow_reset)}
        except HeldBack as error:
            self._fail(folder, error)

    def _import_folder(self, folder: Path) -> None:
        found = walk(folder, self._store.settings.root, lambda error: self._fail(Path(error.filename), error))
        paths = sorted(stoppable(found), key=lambda path: path.name != RECORDS_FILE)
        extra = extras(paths)
        wanted = [
            path
            for path in paths
            if path.suffix.lower() in FORMATS
            and extra.get(path) != "bookkeeping"
            and absolute(path).is_relative_to(folder)
        ]
        self.skipped += sorted(set(paths).difference(wanted))
        for path in watched("Importing", wanted, len(wanted)):
            if path.name == RECORDS_FILE:
                self._notes.setdefault(path.parent, NotesFolder(path.parent, ()))
            if path not in self.reports:
                self._import_file(path, path.relative_to(folder).as_posix(), path in extra)
        if not wanted:
            remark = "It has no file of a kind that graphmem reads."
            self.reports.setdefault(folder, FileReport(folder, remarks=(remark,)))
        if self._scope:
            self._folders.append((self._scope, folder))

    def _import_file(self, path: Path, name: str, is_attached: bool) -> None:
        changes = Changes()
        try:
            reader = FileReader(self._encoding, self._date_order, partial(self._last_import, path))
            parts = reader.parts(path, name, is_attached=is_attached)
            first = next(parts, Contents())
            if first.records:
                self._load_records(path, first.records, changes)
            elif first.pieces and first.pieces[0].id is not None:
                self._apply_edits(path, first, changes)
            else:
                parts = without_secrets(chain([first], parts), self._reader)
                self._sync(path, printable(name), parts, changes)
            self.reports[path] = changes.report(path)
        except (InvalidInputError, AmbiguousScopeError, OSError, RecursionError) as error:
            self._fail(path, error)
            if isinstance(error, syncing.KeysTaken):
                self._retries.append((path, name, is_attached))
            if isinstance(error, origins.Garbled) and (same := self._unchanged(path, origin_of(path))):
                remark = "It has not changed, and its encoding is not on record. To read it again, name that."
                self.reports[path] = FileReport(path, unchanged=same, remarks=(remark,))

    def _fail(self, path: Path, error: Exception) -> None:
        cause = TOO_DEEP if isinstance(error, RecursionError) else str(error)
        if isinstance(error, OSError):
            cause = f"It cannot be read: {error.strerror}. Check the path and its permissions."
        held_back = error.memories if isinstance(error, HeldBack) else 0
        self.reports[path] = FileReport(path, error=cause, held_back=held_back)

    def _memories_from(self, origin: str) -> Iterator[Version]:
        with self._store.database.read() as connection:
            stored = scopes.find(connection, self._scope) if self._scope else None
            if stored or not self._scope:
                yield from origins.current_from(connection, stored, origin)

    def _unchanged(self, path: Path, origin: str) -> int:
        """How many memories came from `origin`, or 0 if the file has been written since."""
        times = [row.recorded_at for row in self._memories_from(origin)]
        return len(times) if times and path.stat().st_mtime <= max(times) else 0

    def _last_import(self, path: Path, member: str) -> origins.LastImport:
        """A new file has that of a missing namesake, but its encoding only if it has not changed."""
        origin = origin_of(path)
        moved_from = self._missing_files(self._scope).namesakes(origin)[:1] if self._scope else []
        rows = self._memories_from(next(iter(moved_from), origin))
        own = (row for row in rows if not member or origins.is_from(row, f"/{member}"))
        return origins.LastImport.of(
            own, keeps_encoding=all(self._unchanged(path, old) for old in moved_from)
        )

    def _load_records(self, path: Path, lines: Sequence[Record], changes: Changes) -> None:
        owners = list(dict.fromkeys(map(records.scope_of, lines)))
        self._refuse_mixing(owners)
        jsonl_exports.load(self._store, lines, self._scope, changes)
        self.written |= dict.fromkeys([self._scope] if self._scope else owners)
        self._missing_files.cache_clear()
        self._renamed_chats.cache_clear()
        if path.name == RECORDS_FILE and path.parent in self._notes:
            notes = self._notes[path.parent] = NotesFolder(path.parent, lines)
            if self._scope is None:
                self._folders += [(scope, path.parent / name) for name, scope in notes.scopes.items()]

    def _apply_edits(self, path: Path, contents: Contents, changes: Changes) -> None:
        """Import a note or a table that graphmem exported."""
        changes.remarks += contents.remarks
        changes.encodings.add(contents.encoding)
        groups = self._by_scope(path, contents.pieces, set(), changes)
        drafts = {scope: self._drafts(scope, pieces) for scope, pieces in groups.items()}
        notes, exported = self._notes_above(path), None
        if FORMATS.get(path.suffix.lower()) == "markdown":
            exported = (notes or self._notes_beside(path.parent.parent)).claim(contents.pieces[0])
        with writers(self._store, *groups) as opened:
            for scope, writer in opened.items():
                for piece, draft in zip(groups[scope], drafts[scope], strict=True):
                    with at_place(piece.place):
                        apply_edits(writer, piece, draft, exported, changes, self._allow_reset)
        if notes and exported:  # The records file has counted it already.
            del changes.counts["unchanged"]
        self.written |= dict.fromkeys(groups)

    def _sync(self, path: Path, name: str, parts: Iterable[Contents], changes: Changes) -> None:
        """Make the memories from any other file match it."""
        origin, home = origin_of(path), self._default_scope(path)
        owners, unread, remarks = set[Scope](), dict[str, Contents](), list[tuple[str, str]]()
        with tempfile.SpooledTemporaryFile(_IN_MEMORY, dir=str(self._store.settings.root)) as file:
            drafts = defaultdict(lambda: syncing.Drafts(file), {home: syncing.Drafts(file)} if home else {})
            for part in parts:
                for scope, pieces in self._by_scope(path, part.pieces, owners, changes).items():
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
                    own.discard(member, privacy.screen(f"{name}/{member}", self._store.policy(scope)).text)
            changes.remarks += _summary(remarks)
            if not any(drafts.values()) and not unread:
                changes.remarks.append("It holds nothing to save.")
            missing = {scope: self._missing_files(scope) for scope in drafts}
            with writers(self._store, *drafts) as opened:
                for scope, writer in opened.items():
                    if (former := missing[scope].former_path(writer, origin, drafts[scope])) != origin:
                        changes.remarks.append(f"Taken for the file that was at {former}.")
                    syncing.save_file(writer, drafts[scope], former, changes, self._allow_reset)
        self.written |= dict.fromkeys(drafts)
        for member, part in unread.items():
            if part.is_attached:
                changes.remarks.append(f"Left out the attachment {member}: {part.error}")
            else:
                self._fail(path / member.lstrip("/"), InvalidInputError(part.error))

    def _file_drafts(
        self, scope: Scope, pieces: Sequence[Piece], part: Contents, name: str, origin: str
    ) -> list[Draft]:
        """With their source and origin and, in a user's scope, whether they are the user's words."""
        name, placed = f"{name}/{part.member}".rstrip("/"), []
        origin = origins.with_encoding(origin, part.encoding)
        for piece in pieces:
            row, position = dict(piece.row), piece.place.within(name)
            row["source"] = f"{row['source']} ({position})" if "source" in row else position
            if is_foreign := scope.private and part.is_attached and not piece.owner:
                # A pin would put it in every context, and a key could replace a memory of the user's.
                row |= {"key": None, "pinned": None, "speaker": ATTACHMENT, "thread": name[-200:]}
            placed.append(replace(piece, row=row, among_people=piece.among_people or is_foreign))
        drafts = [
            replace(self._speakers.attributed(scope, piece, draft), origin=origin)
            for piece, draft in zip(placed, self._drafts(scope, placed), strict=True)
        ]
        return self._renamed_chats(scope).under_first_names(drafts) if part.has_chat_ids else drafts

    def _drafts(self, scope: Scope, pieces: Sequence[Piece]) -> list[Draft]:
        policy, drafts = self._store.policy(scope), []
        for piece in watched("Checking", pieces, len(pieces)):
            with at_place(piece.place):
                drafts.append(inputs.draft(piece.row, scope, policy))
        return drafts

    def _by_scope(
        self, path: Path, pieces: Sequence[Piece], owners: set[Scope], changes: Changes
    ) -> dict[Scope, list[Piece]]:
        """`owners` gathers the scopes that the file names."""
        if pieces and (notes := self._notes_above(path)) and not notes.scopes:
            raise InvalidInputError(f"The {RECORDS_FILE} of its folder was not imported. Mend that first.")
        owners.update(piece.owner for piece in pieces if piece.owner and not is_mem0_agent(piece.owner))
        self._refuse_mixing(owners)
        home, groups = self._default_scope(path), defaultdict[Scope, list[Piece]](list)
        for piece in pieces:
            scope = self._scope or piece.owner or home
            if scope is None and not owners:
                raise InvalidInputError(
                    "It names no scope. Say where it goes, with --scope or --user (scope=)."
                )
            if scope is None or (scope.private and scope != piece.owner and is_mem0_agent(piece.owner)):
                changes.left_alone[_AN_AGENTS if scope else _NO_SCOPE] += 1
            else:
                groups[scope].append(piece)
        return groups

    def _notes_above(self, path: Path) -> NotesFolder | None:
        return next(filter(None, map(self._notes.get, path.parents)), None)

    def _default_scope(self, path: Path) -> Scope | None:
        """The import's or, among exported notes, that of the file's subfolder."""
        notes = self._notes_above(path)
        return self._scope or (notes.scopes.get(path.parent.name) if notes else None)

    def _refuse_mixing(self, owners: Iterable[Scope]) -> None:
        private = [scope.private for scope in owners]
        if self._scope and len(private) > 1 and any(private):
            raise InvalidInputError(
                f"It holds {len(private)} scopes, and a user's private memories must not mix with others. "
                "Import it with no scope, and each goes to its own."
            )


def _summary(remarks: Sequence[tuple[str, str]]) -> list[str]:
    """The remarks on the files in a ZIP file, each with its file's name or, if there are many, a count."""
    if len(remarks) <= _REMARKS_SHOWN:
        return [f"{member}: {remark}" if member else remark for member, remark in remarks]
    common = Counter(remark for member, remark in remarks if member).most_common(_REMARKS_SHOWN)
    counted = [f"{remark} ({times:,} files)" if times > 1 else remark for remark, times in common]
    return counted + [remark for member, remark in remarks if not member]
