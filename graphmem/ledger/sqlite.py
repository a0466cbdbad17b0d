"""The ledger in one SQLite file under the root."""

from __future__ import annotations

import itertools
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, QueuePool, create_engine

from graphmem.errors import StorageError
from graphmem.ledger.database import Database
from graphmem.ledger.held_file import HeldFile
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
        self._held: HeldFile | None = None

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
        self._held = self._held or HeldFile(Path(self.place))
        return file

    def close(self) -> None:
        held, self._held = self._held, None
        if held:
            held.close()  # First, so that the last process to leave can fold the log into the ledger.
        super().close()

    def _check_place(self, connection: Connection) -> None:
        """Claiming the root did."""

    def _prepare(self, connection: Connection) -> None:
        """Opening the file made it."""

    def _begin_read(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def _begin_write(self, connection: Connection, scope: Scope | None) -> None:
        if self._held:
            self._held.check()
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    @contextmanager
    def builder_lock(self, name: str, on_loss: Callable[[], object] | None = None) -> Iterator[bool]:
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

    @contextmanager
    def as_worker(self, on_loss: Callable[[], object]) -> Iterator[None]:
        slots = (FileLock(self._root / f"worker-{n}.lock", thread_local=False) for n in itertools.count())
        slot = next(filter(_take, slots))
        try:
            yield
        finally:
            slot.release()

    def has_workers(self) -> bool:
        for slot in map(FileLock, self._root.glob("worker-*.lock")):
            if not _take(slot):
                return True
            slot.release()
        return False

    def scrub(self) -> None:
        with self._connect() as connection:
            connection.exec_driver_sql("VACUUM")
            # A checkpoint waits for readers, but gives up at once while another checkpoint runs.
            deadline = time.monotonic() + _BUSY_SECONDS
            while busy := connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                if time.monotonic() > deadline:
                    break
                time.sleep(0.05)
        if busy:
            raise StorageError(
                "The erased text is gone from search, but a long read keeps it in the ledger's log file. "
                "Run `graphmem build` once that read is over."
            )


def _take(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
