"""Reading a SQLite ledger without writing a byte: on a read-only root, or on a full disk."""

from __future__ import annotations

import functools
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, StaticPool, create_engine

from graphmem.errors import StorageError
from graphmem.ledger import migrations


def companions(path: Path) -> tuple[Path, Path]:
    """The write-ahead log, which holds the latest saves, and the index of it that processes share."""
    return Path(f"{path}-wal"), Path(f"{path}-shm")


class ReadOnlyLedger:
    """Each read opens the file afresh, and so sees what others who may write have saved."""

    def __init__(self, path: Path, migrate: Callable[[Connection], None]) -> None:
        self._path, self._migrate = path, migrate
        self._file = create_engine("sqlite://", creator=self._open, poolclass=NullPool, hide_parameters=True)
        self._copying = threading.Lock()
        self._copy_at = functools.lru_cache(maxsize=1)(lambda state: self._migrated_copy())
        self.close = self._copy_at.cache_clear

    @contextmanager
    def as_stored(self) -> Iterator[Connection]:
        before = _stamp(self._path)
        with self._file.connect() as connection:
            unlocked = connection.exec_driver_sql("PRAGMA query_only").scalar()
            connection.exec_driver_sql("BEGIN")
            try:
                yield connection
            finally:
                if unlocked and before != _stamp(self._path):
                    raise StorageError(f"The ledger at {self._path} changed while it was read. Try again.")

    def is_cut_short(self) -> bool:
        """Whether the file, without its log, is shorter than its header says, and not just being written."""
        before = self._state()
        try:
            with closing(_connect(f"{self._path.as_uri()}?mode=ro&immutable=1")) as file:
                file.execute("SELECT count(*) FROM sqlite_master")
                short = bool((size_of(self._path) or 0) % file.execute("PRAGMA page_size").fetchone()[0])
        except sqlite3.DatabaseError as error:
            short = not isinstance(error, sqlite3.OperationalError)  # That is no fault of its contents.
        return short and before == self._state()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """The ledger in this release's format. One of an older format is migrated in memory."""
        with self.as_stored() as connection:
            if migrations.stored_format(connection) == migrations.FORMAT:
                yield connection
                return
        with self._copying:
            copy = self._copy_at(self._state())
        with copy.connect() as connection:
            yield connection

    def _migrated_copy(self) -> Engine:
        """All threads share its one connection, which is safe since none writes."""
        memory = _connect(":memory:")
        engine = create_engine(
            "sqlite://", creator=lambda: memory, poolclass=StaticPool, hide_parameters=True
        )
        with self.as_stored() as source, engine.begin() as copy:
            source.connection.backup(memory)
            self._migrate(copy)
        return engine

    def _open(self) -> sqlite3.Connection:
        log, index = companions(self._path)
        uri = f"{self._path.as_uri()}?mode=ro"
        if log.exists() and index.exists():
            return _connect(f"{uri}&readonly_shm=1")
        # No process has it open, and SQLite's locks would need those files. `as_stored` checks instead.
        if not log.exists():
            return _connect(f"{uri}&immutable=1", "query_only=ON")
        no_locks = "win32-none" if sys.platform == "win32" else "unix-none"
        return _connect(f"{uri}&vfs={no_locks}", "locking_mode=EXCLUSIVE", "query_only=ON")

    def _state(self) -> tuple[object, object]:
        """What changes when the ledger, or else its log, is written to."""
        return _stamp(self._path), _stamp(companions(self._path)[0])


def size_of(path: Path) -> int | None:
    return stamp[1] if (stamp := _stamp(path)) else None


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def _connect(uri: str, *pragmas: str) -> sqlite3.Connection:
    # Threads cannot share cached statements.
    file = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, cached_statements=0)
    for pragma in (*pragmas, "temp_store=MEMORY"):
        file.execute(f"PRAGMA {pragma}")
    return file
