"""The Cognee internals that graphmem replaces, having no seam for them. So Cognee's version is pinned.

Nothing here imports Cognee until it is called, so that `import_cognee` can come first.
"""

from __future__ import annotations

import gc
import importlib
import sys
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


def apply() -> None:
    # cognify's last task embeds every node and edge, and tracks their owners for per-item deletion.
    _replace("cognee.api.v1.cognify.cognify:add_data_points", _store_graph)
    # Parses every chunk for dates, to hint an LLM that is not called.
    _replace("cognee.tasks.documents.extract_chunks_from_documents:hint_lines", lambda text, base: ([], base))
    # Walks all that each entity can reach, once for each entity, to stamp it with the task's name.
    _replace("cognee.tasks.graph.extract_graph_from_data:_stamp_provenance_deep", lambda *_: None)
    # Takes a catalogue that is in memory for a missing file, and would migrate it.
    _replace("cognee.modules.migrations.startup:_relational_schema_exists", _returning(True))
    # Records how many of a run's documents are done. A batch is one document.
    _replace("cognee.modules.pipelines.operations.run_tasks:log_pipeline_run_progress", _returning(None))
    # Each search scans the graph for conflicts, which only `improve()` records.
    _replace("cognee.modules.retrieval.utils.resolved_context:_read_user_resolutions", _returning([]))
    # Compaction rewrites up to 20,000 vectors after each batch, and keeps the old files for five minutes.
    _replace(f"{_DATABASES}.vector.lancedb.LanceDBAdapter:DEFAULT_TARGET_ROWS_PER_FRAGMENT", 1000)
    _replace(f"{_DATABASES}.vector.lancedb.LanceDBAdapter:DEFAULT_RETENTION_SECONDS", 0)
    # Cognee walks a batch's graph by recursion, one level for each entity on a path.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 50_000))


def use_databases(catalogue: Any, graph: object, vector: object) -> None:
    """Cognee would make its adapters from its configuration, and keep them open in caches."""
    _replace(f"{_DATABASES}.relational.get_relational_engine:create_relational_engine", lambda **_: catalogue)
    _replace(f"{_DATABASES}.graph.get_graph_engine:create_graph_engine", lambda **_: graph)
    _replace(f"{_DATABASES}.graph.get_graph_engine:acreate_graph_engine", _returning(graph))
    _replace(f"{_DATABASES}.vector.get_vector_engine:create_vector_engine", lambda **_: vector)
    # Looking up the user's permissions would be a third of a small batch's time.
    resolver = "cognee.modules.pipelines.layers.resolve_authorized_user_datasets"
    _replace(f"{resolver}:get_authorized_existing_datasets", catalogue.datasets)


def forget_runs() -> None:
    """Cognee keeps a queue for each run and a lock for each dataset until the process ends."""
    resolve_name("cognee.modules.pipelines.queues.pipeline_run_info_queues:pipeline_run_info_queues").clear()
    resolve_name("cognee.infrastructure.locks.dataset_lock:_dataset_locks").clear()


def _replace(name: str, replacement: object) -> None:
    module, _, attribute = name.partition(":")
    originals.setdefault(attribute, resolve_name(name))  # Fails on a Cognee that has moved it.
    setattr(importlib.import_module(module), attribute, replacement)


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
