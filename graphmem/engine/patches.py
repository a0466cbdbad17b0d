"""The Cognee internals that graphmem replaces. This is why Cognee's version is pinned.

Nothing here imports Cognee until it is called, so that `import_cognee` can come first.
"""

from __future__ import annotations

import gc
import importlib
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import sqlalchemy as sa

_DATABASES = "cognee.infrastructure.databases"
_SEED_CHUNKS = 100

originals: dict[str, Any] = {}
"""What was replaced, by name."""


def import_cognee() -> None:
    """Import Cognee without the time that goes to litellm, and to collecting garbage that is none."""
    if "cognee" in sys.modules:
        return
    sys.modules.setdefault("litellm", _LiteLLMOnFirstUse("litellm"))
    gc.disable()
    try:
        importlib.import_module("cognee")
    finally:
        gc.freeze()
        gc.enable()


def apply(embedding_engine: object) -> None:
    # Cognee can only choose among its own embedders, and each loads a model or a tokenizer.
    _replace(
        f"{_DATABASES}.vector.embeddings.get_embedding_engine:create_embedding_engine",
        lambda *_: embedding_engine,
    )
    # cognify's last task embeds every node and edge, and tracks their owners for per-item deletion.
    _replace("cognee.api.v1.cognify.cognify:add_data_points", _store_graph)
    # Parses every chunk for dates, to hint an LLM that is not called.
    _replace("cognee.tasks.documents.extract_chunks_from_documents:hint_lines", lambda text, base: ([], base))
    # Walks all that each entity can reach, once for each entity, to stamp it with the task's name.
    _replace("cognee.tasks.graph.extract_graph_from_data:_stamp_provenance_deep", lambda *_: None)
    # Lists all the tables, four times for each pack.
    _replace("cognee.modules.migrations.startup:_relational_schema_exists", _returning(True))
    # Each search scans the graph for conflicts, which only `improve()` records.
    _replace("cognee.modules.retrieval.utils.resolved_context:_read_user_resolutions", _returning([]))
    # Given a node set, graph search loads the whole graph, and hides any failure to do so.
    _replace("cognee.modules.retrieval.graph_completion_retriever:brute_force_triplet_search", _triplets)
    # Cognee walks a pack's graph by recursion, one level for each entity on a path.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 50_000))


def apply_embedded() -> None:
    # The "turso" graph adapter speaks SQLite's SQL. Turso's own engine takes quadratic time to
    # fetch by id, so the adapter runs on SQLite.
    _replace(f"{_DATABASES}.turso:require_turso", lambda: None)
    _replace(
        f"{_DATABASES}.graph.turso.adapter:turso_url",
        lambda path: f"sqlite+aiosqlite:///{sqlite_uri(Path(path))}?uri=true",
    )
    _replace(f"{_DATABASES}.graph.turso.adapter:configure_engine", _configure_graph_engine)
    # The adapter reopens its file for each query, and SQLite checkpoints at each close.
    _replace(f"{_DATABASES}.graph.turso.adapter:NullPool", sa.AsyncAdaptedQueuePool)
    # Compaction rewrites up to 20,000 vectors after each pack, and keeps the old files for five minutes.
    _replace(f"{_DATABASES}.vector.lancedb.LanceDBAdapter:DEFAULT_TARGET_ROWS_PER_FRAGMENT", 1000)
    _replace(f"{_DATABASES}.vector.lancedb.LanceDBAdapter:DEFAULT_RETENTION_SECONDS", 0)


def apply_postgres(schema_prefix: str) -> None:
    # Cognee's schemas are named `ds_<id>`, whichever store they belong to.
    importlib.import_module(f"{_DATABASES}.dataset_database_handler")  # First, or the imports are circular.
    for handler in (
        "vector.pgvector.PGVectorSharedDatasetDatabaseHandler",
        "graph.postgres_demo.PostgresGraphSharedDatasetDatabaseHandler",
    ):
        _replace(f"{_DATABASES}.{handler}:dataset_schema_name", lambda id: schema_prefix + id.hex)
    # A collection is looked for in `public` too, where a table of that name is someone else's.
    adapter = f"{_DATABASES}.vector.pgvector.PGVectorAdapter:PGVectorAdapter"
    _replace(f"{adapter}.has_collection", _has_own_collection)
    _replace(f"{adapter}.get_table", _own_table)
    # The same, and it builds an HNSW index that a search by node set never uses.
    _replace(f"{adapter}.create_collection", _create_own_collection)
    warnings.filterwarnings("ignore", "This declarative base already contains")  # On each vector write.
    # Asks the server once for each edge.
    _replace(f"{_DATABASES}.graph.postgres_demo.adapter:PostgresDemoAdapter.has_edges", _has_edges)


