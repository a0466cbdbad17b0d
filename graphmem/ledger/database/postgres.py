"""The ledger in a PostgreSQL schema, shared by many machines."""

from __future__ import annotations

import hashlib
import math
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from sqlalchemy import URL, Connection, create_engine, func, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError
from sqlalchemy.schema import CreateSchema, DropSchema

from graphmem.errors import ConfigurationError, require_extra
from graphmem.ledger.database.base import STALLS_FOR_A_WRITE, Database
from graphmem.ledger.parts import WriteParts
from graphmem.scope import Scope
from graphmem.settings import Settings

_OLDEST_SERVER = (15,)
_OLDEST_PGVECTOR = (0, 8)
_HEARTBEAT_SECONDS = 0.2
_WRITERS = 6  # With half as many for sessions, they leave readers 6 of the pool's 15 connections.
# A machine that is cut off learns so within 30 s, before the server gives its locks away after 60 s.
_CLIENT_OPTIONS = {
    "application_name": "graphmem",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
_SERVER_OPTIONS = {
    "tcp_keepalives_idle": 30,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 3,
    "tcp_user_timeout": 60000,
    "jit": "off",  # Compiling takes longer than any of our statements.
    "plan_cache_mode": "force_custom_plan",  # A plan kept from a tiny table would go on scanning it.
}
_RELATIONS = text(
    "SELECT nspname, relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
    "WHERE nspname IN (:ours, :cognee)"
)
_IS_LOCKED = text(
    "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted "
    "AND (classid::bigint << 32 | objid::bigint) = :lock AND objsubid = 1 "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))"
)


class PostgresDatabase(Database):
    _remedy = "Check GRAPHMEM_DATABASE_URL and that the server is up, then try again."

    def __init__(self, settings: Settings, write_parts: WriteParts) -> None:
        require_extra("psycopg", "postgres")
        from graphmem.ledger.database import postgres_stalls

        stall = settings.stall_timeout
        url, self._schema = _url(settings.database_url), _schema(settings.database_schema)
        server_options = _SERVER_OPTIONS | {
            "search_path": self._schema,
            "lock_timeout": math.ceil(1000 * STALLS_FOR_A_WRITE * stall),
        }
        client_options = _CLIENT_OPTIONS | {"connect_timeout": str(math.ceil(stall / 3))}
        options = [
            *url.normalized_query.get("options", ()),
            *(f"-c {k}={v}" for k, v in server_options.items()),
        ]
        engine = create_engine(
            url.update_query_dict({**client_options, **url.query, "options": " ".join(options)}),
            pool_pre_ping=True,
            pool_timeout=stall,
            hide_parameters=True,
            isolation_level="READ COMMITTED",  # A write must see what was committed while it waited.
        )
        postgres_stalls.watch(engine, stall)
        place = f"{url.host or ''}:{url.port or 5432}/{url.database or ''} (schema {self._schema})"
        super().__init__(engine, place, settings, write_parts, _WRITERS)

    def _get_ready(self) -> None:
        self._upgrade(expected=self.place in self._marker.servers())
        self._marker.opened(self.place)

    def _check_place(self, connection: Connection) -> None:
        schemas = {"ours": self._schema, "cognee": f"{self._schema}_cognee"}
        relations = connection.execute(_RELATIONS, schemas).tuples().all()
        if relations and (self._schema, "versions_by_fingerprint") not in relations:
            raise ConfigurationError(
                f"The schema {relations[0][0]} holds other tables and is not part of a graphmem store. "
                "Set GRAPHMEM_DATABASE_SCHEMA to a new name. Nothing was changed."
            )

    def _migrate(self, connection: Connection) -> None:
        if (connection.dialect.server_version_info or ()) < _OLDEST_SERVER:
            raise ConfigurationError("graphmem needs PostgreSQL 15 or later. Upgrade the server.")
        # Stores in other schemas share the extension.
        connection.execute(select(func.pg_advisory_xact_lock(_lock_id("pgvector"))))
        _ensure_pgvector(connection)
        if not connection.dialect.has_schema(connection, self._schema):
            connection.execute(CreateSchema(self._schema))
        super()._migrate(connection)

    @contextmanager
    def replacing(self) -> Iterator[Connection]:
        with super().replacing() as connection:
            yield connection
            # A new ledger knows nothing of the old one's datasets, so no erasure would reach them.
            for name in inspect(connection).get_schema_names():
                if re.fullmatch(rf"{self._schema}_(cognee|[0-9a-f]{{32}})", name):
                    connection.execute(DropSchema(name, cascade=True))

    def _begin_read(self, connection: Connection) -> None:
        connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)

    def _begin_write(self, connection: Connection, scope: Scope | None) -> None:
        self._lock(connection, "write", scope)

    @contextmanager
    def _sessions_lock(self, scope: Scope | None) -> Iterator[None]:
        with self._connect() as connection:
            self._lock(connection, "sessions", scope)
            yield

    def _lock(self, connection: Connection, purpose: str, scope: Scope | None) -> None:
        store = _lock_id(self._schema, purpose)
        if scope is None:
            connection.execute(select(func.pg_advisory_xact_lock(store)))
        else:
            own = _lock_id(self._schema, purpose, scope.caseless_key)
            connection.execute(select(func.pg_advisory_xact_lock_shared(store)))
            connection.execute(select(func.pg_advisory_xact_lock(own)))

    def builder_lock(
        self, name: str, on_loss: Callable[[], object] | None = None
    ) -> AbstractContextManager[bool]:
        return self._session_lock("pg_try_advisory_lock", _lock_id(self._schema, "build", name), on_loss)

    def as_worker(self, on_loss: Callable[[], object]) -> AbstractContextManager[bool]:
        return self._session_lock("pg_try_advisory_lock_shared", _lock_id(self._schema, "workers"), on_loss)

    def has_workers(self) -> bool:
        with self._connect() as connection:
            return bool(connection.scalar(_IS_LOCKED, {"lock": _lock_id(self._schema, "workers")}))

    @contextmanager
    def _session_lock(self, function: str, lock: int, on_loss: Callable[[], object] | None) -> Iterator[bool]:
        with self._connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            if not connection.scalar(select(getattr(func, function)(lock))):
                yield False
                return
            done = threading.Event()
            heartbeat = threading.Thread(target=_watch, args=(connection, done, on_loss), daemon=True)
            heartbeat.start()
            try:
                yield True
            finally:
                done.set()
                heartbeat.join()
                with suppress(SQLAlchemyError):  # Then the lock went with its connection.
                    connection.execute(select(func.pg_advisory_unlock_all()))

    def scrub(self) -> None:
        """Dead rows and the write-ahead log are the server's to recycle."""


