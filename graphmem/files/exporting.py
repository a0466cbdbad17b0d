"""Writes JSON Lines, CSV or Markdown notes. An export appears whole, and replaces only an earlier one."""

from __future__ import annotations

import csv
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sqlalchemy import Connection, select

from graphmem.atomic import replacing
from graphmem.errors import InvalidInputError, StorageError
from graphmem.files import export_formats as formats
from graphmem.files.decoding import unix_lines
from graphmem.files.paths import RECORDS_FILE, absolute
from graphmem.files.values import ExportReport, Record
from graphmem.ledger import inputs, records
from graphmem.ledger.schema import snapshot_records
from graphmem.ledger.scopes import ScopeLike, every, named
from graphmem.ledger.sessions.rows import SessionRows
from graphmem.ledger.store import Store

FORMATS = ("jsonl", "csv", "markdown")
_BY_ENDING = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", "": "markdown"}
# Excel reads a CSV as UTF-8 only if it starts with a byte-order mark.
_STARTS = {"jsonl": formats.JSONL_START, "csv": ("\ufeff" + ",".join(formats.CSV_COLUMNS)).encode()}
_LEFT_OUT = {
    "jsonl": (),
    "csv": ("A CSV leaves out earlier, expired and forgotten versions, and sessions. A .jsonl has them.",),
    "markdown": (
        "The notes leave out earlier, expired and forgotten versions, and sessions. "
        f"Those are in {RECORDS_FILE}, beside them.",
    ),
}
_LEFT_BY_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini")


def export(
    store: Store,
    path: str | os.PathLike[str],
    scopes: Sequence[ScopeLike] | None = None,
    format: str | None = None,
) -> ExportReport:
    """Write the named scopes, or else the whole store with its private scopes."""
    target = absolute(path)
    if target.is_relative_to(store.settings.root):
        raise InvalidInputError(f"{target} is inside the store. Export to a place outside it.")
    format = _format_of(target) if format is None else inputs.choice(format, "The format", FORMATS)
    store.status(scopes)  # An unknown scope is refused before anything is written.
    try:
        if target.exists():
            _check_replaceable(target, format)
        with replacing(target) as draft, store.database.read() as connection:
            # A CSV needs no sessions, and so no Redis.
            counts = _write(draft, format, _records(store, connection, scopes, with_sessions=format != "csv"))
            remarks = (*_LEFT_OUT[format], *_in_snapshots(connection, scopes))
    except OSError as error:
        raise StorageError(
            f"Cannot write {target}: {error.strerror}. Nothing was replaced. Choose another place."
        ) from error
    versions = counts["live" if format == "csv" else "memory"]
    return ExportReport(target, format, counts["scope"], counts["live"], versions, counts["session"], remarks)


def export_text(store: Store, scope: ScopeLike) -> str:
    with store.database.read() as connection:
        return "".join(map(formats.json_line, _records(store, connection, [scope], with_sessions=True)))


def _records(
    store: Store, connection: Connection, scopes: Sequence[ScopeLike] | None, *, with_sessions: bool
) -> Iterator[Record]:
    covered, rows = every(connection, scopes), SessionRows(store, connection)
    yield from records.dump(connection, covered)
    yield from (line for stored in covered if with_sessions for line in rows.dump(stored.scope))


def _in_snapshots(connection: Connection, scopes: Sequence[ScopeLike] | None) -> Iterator[str]:
    kept = snapshot_records.c
    query = select(kept.snapshot_id).where(kept.record.not_like('{"type": "scope"%'))
    if scopes is not None:
        query = query.where(kept.scope_key.in_([named(scope).node_set for scope in scopes]))
    if ids := sorted(connection.scalars(query.distinct())):
        yield f"It leaves out what resets keep in snapshots: {', '.join(ids)}. Restore them to export that."


def _format_of(target: Path) -> str:
    if os.path.isdir(target):  # noqa: PTH112 (Path.is_dir raises where a parent may not be read)
        return "markdown"
    if target.suffix.lower() not in _BY_ENDING:
        raise InvalidInputError(
            f"The name {target.name!r} does not say which format to write. End it with .jsonl or .csv, "
            "name a folder for Markdown notes, or give --format."
        )
    return _BY_ENDING[target.suffix.lower()]


def _check_replaceable(target: Path, format: str) -> None:
    if format == "markdown" and target.is_dir():
        return _check_folder(target)
    if format != "markdown" and target.is_file():
        with target.open("rb") as file:
            if file.read(len(_STARTS[format])) in (b"", _STARTS[format]):
                return
    raise InvalidInputError(f"{target} exists and is no {format} export. Remove it, or choose another name.")


def _check_folder(target: Path) -> None:
    """Refuse unless every file in the folder is just as an export wrote it."""
    if Path.cwd().is_relative_to(target):
        raise InvalidInputError(
            "An export replaces its whole folder, so it cannot be the working folder. Name a new one."
        )
    listed = target / RECORDS_FILE
    try:
        lines = formats.records_in(target)
        notes = {target / formats.note_path(line): line for line in lines if line.get("state") == "current"}
    except (InvalidInputError, KeyError, TypeError):
        notes, listed = {}, target
    for path in sorted(target.rglob("*")):
        if path == listed or path.name in _LEFT_BY_FILE_MANAGERS or (path.is_dir() and not path.is_symlink()):
            continue
        found = path.read_bytes().decode(errors="replace") if path in notes else None
        if found is None or unix_lines(found) != unix_lines(formats.note_text(notes[path])):
            cause = "is not from an export" if found is None else "was edited"
            raise InvalidInputError(
                f"{path} {cause}, and an export replaces the whole folder. Export to a new folder."
            )


def _write(path: Path, format: str, lines: Iterable[Record]) -> Counter[str]:
    """Returns how many records there were of each type, and how many were "live"."""
    counts: Counter[str] = Counter()
    if format == "markdown":
        path.mkdir()
        path /= RECORDS_FILE
    with path.open("w", encoding="utf-8", newline="") as file:
        if format == "csv":
            file.write(f"{_STARTS['csv'].decode()},{formats.CHECK_COLUMN}\r\n")
        for line in lines:
            counts.update({line["type"]: 1, "live": (live := formats.is_current(line))})
            if format != "csv":
                file.write(formats.json_line(line))
            elif live:
                # All in quotes, or a spreadsheet that splits at semicolons could start a formula in mid-cell.
                csv.writer(file, quoting=csv.QUOTE_ALL).writerow(formats.csv_cells(line))
            if format == "markdown" and live:
                note = path.parent / formats.note_path(line)
                note.parent.mkdir(exist_ok=True)
                note.write_text(formats.note_text(line), encoding="utf-8", newline="")
    return counts
