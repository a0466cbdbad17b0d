"""Imports the texts of a plain Cognee store. Cognee is not run, and its store is not written to."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from sqlalchemy import select

from graphmem.errors import AmbiguousScopeError, InvalidInputError
from graphmem.files.decoding import decode, unix_lines
from graphmem.files.documents.blocks import to_pieces
from graphmem.files.documents.markdown import markdown_blocks
from graphmem.files.limits import check_size, size_of
from graphmem.files.paths import absolute
from graphmem.files.saving.changes import Changes, writers
from graphmem.files.values import FileReport, ImportReport
from graphmem.ledger import inputs, scopes
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.store import Store
from graphmem.scope import Scope

_Dates = dict[tuple[str, str | None], float]
_CATALOGUE = "cognee_db"
_DEFAULT_USER = "default_user@example.com"
_LONGEST_NOTE = 4000  # Characters. A longer text, or a file, is split as `import` splits a document.
# Cognee files everyone's sessions, and what it learns from them, under the same few node sets.
_PERSONAL = {"user_sessions_from_cache", "agent_trace_feedbacks", "session_learnings", "user_preferences"}
_SESSION_LABEL = re.compile(r"\n\n(Question|Answer): ")
_DEPTH = 3
_PASSED_OVER = {"node_modules", ".git", "__pycache__"}


class _Item(NamedTuple):
    """A row of Cognee's table `data`, with the names of its owner and its datasets."""

    row: Mapping[str, Any]
    owner: str
    datasets: Sequence[str]

    @property
    def node_sets(self) -> list[str]:
        value = self.row.get("node_set")
        while isinstance(value, str):  # It is JSON inside JSON.
            value = json.loads(value)
        return list(map(str, value or ()))

    @property
    def is_personal(self) -> bool:
        return not _PERSONAL.isdisjoint(self.node_sets)


def import_cognee(store: Store, folder: object, scope: ScopeLike | None) -> ImportReport:
    """Each text is saved whole or not at all, and one that cannot be read stops no other."""
    top = absolute(folder)
    catalogue = _find_catalogue(top)
    items = _read_catalogue(catalogue)
    into = None if scope is None else scopes.named(scope)
    if scope is not None:
        store.policy(scope)  # A misspelled scope is the whole call's error.
    has_users = len({item.owner for item in items}) > 1
    if into and (has_users or len({tuple(item.datasets) for item in items if item.is_personal}) > 1):
        raise InvalidInputError(
            "This Cognee store has several users, or several datasets of sessions, whose texts must not mix. "
            "Import it with no scope, and each user's go to a private scope."
        )
    files = _text_files(top, catalogue)
    reports: list[FileReport] = []
    written: dict[Scope, None] = {}
    dates: dict[Scope, _Dates] = {}
    for item in items:
        path = _path_of(item, files)
        try:
            targets = [into] if into else _scopes_of(item, has_users)
            reports.append(_save(store, item, path, targets, dates))
            written |= dict.fromkeys(targets)
        except OSError as error:
            fix = "Name a folder that holds Cognee's data folder (.data_storage) too."
            reports.append(FileReport(path, error=f"Its text cannot be read: {error.strerror}. {fix}"))
        except (InvalidInputError, AmbiguousScopeError) as error:
            reports.append(FileReport(path, error=str(error)))
    empty = FileReport(catalogue, remarks=("It holds no texts.",))
    return ImportReport.of(reports or [empty], (), written)


def _save(
    store: Store, item: _Item, path: Path, targets: Sequence[Scope], dates: dict[Scope, _Dates]
) -> FileReport:
    check_size(size_of(path))
    data = path.read_bytes()
    # The catalogue may name any file. Only the one that Cognee wrote has this hash.
    stored = {item.row.get("raw_content_hash"), item.row.get("content_hash")}
    forms = (data, data.replace(b"\r\n", b"\n"))  # Windows and Git change line ends.
    if stored.isdisjoint(hashlib.md5(form, usedforsecurity=False).hexdigest() for form in forms):
        raise InvalidInputError(
            "It is not the text that Cognee stored. Import the file itself if you want it."
        )
    text = unix_lines(decode(data)[0])
    name = str(item.row["name"])
    is_note = bool(re.fullmatch("text_[0-9a-f]{32}", name)) and len(text) <= _LONGEST_NOTE
    texts = [text] if is_note else [piece.row["text"] for piece in to_pieces(markdown_blocks(text))]
    shared = {
        "at": item.row["created_at"],
        "source": "Cognee" if is_note else f"{name} (Cognee)",
        "metadata": {"cognee_datasets": list(item.datasets), "cognee_node_sets": item.node_sets},
    }
    session, *said = _SESSION_LABEL.split(text) if item.is_personal else [text]
    turns = [
        {"text": words.strip(), "speaker": "user" if label == "Question" else "assistant", "kind": "episodic"}
        | {"thread": session.removeprefix("Session ID: ")[:200] or None}
        for label, words in zip(said[::2], said[1::2], strict=True)
    ]
    rows = [row | shared for row in turns or [{"text": each} for each in texts] if str(row["text"]).strip()]
    drafts = {scope: inputs.drafts(rows, scope, store.policy(scope)) for scope in targets}
    changes = Changes(() if rows else ["It holds nothing to save."])
    with writers(store, *targets) as opened:
        for scope, writer in opened.items():
            if scope not in dates:
                dates[scope] = _dates_in(writer)
            for draft in drafts[scope]:
                at = dates[scope].get((draft.text, draft.source), draft.at)
                changes.saved(writer, writer.save(replace(draft, at=at)), None)
    return changes.report(path)


