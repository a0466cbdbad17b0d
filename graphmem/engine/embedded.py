"""Datasets in SQLite and LanceDB: the scratch one in memory, and an embedded store's in folders."""

from __future__ import annotations

import asyncio
import re
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from cognee.infrastructure.databases.graph.turso.adapter import TursoAdapter
from cognee.infrastructure.databases.turso import configure_engine, connect_args_for_mode, get_turso_config
from cognee.infrastructure.databases.vector.lancedb.LanceDBAdapter import LanceDBAdapter
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncEngine, async_sessionmaker, create_async_engine

from graphmem.engine.vectors import Stores

_GRAPH_FILE = "graph.db"


class Folders:
    """A folder for each kept dataset. It holds no absolute path, so the root can be moved or copied."""

    def __init__(self, cognee_folder: Path) -> None:
        self._home = cognee_folder / "v"  # Windows allows a path 260 characters, and LanceDB's are long.

    async def has(self, name: str) -> bool:
        return (self._home / name / _GRAPH_FILE).exists()

    @asynccontextmanager
    async def open(self, name: str, embedding: object) -> AsyncIterator[Stores]:
        (folder := self._home / name).mkdir(parents=True, exist_ok=True)
        for collection in folder.glob("*.lance"):
            if not any(collection.glob("_versions/*.manifest")):  # A kill interrupted its creation.
                shutil.rmtree(collection)
        config = get_turso_config()
        engine = create_async_engine(
            sa.URL.create("sqlite+aiosqlite", database=str(folder / _GRAPH_FILE)),
            connect_args=connect_args_for_mode(config, immediate_writes=True),
        )
        configure_engine(engine, foreign_keys=True, config=config, immediate_writes=True)
        async with _opened(engine, str(folder), embedding) as stores:
            yield stores

    async def drop(self, name: str) -> None:
        remove_folder(self._home / name)
        remove_folder(self._home.with_name("system"))  # Earlier releases kept their graphs there.


def scratch(embedding: object) -> AbstractAsyncContextManager[Stores]:
    """An empty dataset in memory. So a build leaves nothing to drop or to erase."""
    return _opened(engine_in_memory(), "memory://", embedding)


@asynccontextmanager
async def _opened(engine: AsyncEngine, vector_url: str, embedding: object) -> AsyncIterator[Stores]:
    """No file stays open afterwards: Windows could not delete it, and another builder may change it."""
    stores = Stores(_SQLiteGraph(engine), LanceDBAdapter(vector_url, None, embedding))
    try:
        yield stores
    finally:
        await stores.vector.close()
        await engine.dispose()


class _SQLiteGraph(TursoAdapter):  # type: ignore[misc]
    """The adapter speaks SQLite's SQL. Turso's own engine takes quadratic time to fetch by id."""

    def __init__(self, engine: AsyncEngine) -> None:
        self.engine, self.turso_config = engine, get_turso_config()
        sa.event.listen(engine.sync_engine, "before_cursor_execute", _for_sqlite, retval=True)
        self.sessionmaker = async_sessionmaker(bind=engine, expire_on_commit=False)
        self._write_lock = asyncio.Lock()

    async def _upsert_rows(self, table: sa.Table, keys: list[str], rows: list[Any], set_columns: Any) -> None:
        """Cognee's compiles a statement that spells out every row."""
        insert = sqlite.insert(table)
        upsert = insert.on_conflict_do_update(
            keys, set_={name: insert.excluded[name] for name in set_columns}
        )
        if rows:
            async with self._session() as session:
                await session.execute(upsert, rows)
                await session.commit()


def _for_sqlite(_: Any, __: Any, sql: str, parameters: Any, *___: Any) -> tuple[str, Any]:
    # SQLite would try every pair of ids against the index, and before 3.38 it has no `->>`.
    sql = sql.replace("AND target_id IN", "AND +target_id IN")
    return re.sub(r"j\.value ->> (\d)", r"json_extract(j.value, '$[\1]')", sql), parameters


def engine_in_memory() -> AsyncEngine:
    """Its sessions share one connection, so with transactions one would roll back another's work."""
    engine = create_async_engine(
        "sqlite+aiosqlite://",
        connect_args={"check_same_thread": False},
        poolclass=sa.StaticPool,
        isolation_level="AUTOCOMMIT",
        pool_reset_on_return=None,
    )

    async def at_once(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        return call(*arguments, **options)

    @sa.event.listens_for(engine.sync_engine, "connect")
    def bypass_thread(_: Any, record: Any) -> None:
        """aiosqlite hands each call to a thread, which takes longer than any query here."""
        record.driver_connection._execute = at_once

    return engine


def remove_folder(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
