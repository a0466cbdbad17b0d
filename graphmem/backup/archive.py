"""A whole store as one archive: a zip of JSON Lines, the same from SQLite and PostgreSQL."""

from __future__ import annotations

import json
import logging
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate, chain
from pathlib import Path
from typing import IO, Any

from filelock import FileLock
from sqlalchemy import Connection, select

from graphmem.atomic import replacing
from graphmem.engine.environment import cognee_folder
from graphmem.errors import InvalidInputError, StorageError
from graphmem.index import restoring
from graphmem.ledger import deleting, records, recovery, scopes
from graphmem.ledger.schema import audit, snapshots
from graphmem.ledger.sessions.rows import SessionRows
from graphmem.ledger.store import Store

_MANIFEST = "graphmem-backup.jsonl"
_AUDIT_FIELDS = ("at", "action", "scope_key", "memories", "subject")
_log = logging.getLogger("graphmem")


def backup(store: Store, target: str | os.PathLike[str]) -> str:
    """Write the archive, whole or not at all. Returns where it is."""
    path = Path(target).expanduser().resolve()
    if path.is_relative_to(store.settings.root):
        raise InvalidInputError("Put the backup outside the root: erase could not reach a copy inside it.")
    if path.exists() and not _is_backup(path):
        raise InvalidInputError(f"{path} exists and is not a graphmem backup. Choose another file name.")
    try:
        with replacing(path) as draft, draft.open("wb") as file:
            write_archive(store, file)
    except OSError as error:
        raise StorageError(
            f"Cannot write the backup {path}: {error.strerror}. Choose another place."
        ) from error
    return str(path)


def restore(store: Store, source: str | os.PathLike[str]) -> int:
    path = Path(source).expanduser()
    try:
        with path.open("rb") as file:
            return read_archive(store, file)
    except OSError as error:
        raise InvalidInputError(
            f"Cannot read the backup {path}: {error.strerror}. Check the path or the snapshot's id."
        ) from error


def write_archive(store: Store, file: IO[bytes]) -> None:
    with store.database.read() as connection, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:

        def write(name: str, lines: Iterable[Mapping[str, Any]]) -> None:
            with archive.open(name, "w", force_zip64=True) as member:
                for line in lines:
                    member.write(json.dumps(dict(line), ensure_ascii=False).encode() + b"\n")

        kept = [row._asdict() for row in connection.execute(select(snapshots))]
        log = connection.execute(select(*audit.c[_AUDIT_FIELDS]).order_by(audit.c.id))
        write(_MANIFEST, [{"format": records.FORMAT, "snapshots": kept, "audit": [r._asdict() for r in log]}])
        covered, session_rows = scopes.every(connection), SessionRows(store, connection)
        sessions = (record for stored in covered for record in session_rows.dump(stored.scope))
        write("records.jsonl", chain(records.dump(connection, covered, index=True), sessions))
        for snapshot in kept:
            write(f"snapshots/{snapshot['id']}.jsonl", deleting.records_of(connection, snapshot["id"]))


def read_archive(store: Store, file: IO[bytes]) -> int:
    """Add what the store lacks, in one transaction. Returns how many memories that was."""
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = next(_lines(archive, _MANIFEST))
            if manifest["format"] > records.FORMAT:
                raise InvalidInputError("This backup was written by a newer graphmem. Upgrade to restore it.")
            with _write_or_replace(store) as connection:
                restored = restoring.restore(store, connection, _lines(archive, "records.jsonl"))
                _read_history(connection, archive, manifest)
                deleting.log(connection, "restore", None, restored, "backup")
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, json.JSONDecodeError) as error:
        raise InvalidInputError(
            f"This is not a graphmem backup, or it is damaged ({type(error).__name__}). "
            "Nothing was restored. For an export, use `graphmem import`."
        ) from error
    return restored


@contextmanager
def _write_or_replace(store: Store) -> Iterator[Connection]:
    """A write to the ledger or, if that is lost, to a new one in its place."""
    database, settings = store.database, store.settings
    if database.is_lost():
        try:
            with FileLock(settings.root / "restore.lock"):
                if database.is_lost():  # Else another restore came first.
                    with database.replacing() as connection:
                        yield connection
                        if settings.database_url:
                            recovery.drop_cognee_schemas(connection, settings.database_schema)
                        elif cognee_folder(settings).exists():
                            shutil.rmtree(cognee_folder(settings))
                    for folder in recovery.set_aside_earlier(settings.root):
                        _log.warning("The damaged ledger is kept in %s.", folder)
                    return
        except OSError as error:
            raise StorageError(
                f"Cannot make a new ledger in {settings.root}: {error.strerror}. Restore into another root."
            ) from error
    with database.write() as connection:
        yield connection


def _read_history(connection: Connection, archive: zipfile.ZipFile, manifest: Mapping[str, Any]) -> None:
    present = set(connection.scalars(select(snapshots.c.id)))
    for snapshot in manifest["snapshots"]:
        if snapshot["id"] not in present:
            lines = _lines(archive, f"snapshots/{snapshot['id']}.jsonl")
            keyed = ((records.scope_of(record).node_set, record) for record in lines)
            deleting.take_snapshot(connection, snapshot["scope_key"], keyed, snapshot["id"], snapshot["at"])
    _merge_audit(connection, manifest["audit"])


def _merge_audit(connection: Connection, entries: Iterable[Mapping[str, Any]]) -> None:
    """Interleave two logs by time. Each keeps its own order, also where its clock went back."""
    ours = list(map(tuple, connection.execute(select(*audit.c[_AUDIT_FIELDS]).order_by(audit.c.id))))
    theirs = [tuple(entry[name] for name in _AUDIT_FIELDS) for entry in entries]
    if not (new := set(theirs) - set(ours)):
        return

    def timed(log: list[tuple[Any, ...]]) -> Iterable[tuple[float, tuple[Any, ...]]]:
        return zip(accumulate((entry[0] for entry in log), max), log, strict=True)

    merged = sorted([*timed(ours), *(pair for pair in timed(theirs) if pair[1] in new)], key=lambda p: p[0])
    connection.execute(audit.delete())
    connection.execute(audit.insert(), [dict(zip(_AUDIT_FIELDS, entry, strict=True)) for _, entry in merged])


def _lines(archive: zipfile.ZipFile, name: str) -> Iterator[dict[str, Any]]:
    with archive.open(name) as member:
        yield from map(json.loads, member)


def _is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()
