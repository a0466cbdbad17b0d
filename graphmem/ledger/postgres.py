"""The ledger in a PostgreSQL schema, shared by many machines."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import URL, Connection, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError
from sqlalchemy.schema import CreateSchema

from graphmem.errors import ConfigurationError, require_extra
from graphmem.ledger.database import Database
from graphmem.scope import Scope
from graphmem.settings import Settings

# Keepalives let the server free the locks of a machine that vanished.
_SERVER_OPTIONS = "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3"


class PostgresDatabase(Database):
    _remedy = "Check GRAPHMEM_DATABASE_URL and that the server is up, then try again."

    def __init__(self, settings: Settings) -> None:
        require_extra("psycopg", "postgres")
        url, self._schema = _url(settings.database_url), settings.database_schema
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,19}", self._schema) or self._schema == "public":
            raise ConfigurationError(
                "GRAPHMEM_DATABASE_SCHEMA must be up to 20 lower-case letters, digits or underscores, "
                "starting with a letter, and not 'public'."
            )
        engine = create_engine(
            url,
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={
                "connect_timeout": 10,
                "options": f"-c search_path={self._schema} {_SERVER_OPTIONS}",
            },
        )
        super().__init__(engine, f"{url.host}:{url.port or 5432}/{url.database} (schema {self._schema})")

    def _prepare(self, connection: Connection) -> None:
        if not connection.dialect.has_schema(connection, self._schema):
            connection.execute(CreateSchema(self._schema))

    def _begin_read(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def _begin_write(self, connection: Connection, scope: Scope | None) -> None:
        store = self._lock_id("write")
        if scope is None:
            connection.execute(select(func.pg_advisory_xact_lock(store)))
        else:
            connection.execute(select(func.pg_advisory_xact_lock_shared(store)))
            connection.execute(select(func.pg_advisory_xact_lock(self._lock_id("write", scope.caseless_key))))

    @contextmanager
    def builder_lock(self, name: str) -> Iterator[bool]:
        lock = self._lock_id("build", name)
        with self._connect() as connection:
            taken = bool(connection.scalar(select(func.pg_try_advisory_lock(lock))))
            connection.commit()
            try:
                yield taken
            finally:
                if taken:
                    connection.execute(select(func.pg_advisory_unlock(lock)))

    def scrub(self) -> None:
        """Dead rows and the write-ahead log are the server's to recycle."""

    def _lock_id(self, *names: str) -> int:
        digest = hashlib.sha256("\n".join(["graphmem", self._schema, *names]).encode()).digest()
        return int.from_bytes(digest[:8], signed=True)


def _url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise ConfigurationError(
            "GRAPHMEM_DATABASE_URL must look like postgresql://user:password@host:5432/database. "
            "Leave it unset for the embedded store."
        )
    return url.set(drivername="postgresql+psycopg")
