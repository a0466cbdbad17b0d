"""Where datasets are kept: an SQLite file each, or a PostgreSQL schema each.

Either way a dataset shares no page with another, so dropping it leaves no trace and needs nothing
in it to be readable. No name holds the scope's key.
"""

from __future__ import annotations

import hashlib
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

import sqlalchemy as sa
from sqlalchemy.schema import CreateSchema, DropSchema

from graphmem.engine.dataset import TABLES, Dataset
from graphmem.engine.environment import cognee_folder
from graphmem.errors import require_extra
from graphmem.settings import Settings

# PostgreSQL cuts names at 63 bytes, and a dataset's digest takes 32.
_MAX_PREFIX = 31


class Storage(Protocol):
    def exists(self, key: str) -> bool: ...

    def open(self, key: str) -> AbstractContextManager[Dataset]:
        """The dataset, created if need be. What is not committed inside the block is rolled back."""

    def drop(self, key: str) -> None: ...

    def drop_all(self) -> None: ...


def open_storage(settings: Settings) -> Storage:
    if settings.database_url:
        return Schemas(settings.database_url, settings.database_schema)
    return Files(cognee_folder(settings) / "system" / "datasets")


def digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]


class Files:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opening = folder
        # One engine serves every file, so that statements are compiled once.
        self._engine = sa.create_engine(
            "sqlite://", creator=self._connect, poolclass=sa.NullPool, hide_parameters=True
        )

    def exists(self, key: str) -> bool:
        return self._path(key).exists()

    @contextmanager
    def open(self, key: str) -> Iterator[Dataset]:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._opening = self._path(key)
        with self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")  # The driver would commit each CREATE by itself.
            TABLES.create_all(connection)
            yield Dataset(connection)

    def drop(self, key: str) -> None:
        path = self._path(key)
        # In this order, a kill between the two leaves a journal that SQLite discards.
        path.unlink(missing_ok=True)
        path.with_name(path.name + "-journal").unlink(missing_ok=True)

    def drop_all(self) -> None:
        remove_folder(self._folder)

    def _path(self, key: str) -> Path:
        return self._folder / f"{digest(key)}.db"

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._opening, check_same_thread=False)
        connection.execute("PRAGMA temp_store = MEMORY")  # No text in the system's temporary folder.
        connection.execute("PRAGMA cache_size = -65536")
        return connection


class Schemas:
    def __init__(self, url: str, schema: str) -> None:
        require_extra("psycopg", "postgres")
        self._prefix = f"{schema}_"
        if len(self._prefix.encode()) > _MAX_PREFIX:
            self._prefix = f"{schema.encode()[:21].decode(errors='ignore')}_{digest(schema)[:8]}_"
        self._engine = sa.create_engine(
            sa.make_url(url).set(drivername="postgresql+psycopg"),
            pool_size=1,
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={"prepare_threshold": None},  # The server would keep a plan for each dataset.
        )

    def exists(self, key: str) -> bool:
        with self._engine.connect() as connection:
            return sa.inspect(connection).has_schema(self._name(key))

    @contextmanager
    def open(self, key: str) -> Iterator[Dataset]:
        name = self._name(key)
        with self._engine.connect().execution_options(schema_translate_map={None: name}) as connection:
            if not sa.inspect(connection).has_schema(name):
                connection.execute(CreateSchema(name))
                TABLES.create_all(connection, checkfirst=False)
            yield Dataset(connection)

    def drop(self, key: str) -> None:
        self._drop(self._name(key))

    def drop_all(self) -> None:
        ours = re.compile(re.escape(self._prefix) + "[0-9a-f]{32}")
        for name in filter(ours.fullmatch, sa.inspect(self._engine).get_schema_names()):
            self._drop(name)

    def _name(self, key: str) -> str:
        return self._prefix + digest(key)

    def _drop(self, name: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(DropSchema(name, cascade=True, if_exists=True))


def remove_folder(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
