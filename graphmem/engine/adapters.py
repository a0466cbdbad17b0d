"""graphmem's subclasses of Cognee's embedded stores and of its graph retriever, for Cognee's own seams."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import UUID
from weakref import WeakSet

import sqlalchemy as sa
from cognee import SearchType
from cognee.base_config import get_base_config
from cognee.infrastructure.databases.dataset_database_handler import use_dataset_database_handler
from cognee.infrastructure.databases.graph.turso.adapter import TursoAdapter
from cognee.infrastructure.databases.graph.use_graph_adapter import use_graph_adapter
from cognee.infrastructure.databases.turso import configure_engine, connect_args_for_mode, get_turso_config
from cognee.infrastructure.databases.vector.lancedb.LanceDBDatasetDatabaseHandler import (
    LanceDBDatasetDatabaseHandler,
)
from cognee.modules.retrieval.graph_completion_retriever import GraphCompletionRetriever
from cognee.modules.retrieval.register_retriever import use_retriever
from cognee.modules.retrieval.utils.brute_force_triplet_search import brute_force_triplet_search
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncEngine, async_sessionmaker, create_async_engine

from graphmem.engine.fragment import Fragment
from graphmem.engine.vectors import CHUNKS, COLLECTIONS

IN_MEMORY = ":memory:"
_SEED_CHUNKS = 100
_graphs: WeakSet[SQLiteGraph] = WeakSet()


def register() -> None:
    use_graph_adapter("turso", SQLiteGraph)
    use_dataset_database_handler("lancedb", ShortPaths, "lancedb")
    use_retriever(SearchType.GRAPH_COMPLETION, NearbyRetriever)


def sqlite_uri(path: Path) -> str:
    """Cognee pastes paths into URLs, where one with a "?" would end early and name a file elsewhere."""
    return path.as_uri().replace("file:///", "file:/", 1)


def vector_folder(dataset_id: UUID) -> Path:
    return Path(get_base_config().system_root_directory).with_name("v") / dataset_id.hex


class ShortPaths(LanceDBDatasetDatabaseHandler):  # type: ignore[misc]
    """Cognee's folders put a vector file 201 characters below the root, and Windows allows 260 in all."""

    @classmethod
    async def create_dataset(cls, dataset_id: UUID, user: Any) -> dict[str, Any]:
        place = {"vector_database_url": str(vector_folder(dataset_id))}
        return {**await super().create_dataset(dataset_id, user), **place}


class SQLiteGraph(TursoAdapter):  # type: ignore[misc]
    """The adapter speaks SQLite's SQL. Turso's own engine takes quadratic time to fetch by id."""

    def __init__(self, graph_database_url: str, **_: Any) -> None:
        self.database_path, self.turso_config = graph_database_url, get_turso_config()
        if graph_database_url == IN_MEMORY:
            self.db_uri, self.engine = IN_MEMORY, engine_in_memory()
        else:
            self.db_uri = f"sqlite+aiosqlite:///{sqlite_uri(Path(graph_database_url))}?uri=true"
            # With a pool, unlike Cognee's: SQLite checkpoints each time that the file is closed.
            self.engine = create_async_engine(
                self.db_uri,
                connect_args=connect_args_for_mode(self.turso_config, immediate_writes=True),
                poolclass=sa.AsyncAdaptedQueuePool,
            )
            configure_engine(self.engine, foreign_keys=True, config=self.turso_config, immediate_writes=True)
        sa.event.listen(self.engine.sync_engine, "before_cursor_execute", _for_sqlite, retval=True)
        self.sessionmaker = async_sessionmaker(bind=self.engine, expire_on_commit=False)
        self._write_lock = asyncio.Lock()
        self._has_tables = False
        _graphs.add(self)

    async def initialize(self) -> None:
        """Cognee's looks for its tables again, six times for each pack."""
        if not self._has_tables:
            await super().initialize()
            self._has_tables = True

    async def close(self) -> None:
        self._has_tables = False
        await super().close()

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


async def empty_graph_in_memory() -> None:
    for graph in [graph for graph in _graphs if graph.database_path == IN_MEMORY]:
        await graph.delete_graph()


async def close_graph(path: Path) -> None:
    """Cognee's cache closes no adapter that is still referred to, as by a failed build's traceback."""
    for graph in [graph for graph in _graphs if graph.database_path == str(path)]:
        await graph.close()


def _for_sqlite(_: Any, __: Any, sql: str, parameters: Any, *___: Any) -> tuple[str, Any]:
    # SQLite would try every pair of ids against the index, and before 3.38 it has no `->>`.
    sql = sql.replace("AND target_id IN", "AND +target_id IN")
    return re.sub(r"j\.value ->> (\d)", r"json_extract(j.value, '$[\1]')", sql), parameters


class NearbyRetriever(GraphCompletionRetriever):  # type: ignore[misc]
    """Cognee's triplet ranking, over the neighbourhood of the node set's nearest chunks.

    Given a node set, Cognee's own loads the whole graph, and hides any failure to do so.
    """

    def __init__(self, top_k: int, node_type: Any, node_name: list[str], **_: Any) -> None:
        super().__init__(top_k=top_k, node_type=node_type, node_name=node_name)

    async def get_triplets(self, query: str, query_batch: None = None) -> Any:
        stores, limit = self._unified_engine, max(_SEED_CHUNKS, self.top_k)
        nearest = await stores.vector.search(CHUNKS, query, limit=limit, node_name=self.node_name)
        return await brute_force_triplet_search(
            query,
            top_k=self.top_k,
            collections=COLLECTIONS,
            memory_fragment=await Fragment.around(stores.graph, [str(chunk.id) for chunk in nearest]),
            node_type=self.node_type,
            node_name=self.node_name,
            unified_engine=stores,
        )
