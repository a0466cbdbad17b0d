"""A whole store as one archive: a zip of JSON Lines, the same from SQLite and PostgreSQL."""

from __future__ import annotations

import functools
import heapq
import json
import logging
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from filelock import FileLock
from sqlalchemy import Connection, select

from graphmem.access import Author
from graphmem.atomic import replacing
from graphmem.engine.environment import cognee_folder
from graphmem.errors import InvalidInputError, StorageError
from graphmem.index import restoring
from graphmem.ledger import audit, migrations, records, schema, scopes, snapshots
from graphmem.ledger.root_marker import damaged_ledgers
from graphmem.ledger.schema import former_names
from graphmem.ledger.sessions.rows import SessionRows
from graphmem.ledger.store import Store
from graphmem.scope import Scope

_MANIFEST = "graphmem-backup.jsonl"
_AUDIT_FIELDS = ("at", "action", "scope_key", "memories", "subject", "author", "author_key")
_AUDIT = select(*schema.audit.c[_AUDIT_FIELDS]).order_by(schema.audit.c.id)
# A rename or an erasure changes an entry's other fields.
_AUDIT_IDENTITY = itemgetter("at", "action", "memories", "subject")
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

        kept = [row._asdict() for row in connection.execute(select(schema.snapshots))]
        names = connection.execute(select(former_names.c.key, schema.scopes.c.key).join(schema.scopes))
        history = {"snapshots": kept, "audit": [row._asdict() for row in connection.execute(_AUDIT)]}
        write(_MANIFEST, [{"format": records.FORMAT, **history, "former_names": dict(names.tuples().all())}])
        covered, session_rows = scopes.every(connection), SessionRows(store, connection)
        sessions = (record for stored in covered for record in session_rows.dump(stored.scope))
        write("records.jsonl", chain(records.dump(connection, covered, index=True), sessions))
        for snapshot in kept:
            write(f"snapshots/{snapshot['id']}.jsonl", snapshots.records_of(connection, snapshot["id"]))


def read_archive(store: Store, file: IO[bytes]) -> int:
    """Add what the store lacks, in one transaction. Returns how many memories that was."""
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = next(_lines(archive, _MANIFEST))
            if manifest["format"] > records.FORMAT:
                raise InvalidInputError("This backup was written by a newer graphmem. Upgrade to restore it.")
            with _write_or_replace(store) as connection:
                restored = restoring.restore(
                    store, connection, _records(connection, archive, "records.jsonl")
                )
                _read_history(connection, archive, migrations.upgraded_manifest(manifest))
                audit.log(connection, "restore", None, restored, "backup")
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, json.JSONDecodeError) as error:
        raise InvalidInputError(
            f"This is not a graphmem backup, or it is damaged ({type(error).__name__}). "
            "Nothing was restored. For an export, use `graphmem import`."
        ) from error
    return restored


@contextmanager
def _write_or_replace(store: Store) -> Iterator[Connection]:
    """A transaction on the ledger or, if that is lost, on a new one in its place."""
    database, settings = store.database, store.settings
    if database.is_lost():
        try:
            with FileLock(settings.root / "restore.lock"):
                if database.is_lost():  # Else another restore came first.
                    with database.replacing() as connection:
                        yield connection
                        if not settings.database_url and cognee_folder(settings).exists():
                            shutil.rmtree(cognee_folder(settings))
                    for folder in damaged_ledgers(settings.root):
                        _log.warning("The damaged ledger is kept in %s.", folder)
                    return
        except OSError as error:
            raise StorageError(
                f"Cannot make a new ledger in {settings.root}: {error.strerror}. Restore into another root."
            ) from error
    with database.write() as connection:
        yield connection


def _read_history(connection: Connection, archive: zipfile.ZipFile, manifest: Mapping[str, Any]) -> None:
    present = set(connection.scalars(select(schema.snapshots.c.id)))
    for snapshot in manifest["snapshots"]:
        if snapshot["id"] not in present:
            key = snapshot["scope_key"]
            renamed = key and scopes.renamed_to(connection, Scope.of_key(key))
            lines = _records(connection, archive, f"snapshots/{snapshot['id']}.jsonl")
            keyed = ((records.scope_of(record).node_set, record) for record in lines)
            snapshots.take(
                connection, renamed.node_set if renamed else key, keyed, snapshot["id"], snapshot["at"]
            )
    _merge_audit(connection, manifest["audit"])
    for old, key in manifest["former_names"].items():
        is_taken = scopes.by_key(connection, old) or scopes.renamed_to(connection, Scope.of_key(old))
        if not is_taken and (stored := scopes.by_key(connection, key)):
            connection.execute(former_names.insert().values(key=old, scope_id=stored.id))


def _records(connection: Connection, archive: zipfile.ZipFile, name: str) -> Iterator[dict[str, Any]]:
    """A scope or author that has been renamed since the backup gets its new name."""
    renamed = functools.cache(lambda key: scopes.renamed_to(connection, Scope.of_key(key)))
    for record in _lines(archive, name):
        if new := renamed(records.scope_of(record).node_set):
            record = records.moved(record, new)
        if new := record.get("author_key") and renamed(record["author_key"]):
            record |= Author.of(new)._asdict()
        yield record


def _merge_audit(connection: Connection, entries: Iterable[Mapping[str, Any]]) -> None:
    """Interleave two logs by time. Each keeps its own order, also where its clock went back."""
    ours = [row._asdict() for row in connection.execute(_AUDIT)]
    theirs = ({name: entry[name] for name in _AUDIT_FIELDS} for entry in entries)
    known = set(map(_AUDIT_IDENTITY, ours))
    logs = (
        [(entry, True) for entry in ours],
        [(entry, _AUDIT_IDENTITY(entry) not in known) for entry in theirs],
    )
    merged = [entry for entry, is_kept in heapq.merge(*logs, key=lambda pair: pair[0]["at"]) if is_kept]
    if len(merged) > len(ours):
        connection.execute(schema.audit.delete())
        connection.execute(schema.audit.insert(), merged)


def _lines(archive: zipfile.ZipFile, name: str) -> Iterator[dict[str, Any]]:
    with archive.open(name) as member:
        yield from map(json.loads, member)


def _is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()
