"""Transactions and builder locks, the same on SQLite and PostgreSQL."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from graphmem.errors import StorageError
from graphmem.ledger import migrations
from graphmem.scope import Scope


class Database(ABC):
    """The ledger's database. Its failures surface as `StorageError`, without any stored value."""

    def __init__(self, engine: Engine, place: str) -> None:
        self._engine = engine
        self.place = place
        """Where it is, fit to show: no password."""

    def migrate(self) -> None:
        with self.read() as connection:
            self._check_place(connection)
            if migrations.stored_format(connection) == migrations.FORMAT:
                return
        with self.write() as connection:
            self._prepare(connection)
            migrations.migrate(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which blocks no writer."""
        with self._connect() as connection:
            self._begin_read(connection)
            yield connection

    @contextmanager
    def write(self, scope: Scope | None = None) -> Iterator[Connection]:
        """A transaction, durable on exit, with the scope (or the whole store) to itself."""
        with self._connect() as connection:
            self._begin_write(connection, scope)
            yield connection
            connection.commit()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            # Lines after the first, and the chained exception, can quote the row.
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            raise StorageError(
                f"The ledger at {self.place} failed: {cause}. {self._remedy} What was saved before is kept."
            ) from None

    def close(self) -> None:
        self._engine.dispose()

    @property
    @abstractmethod
    def _remedy(self) -> str: ...

    @abstractmethod
    def _check_place(self, connection: Connection) -> None:
        """Refuse a place that holds something other than a store."""

    @abstractmethod
    def _prepare(self, connection: Connection) -> None:
        """Make the place where the tables go."""

    @abstractmethod
    def _begin_read(self, connection: Connection) -> None: ...

    @abstractmethod
    def _begin_write(self, connection: Connection, scope: Scope | None) -> None: ...

    @abstractmethod
    def builder_lock(
        self, name: str, on_loss: Callable[[], object] | None = None
    ) -> AbstractContextManager[bool]:
        """Try for a lock that dies with its holder. Yields whether it was had.

        A server can take it away, by restarting for one. Then another thread calls `on_loss`.
        """

    @abstractmethod
    def as_worker(self, on_loss: Callable[[], object]) -> AbstractContextManager[object]:
        """Let other processes know that this one builds for them, for as long as it lives."""

    @abstractmethod
    def has_workers(self) -> bool: ...

    @abstractmethod
    def scrub(self) -> None:
        """Remove what deleted rows left in the database's files."""
