"""The Cognee internals that graphmem replaces, having no seam for them. So Cognee's version is pinned.

Nothing here imports Cognee until it is called, so that `import_cognee` can come first.
"""

from __future__ import annotations

import gc
import importlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_DATABASES = "cognee.infrastructure.databases"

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
    # Records how many of a run's documents are done. A pack is one document.
    _replace("cognee.modules.pipelines.operations.run_tasks:log_pipeline_run_progress", _returning(None))
    # Each search scans the graph for conflicts, which only `improve()` records.
    _replace("cognee.modules.retrieval.utils.resolved_context:_read_user_resolutions", _returning([]))
    # Cognee walks a pack's graph by recursion, one level for each entity on a path.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 50_000))


def apply_embedded() -> None:
    # Compaction rewrites up to 20,000 vectors after each pack, and keeps the old files for five minutes.
    _replace(f"{_DATABASES}.vector.lancedb.LanceDBAdapter:DEFAULT_TARGET_ROWS_PER_FRAGMENT", 1000)
    _replace(f"{_DATABASES}.vector.lancedb.LanceDBAdapter:DEFAULT_RETENTION_SECONDS", 0)


def using_catalogue(adapter: object) -> AbstractContextManager[None]:
    """Cognee has one relational store for the process, where it can have other stores for each dataset."""
    maker = f"{_DATABASES}.relational.get_relational_engine:create_relational_engine"
    return _replacing({maker: lambda **_: adapter})


def with_one_dataset(user: Any, dataset: object, stores: object) -> AbstractContextManager[None]:
    """Cognee reads a dataset's rows and its user's 35 times for each pack."""
    resolver = "cognee.modules.pipelines.layers.resolve_authorized_user_datasets"
    return _replacing(
        {
            f"{resolver}:get_authorized_existing_datasets": _returning([dataset]),
            "cognee.context_global_variables:_get_dataset_owner_id": _returning(user.id),
            "cognee.context_global_variables:get_user": _returning(user),
            "cognee.context_global_variables:get_or_create_dataset_database": _returning(stores),
        }
    )


def forget_runs() -> None:
    """Cognee keeps a queue for each run and a lock for each dataset until the process ends."""
    resolve_name("cognee.modules.pipelines.queues.pipeline_run_info_queues:pipeline_run_info_queues").clear()
    resolve_name("cognee.infrastructure.locks.dataset_lock:_dataset_locks").clear()


def _replace(name: str, replacement: object) -> None:
    module, _, path = name.partition(":")
    owner, _, attribute = path.rpartition(".")
    originals.setdefault(attribute, resolve_name(name))  # Fails on a Cognee that has moved it.
    setattr(resolve_name(f"{module}:{owner}"), attribute, replacement)


@contextmanager
def _replacing(replacements: Mapping[str, object]) -> Iterator[None]:
    before = {name: resolve_name(name) for name in replacements}
    for name, replacement in replacements.items():
        _replace(name, replacement)
    try:
        yield
    finally:
        for name, original in before.items():
            _replace(name, original)


def _returning(value: object) -> Any:
    async def constant(*_: object, **__: object) -> object:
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