def _dates_in(writer: Writer) -> _Dates:
    """From earlier imports. A notebook that prunes and adds again gives the same text a new date."""
    earlier = select(versions.c.text, versions.c.source, versions.c.at).where(
        versions.c.scope_id == writer.stored.id, versions.c.source.contains("Cognee")
    )
    return {(row.text, row.source): row.at for row in writer.connection.execute(earlier)}


def _scopes_of(item: _Item, has_users: bool) -> list[Scope]:
    if has_users and item.owner != _DEFAULT_USER:
        return [Scope.user(item.owner)]
    if item.is_personal:
        return [Scope.user(name) for name in item.datasets or ["main_dataset"]]
    return list(dict.fromkeys(map(Scope, item.node_sets or item.datasets or ["main_dataset"])))


def _walk(top: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(top):
        is_deep = len(Path(parent).relative_to(top).parts) >= _DEPTH
        folders[:] = [] if is_deep else sorted(set(folders) - _PASSED_OVER)
        yield from (Path(parent, name) for name in names)


def _find_catalogue(top: Path) -> Path:
    found = [top] if top.is_file() else [path for path in _walk(top) if path.name == _CATALOGUE]
    if len(found) > 1:
        raise InvalidInputError(
            f"{top} holds several Cognee stores. Name one, such as {found[0].parents[1]}."
        )
    if not found:
        raise InvalidInputError(
            f"There is no Cognee store in {top}: no file {_CATALOGUE}. Name the folder that holds "
            ".cognee_system and .data_storage. Unless you chose others, that is Cognee's own, in "
            "site-packages. A catalogue on PostgreSQL is not read."
        )
    return found[0]


def _read_catalogue(catalogue: Path) -> list[_Item]:
    """From a copy, since SQLite writes beside a database even to read it."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            for suffix in ("", "-wal", "-journal"):
                if Path(f"{catalogue}{suffix}").exists():
                    shutil.copyfile(f"{catalogue}{suffix}", Path(folder, f"copy{suffix}"))
            with closing(sqlite3.connect(Path(folder, "copy"))) as database:
                return _items(database)
        except (OSError, sqlite3.Error) as error:
            raise InvalidInputError(
                f"{catalogue} cannot be read as Cognee's catalogue ({error}). Stop Cognee, and try again."
            ) from None


def _items(database: sqlite3.Connection) -> list[_Item]:
    owners = dict(database.execute("SELECT id, email FROM users"))
    names = dict(database.execute("SELECT id, name FROM datasets"))
    datasets: defaultdict[str, list[str]] = defaultdict(list)
    # Cognee 0.4 lists a text's datasets in a table. Cognee 1.6 has a row for each.
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'dataset_data'").fetchone():
        for data_id, dataset_id in database.execute("SELECT data_id, dataset_id FROM dataset_data"):
            datasets[data_id].append(dataset_id)
    database.row_factory = sqlite3.Row
    rows = [dict(row) for row in database.execute("SELECT * FROM data ORDER BY created_at, id")]
    return [
        _Item(
            row,
            owners.get(row["owner_id"], _DEFAULT_USER),
            [names[id] for id in (*datasets[row["id"]], row.get("dataset_id")) if id in names],
        )
        for row in rows
    ]


def _text_files(top: Path, catalogue: Path) -> dict[str, Path]:
    """By name. The catalogue has the paths from before the store was moved or copied."""
    beside = (parent / name for parent in catalogue.parents[:3] for name in (".data_storage", "data"))
    return {path.name: path for folder in (*beside, top) for path in _walk(folder)}


def _path_of(item: _Item, files: Mapping[str, Path]) -> Path:
    recorded = re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", unquote(str(item.row["raw_data_location"])))
    return files.get(re.split(r"[/\\]", recorded)[-1], Path(recorded))