def sqlite_uri(path: Path) -> str:
    """Cognee pastes paths into URLs, where one with a "?" would end early and name a file elsewhere."""
    return path.as_uri().replace("file:///", "file:/", 1)


def forget_runs() -> None:
    """Cognee keeps a queue for each run and a lock for each dataset until the process ends."""
    resolve_name("cognee.modules.pipelines.queues.pipeline_run_info_queues:pipeline_run_info_queues").clear()
    resolve_name("cognee.infrastructure.locks.dataset_lock:_dataset_locks").clear()


def _replace(name: str, replacement: object) -> None:
    module, _, path = name.partition(":")
    owner, _, attribute = path.rpartition(".")
    originals.setdefault(attribute, resolve_name(name))  # Fails on a Cognee that has moved it.
    setattr(resolve_name(f"{module}:{owner}"), attribute, replacement)


def _returning(value: object) -> Any:
    async def constant(*_: object) -> object:
        return value

    return constant


class _LiteLLMOnFirstUse(ModuleType):
    # Cognee's logging looks for these as it is imported.
    suppress_debug_info = turn_off_message = _turn_on_debug = True

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__path__":
            raise AttributeError(name)
        if sys.modules.get("litellm") is self:
            del sys.modules["litellm"]
            vars(importlib.import_module("litellm"))["suppress_debug_info"] = True
        return getattr(importlib.import_module("litellm"), name)


async def _store_graph(data_points: list[Any]) -> Any:
    return await originals["add_data_points"](data_points, graph_only=True)


async def _triplets(query: str, query_batch: None, **options: Any) -> Any:
    """Cognee's triplet ranking, over the neighbourhood of the node set's nearest chunks."""
    from graphmem.engine.fragment import Fragment
    from graphmem.engine.vectors import CHUNKS, COLLECTIONS

    stores, limit = options["unified_engine"], max(_SEED_CHUNKS, options["top_k"])
    nearest = await stores.vector.search(CHUNKS, query, limit=limit, node_name=options["node_name"])
    fragment = await Fragment.around(stores.graph, [str(chunk.id) for chunk in nearest])
    options |= {"memory_fragment": fragment, "collections": COLLECTIONS}
    return await originals["brute_force_triplet_search"](query, **options)


def _configure_graph_engine(engine: Any, **options: Any) -> None:
    originals["configure_engine"](engine, **options)

    @sa.event.listens_for(engine.sync_engine, "before_cursor_execute", retval=True)
    def for_sqlite(_: Any, __: Any, sql: str, parameters: Any, *___: Any) -> tuple[str, Any]:
        # SQLite would try every pair of ids against the index, and before 3.38 it has no `->>`.
        sql = sql.replace("AND target_id IN", "AND +target_id IN")
        return re.sub(r"j\.value ->> (\d)", r"json_extract(j.value, '$[\1]')", sql), parameters


async def _has_own_collection(adapter: Any, name: str) -> bool:
    async with adapter.engine.connect() as connection:
        return bool(await connection.run_sync(lambda sync: sa.inspect(sync).has_table(name, adapter.schema)))


async def _own_table(adapter: Any, name: str) -> Any:
    if not await adapter.has_collection(name):
        raise resolve_name(f"{_DATABASES}.vector.exceptions:CollectionNotFoundError")(name)
    return _collection(adapter, name)


async def _create_own_collection(adapter: Any, collection_name: str, payload_schema: object = None) -> None:
    async with adapter.engine.begin() as connection:
        await connection.run_sync(_collection(adapter, collection_name).create, checkfirst=True)


def _collection(adapter: Any, name: str) -> sa.Table:
    return sa.Table(
        name,
        sa.MetaData(schema=adapter.schema),
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("payload", sa.JSON),
        sa.Column("vector", adapter.Vector(adapter.embedding_engine.get_vector_size())),
    )


async def _has_edges(adapter: Any, edges: Sequence[tuple[str, str, str]]) -> list[tuple[str, ...]]:
    statement = sa.text(
        "SELECT source_id, target_id, relationship_name FROM unnest("
        "CAST(:sources AS text[]), CAST(:targets AS text[]), CAST(:labels AS text[])"
        ") AS wanted(source_id, target_id, relationship_name) JOIN graph_edge "
        "USING (source_id, target_id, relationship_name)"
    )
    columns = {name: [edge[i] for edge in edges] for i, name in enumerate(("sources", "targets", "labels"))}
    async with adapter.sessionmaker() as session:
        return [tuple(row) for row in await session.execute(statement, columns)]