def _watch(connection: Connection, done: threading.Event, on_loss: Callable[[], object] | None) -> None:
    try:
        while not done.wait(_HEARTBEAT_SECONDS):
            connection.exec_driver_sql("SELECT 1")
    except SQLAlchemyError:
        if on_loss:
            on_loss()


def _lock_id(*names: str) -> int:
    digest = hashlib.sha256("\n".join(["graphmem", *names]).encode()).digest()
    return int.from_bytes(digest[:8], signed=True)


def _ensure_pgvector(connection: Connection) -> None:
    installed = text("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    try:
        # Azure refuses even IF NOT EXISTS to a role that is no administrator.
        if connection.scalar(installed) is None:
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public")
    except DBAPIError as error:
        if error.connection_invalidated:
            raise
        cause = str(error.orig).partition("\n")[0]
        raise ConfigurationError(
            f"This database lacks pgvector, and graphmem could not add it ({cause}). Install pgvector on the "
            "server, and have an administrator run CREATE EXTENSION vector in this database."
        ) from None
    version = connection.execute(installed).scalar_one()
    if tuple(map(int, re.findall(r"\d+", version))) < _OLDEST_PGVECTOR:
        raise ConfigurationError(
            f"graphmem needs pgvector 0.8 or later, and this database has {version}. "
            "Install a newer one, and run ALTER EXTENSION vector UPDATE."
        )


def _schema(name: str) -> str:
    # The others are the server's own, or another store's Cognee's.
    if not re.fullmatch(r"(?!pg_|public$|information_schema$|.*_cognee$)[a-z][a-z0-9_]{0,19}", name):
        raise ConfigurationError(
            "GRAPHMEM_DATABASE_SCHEMA must be up to 20 lower-case letters, digits or underscores, starting "
            "with a letter. It cannot be 'public', start with 'pg_' or end in '_cognee'."
        )
    return name


def _url(given: str) -> URL:
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        url = None
    # After a bare @ in the password, the rest of it would pass for the host and show in errors.
    if (
        url is None
        or url.get_backend_name() not in ("postgres", "postgresql")
        or re.search(":.*:.*@.*@", given)
    ):
        raise ConfigurationError(
            "GRAPHMEM_DATABASE_URL must look like postgresql://user:password@host:5432/database, with any @ "
            "in the password written as %40. Leave it unset for the embedded store."
        )
    return url.set(drivername="postgresql+psycopg")
