"""Transactions and builder locks, the same on SQLite and PostgreSQL."""

from __future__ import annotations

import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from sqlalchemy import Connection, Engine, inspect
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from graphmem.access import acting, acting_as
from graphmem.errors import StorageError
from graphmem.ledger import migrations
from graphmem.ledger.parts import WriteParts
from graphmem.ledger.root_marker import Marker
from graphmem.scope import Scope
from graphmem.settings import Settings

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "42P01")  # The last is PostgreSQL's "no such table".
_LOCKED = ("SQLITE_BUSY", "55P03")
STALLS_FOR_A_WRITE = 4
"""Times `stall_timeout` that a write waits for another, which may be a large import."""


class _Queue:
    """Locks that let through one thread for each scope, and `width` in all."""

    def __init__(self, width: int) -> None:
        self.room = threading.Semaphore(width)
        self._locks: weakref.WeakValueDictionary[Scope | None, threading.Lock] = weakref.WeakValueDictionary()
        self._adding = threading.Lock()

    def lock_of(self, scope: Scope | None) -> threading.Lock:
        with self._adding:
            return self._locks.setdefault(scope, threading.Lock())


class Database(ABC):
    """The ledger's database. Its failures surface as `StorageError`, without any stored value."""

    read_only = False
    """True while the ledger can be read but not written. Each write checks again."""
    replaced = False
    """True once a restore has made a new ledger in place of a lost one. Caches of the old one are void."""
    author: Scope | str | None = None
    """The author of writes for which the caller names none."""
    _remedy: str
    """What to try after a failure."""

    def __init__(
        self, engine: Engine, place: str, settings: Settings, write_parts: WriteParts, writers: int
    ) -> None:
        """`writers` is how many of this process's threads may write at once, each to its own scope."""
        self._engine, self._write_parts = engine, write_parts
        self._marker = Marker(settings.root)
        self._lock_timeout = STALLS_FOR_A_WRITE * settings.stall_timeout
        self._writers, self._session_writers = _Queue(writers), _Queue((writers + 1) // 2)
        self._ready = self._lost = False
        self.place = place
        """Where it is, without a password."""

    def open(self) -> None:
        """Create or migrate the ledger. A lost one fails every transaction instead, so a restore can run."""
        try:
            self._get_ready()
        except StorageError:
            if not self._lost:
                raise

    def _upgrade(self, *, expected: bool) -> None:
        with self._reading() as connection:
            if expected and not inspect(connection).has_table("meta"):
                raise self._loss("is missing or empty")
            self._check_place(connection)
            found = migrations.stored_format(connection)
        if found != migrations.FORMAT:
            with self._writing(None) as connection:
                self._migrate(connection)
        self._ready, self._lost = True, False

    def _migrate(self, connection: Connection) -> None:
        migrations.migrate(connection, self._write_parts)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which blocks no writer. It is never committed."""
        if not self._ready:
            self._get_ready()
        with self._reading() as connection:
            yield connection

    @contextmanager
    def write(self, scope: Scope | None = None) -> Iterator[Connection]:
        """A transaction, durable on exit, with the scope (or the whole store) to itself."""
        self._check_writable()
        with acting_as(None if acting().author else self.author), self._writing(scope) as connection:
            migrations.check_format(connection)  # A newer graphmem may have migrated it since it was opened.
            yield connection

    @contextmanager
    def sessions(self, scope: Scope | None = None) -> Iterator[None]:
        """Lock a scope's sessions, or all. Take it before `write`, never within.

        Redis is called under this lock alone, so a Redis that hangs delays no memory.
        """
        self._check_writable()
        with self._queued(self._session_writers, scope), self._sessions_lock(scope):
            with self._reading() as connection:
                migrations.check_format(connection)
            yield

    def _check_writable(self) -> None:
        if not self._ready:
            self._get_ready()

    def is_lost(self) -> bool:
        """Check thoroughly whether the ledger is missing or damaged."""
        self._lost = False
        try:
            self._get_ready()
            self._verify()
        except StorageError:
            if not self._lost:
                raise
        return self._lost

    @contextmanager
    def replacing(self) -> Iterator[Connection]:
        """The write that fills a new ledger in place of a lost one. If it fails, the ledger is still lost."""
        with self._writing(None) as connection:
            self._migrate(connection)
            yield connection
        self.replaced = True

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with self._connect() as connection:
            self._begin_read(connection)
            yield connection

    @contextmanager
    def _writing(self, scope: Scope | None) -> Iterator[Connection]:
        with self._queued(self._writers, scope), self._connect() as connection:
            self._begin_write(connection, scope)
            yield connection
            connection.commit()

    @contextmanager
    def _queued(self, queue: _Queue, scope: Scope | None) -> Iterator[None]:
        """Threads wait here and not in the database, where each would hold a connection."""
        with ExitStack() as held:
            for lock in (queue.lock_of(scope), queue.room):
                if not lock.acquire(timeout=self._lock_timeout):
                    raise self._busy()
                held.callback(lock.release)
            yield

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        with self._failures(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            original = error.orig if isinstance(error, DBAPIError) else error
            # Lines after the first, and the chained exception, can quote the row.
            cause = str(original).partition("\n")[0]
            code = getattr(original, "sqlite_errorname", getattr(original, "sqlstate", None))
            if code in _DAMAGE:
                raise self._loss(f"is damaged ({cause})") from None
            if code in _LOCKED:
                raise self._busy() from None
            raise StorageError(
                f"The ledger at {self.place} failed: {cause}. {self._remedy} What was saved before is kept."
            ) from None

    def _busy(self) -> StorageError:
        return StorageError(
            f"The ledger at {self.place} stayed locked by another write for {self._lock_timeout:g} s. "
            "Nothing was changed. Try again when that write is over, or raise GRAPHMEM_STALL_TIMEOUT."
        )

    def _loss(self, what: str, advice: str = "") -> StorageError:
        self._ready, self._lost = False, True
        return StorageError(
            f"The ledger at {self.place} {what}, so this store's memories cannot be read. {advice}"
            "Put the ledger back, or run `graphmem restore BACKUP`, which keeps a damaged file. "
            f"To start with an empty store, choose another root or remove {self._marker.root}."
        )

    def _verify(self) -> None:  # noqa: B027 (a server looks after its own files)
        """Raise if any part of the ledger is damaged."""

    def _check_place(self, connection: Connection) -> None:  # noqa: B027 (the root guard checks a folder)
        """Refuse a place that holds something other than a store."""

    def close(self) -> None:
        self._engine.dispose()

    @abstractmethod
    def _get_ready(self) -> None:
        """Bring the ledger to this release's format. Raises if it was there once and is not now."""

    @abstractmethod
    def _begin_read(self, connection: Connection) -> None: ...

    @abstractmethod
    def _begin_write(self, connection: Connection, scope: Scope | None) -> None: ...

    @abstractmethod
    def _sessions_lock(self, scope: Scope | None) -> AbstractContextManager[object]: ...

    @abstractmethod
    def builder_lock(
        self, name: str, on_loss: Callable[[], object] | None = None
    ) -> AbstractContextManager[bool]:
        """Try for a lock that dies with its holder. Yields whether it was taken.

        If it is lost, as when a server restarts, another thread calls `on_loss`.
        """

    @abstractmethod
    def as_worker(self, on_loss: Callable[[], object]) -> AbstractContextManager[object]:
        """Let other processes know that this one builds for them, for as long as it lives."""

    @abstractmethod
    def has_workers(self) -> bool: ...

    @abstractmethod
    def scrub(self) -> None:
        """Remove what deleted rows left in the database's files."""
