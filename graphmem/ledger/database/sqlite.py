"""The ledger in one SQLite file under the root."""

from __future__ import annotations

import itertools
import os
import sqlite3
import struct
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, QueuePool, create_engine

from graphmem.errors import StorageError
from graphmem.ledger import migrations
from graphmem.ledger.database.base import Database
from graphmem.ledger.database.sqlite_read_only import ReadOnlyLedger, companions, size_of
from graphmem.ledger.parts import WriteParts
from graphmem.ledger.root_marker import LEDGER_FILE, set_aside
from graphmem.scope import Scope
from graphmem.settings import Settings

_SHARED_BYTES = (0x40000002, 510)  # The range that SQLite locks to say "in use".
_ROLL_CALL = "workers.lock"  # Asking for workers takes their slots, which another asker must not see.
_PRAGMAS = ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON", "temp_store=MEMORY")
_VACUUM = """
import sqlite3, sys
ledger = sqlite3.connect(sys.argv[1], timeout=float(sys.argv[2]), uri=True)
ledger.executescript("PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; PRAGMA temp_store=FILE; VACUUM")
"""


class SqliteDatabase(Database):
    _remedy = "Check that the disk has space and that the root is writable, then try again."

    def __init__(self, settings: Settings, write_parts: WriteParts) -> None:
        self._root, self._path = settings.root, settings.root / LEDGER_FILE
        engine = create_engine(
            "sqlite://", creator=self._open_file, poolclass=QueuePool, max_overflow=-1, hide_parameters=True
        )
        super().__init__(engine, str(self._path), settings, write_parts, writers=1)
        self._builder = FileLock(self._root / "builder.lock")
        self._queue = FileLock(self._root / "queue.lock")
        self._watch: _FileWatch | None = None
        self._reader = ReadOnlyLedger(self._path, self._migrate)
        self._may_create = False

    def _get_ready(self) -> None:
        expected = self._marker.had_ledger()
        self._may_create = not expected
        if expected:
            self._check_file()
        try:
            if expected and not all(os.access(path, os.W_OK) for path in (self._root, self._path)):
                raise self._refusal()
            self._upgrade(expected=expected)
        except StorageError:
            if self._lost or not expected:
                raise
            self._fall_back_to_reading()
        else:
            self.read_only = self._may_create = False
            self._reader.close()
            self._marker.opened(None)

    def _check_file(self) -> None:
        """Before SQLite opens it, which would delete an empty file's log, or fold one into a damaged file."""
        self._lost = False
        if (size := size_of(self._path)) is None:
            servers = self._marker.servers()
            advice = "If this root is used with PostgreSQL, set GRAPHMEM_DATABASE_URL. "
            if servers:
                advice = (
                    f"This root was used with PostgreSQL at {servers[-1]}: is GRAPHMEM_DATABASE_URL unset? "
                )
            raise self._loss("is missing", advice)
        if not size:
            raise self._loss("is empty")
        has_log = size_of(companions(self._path)[0])
        if not self._reader.is_cut_short():
            return
        if not has_log and not size_of(companions(self._path)[0]):
            raise self._loss("is damaged (cut short or overwritten)")
        try:
            self._verify()  # After an interrupted checkpoint, the log has the rest.
        except StorageError:
            if self._lost:
                raise

    def _verify(self) -> None:
        with self._failures(), self._reader.as_stored() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise self._loss("is damaged (cut short or overwritten)")

    def _fall_back_to_reading(self) -> None:
        self._check_unmoved()
        self._engine.dispose()
        with self._failures(), self._reader.as_stored() as connection:
            if not migrations.stored_format(connection):
                raise self._loss("is empty")
        self.read_only = self._ready = True

    def _check_unmoved(self) -> None:
        if self._watch:
            self._watch.check()

    def _refusal(self) -> StorageError:
        return StorageError(
            f"The store at {self._root} cannot be written: it is read-only, or its disk is full. Nothing was "
            "changed. Fix its permissions or free some space. Search, export and backup work meanwhile."
        )

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if not self._ready:
            self._get_ready()
        with (
            self._failures(),
            self._reader.read() if self.read_only else self._reading() as connection,
        ):
            yield connection

    def _check_writable(self) -> None:
        if not self._ready or self.read_only:
            self._get_ready()
        if self.read_only:
            raise self._refusal()

    @contextmanager
    def replacing(self) -> Iterator[Connection]:
        self.close()
        set_aside(self._root, [self._path, *companions(self._path)])
        self._may_create = True
        with super().replacing() as connection:
            yield connection

    def _open_file(self) -> sqlite3.Connection:
        uri = f"{self._path.as_uri()}?mode={'rwc' if self._may_create else 'rw'}"
        file = sqlite3.connect(
            uri, self._lock_timeout, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            self._set_up(file)
        except BaseException:
            file.close()  # Left open, its half-made index of the log would fail read-only connections too.
            raise
        return file

    def _set_up(self, file: sqlite3.Connection) -> None:
        for pragma in _PRAGMAS:
            file.execute(f"PRAGMA {pragma}")
        if file.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            # This switch fails at once, instead of waiting, when two processes attempt it together.
            try:
                with self._locked("setup.lock"):
                    file.execute("PRAGMA journal_mode=WAL")
            except OSError as error:
                raise sqlite3.OperationalError(error.strerror) from error
        self._watch = self._watch or _FileWatch(self._path)

    def close(self) -> None:
        watch, self._watch = self._watch, None
        if watch:
            watch.close()  # First, so that the last process to leave can fold the log into the ledger.
        self._reader.close()
        super().close()

    def _begin_read(self, connection: Connection) -> None:
        self._check_unmoved()
        connection.exec_driver_sql("BEGIN")

    def _begin_write(self, connection: Connection, scope: Scope | None) -> None:
        self._check_unmoved()
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    @contextmanager
    def _sessions_lock(self, scope: Scope | None) -> Iterator[None]:
        self._check_unmoved()  # Taking a lock would make a deleted root anew.
        with self._locked("sessions.lock"):
            yield

    @contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        try:
            held = FileLock(self._root / name).acquire(self._lock_timeout, poll_interval=0.002)
        except Timeout:
            raise self._busy() from None
        with held:
            yield

    @contextmanager
    def builder_lock(self, name: str, on_loss: Callable[[], object] | None = None) -> Iterator[bool]:
        """One lock serves every name: an embedded store has one builder at work."""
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
        with self._locked(_ROLL_CALL):
            slot = next(filter(_take, slots))
        try:
            yield
        finally:
            slot.release()

    def has_workers(self) -> bool:
        if self.read_only:  # Asking takes a lock.
            return False
        slots = [FileLock(path) for path in self._root.glob("worker-*.lock")]
        with self._locked(_ROLL_CALL) if slots else nullcontext():
            for slot in slots:
                if not _take(slot):
                    return True
                slot.release()
        return False

    def scrub(self) -> None:
        with self._connect() as connection:
            self._vacuum()
            # A checkpoint waits for readers, but gives up at once while another checkpoint runs.
            deadline = time.monotonic() + self._lock_timeout
            while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                if time.monotonic() > deadline:
                    raise StorageError(
                        "The erased text is gone from search, but a long read keeps it in the ledger's log "
                        "file. Run `graphmem build` once that read is over."
                    )
                time.sleep(0.05)

    def _vacuum(self) -> None:
        """In a child process: only the environment can make SQLite put its temporary copy in the root."""
        uri = f"{self._path.as_uri()}?mode=rw"
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _VACUUM, uri, str(self._lock_timeout)],
            env=os.environ | dict.fromkeys(("SQLITE_TMPDIR", "TMP"), str(self._root)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it was interrupted"
            raise StorageError(
                f"The erased text is gone from search, but the ledger could not be rewritten ({cause}). "
                "That takes free space of twice its size. Run `graphmem build` to finish."
            )


class _FileWatch:
    """Holds the file open, against two ways in which SQLite would lose an acknowledged write."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = os.open(path, os.O_RDONLY)
        self.close = weakref.finalize(self, os.close, self._file)
        if sys.platform == "linux":
            import fcntl

            # SQLite's own lock ends when the host closes any descriptor of the file, as after copying
            # the store. The next process to leave would then delete the log that this one still writes
            # to. A lock on the open file description survives that.
            lock = struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, *_SHARED_BYTES, 0)
            fcntl.fcntl(self._file, fcntl.F_OFD_SETLKW, lock)

    def check(self) -> None:
        """SQLite goes on using a file that was deleted or emptied."""
        held = os.fstat(self._file)
        if not held.st_size or not self._path.exists() or not os.path.samestat(self._path.stat(), held):
            raise StorageError(
                f"The ledger at {self._path} was emptied, deleted or moved while it was open. "
                "Nothing was read or saved. Call close(), or open a new GraphMemory."
            )


def _take(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
