"""The ledger in one SQLite file under the root."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, QueuePool, create_engine

from graphmem.errors import StorageError
from graphmem.ledger.database import Database
from graphmem.scope import Scope

LEDGER_FILE = "ledger.sqlite"
_BUSY_SECONDS = 120
_PRAGMAS = ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON", "temp_store=MEMORY")


class SqliteDatabase(Database):
    _remedy = "Check that the disk has space and that the root is writable, then try again."

    def __init__(self, root: Path) -> None:
        self._root = root
        engine = create_engine(
            "sqlite://", creator=self._open_file, poolclass=QueuePool, max_overflow=-1, hide_parameters=True
        )
        super().__init__(engine, str(root / LEDGER_FILE))
        self._builder = FileLock(root / "builder.lock")
        self._queue = FileLock(root / "queue.lock")

    def _open_file(self) -> sqlite3.Connection:
        file = sqlite3.connect(self.place, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        for pragma in _PRAGMAS:
            file.execute(f"PRAGMA {pragma}")
        if file.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            # This switch fails at once, instead of waiting, when two processes attempt it together.
            try:
                with FileLock(self._root / "setup.lock"):
                    file.execute("PRAGMA journal_mode=WAL")
            except OSError as error:
                raise sqlite3.OperationalError(error.strerror) from error
        return file

    def _prepare(self, connection: Connection) -> None:
        """Opening the file made it."""

    def _begin_read(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def _begin_write(self, connection: Connection, scope: Scope | None) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    @contextmanager
    def builder_lock(self, name: str) -> Iterator[bool]:
        """One lock serves every name, since all embedded datasets share Cognee's one SQLite file."""
        with ExitStack() as held:
            try:
                # Whoever waits holds the queue, so the last holder cannot take the next turn as well.
                with nullcontext() if self._builder.is_locked else self._queue.acquire(timeout=2):
                    held.enter_context(self._builder.acquire(timeout=30, poll_interval=0.02))
            except Timeout:
                taken = False
            else:
                taken = True
            yield taken

    def scrub(self) -> None:
        with self._connect() as connection:
            connection.exec_driver_sql("VACUUM")
            busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if busy:
            raise StorageError(
                "The erased text is gone from search, but a long read keeps it in the ledger's log file. "
                "Run `graphmem build` once that read is over."
            )
