"""Every Cognee internal that graphmem replaces or reaches into. This is why Cognee's version is pinned."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from cognee.infrastructure.locks.dataset_lock import _dataset_locks
from cognee.modules.pipelines.queues.pipeline_run_info_queues import pipeline_run_info_queues
from cognee.tasks.storage import add_data_points


def replacements(embedding_engine: object) -> dict[str, Any]:
    """Each internal by its dotted name, with what takes its place."""
    return {
        # Cognee can only choose among its own embedders, and each loads a model or a tokenizer.
        "cognee.infrastructure.databases.vector.embeddings.get_embedding_engine.create_embedding_engine": (
            lambda *_: embedding_engine
        ),
        # cognify's last task embeds every node and edge, and tracks their owners for per-item deletion.
        "cognee.api.v1.cognify.cognify.add_data_points": _store_graph,
        # Parses every chunk for dates, to hint an LLM that is not called.
        "cognee.tasks.documents.extract_chunks_from_documents.hint_lines": lambda text, base: ([], base),
        # Walks all that each entity can reach, once for each entity, to stamp it with the task's name.
        "cognee.tasks.graph.extract_graph_from_data._stamp_provenance_deep": lambda *_: None,
        # Looks for the catalogue as a file, and would migrate the one in memory on every call.
        "cognee.modules.migrations.startup._relational_schema_exists": _yes,
    }


def apply(embedding_engine: object) -> None:
    for dotted_name, replacement in replacements(embedding_engine).items():
        module_name, _, name = dotted_name.rpartition(".")
        module = importlib.import_module(module_name)
        getattr(module, name)  # Fails on a Cognee that has moved it.
        setattr(module, name, replacement)
    # Cognee walks a pack's graph by recursion, one level for each entity on a path.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 50_000))


def forget_runs() -> None:
    """Cognee keeps a queue for each run and a lock for each dataset until the process ends."""
    pipeline_run_info_queues.clear()
    _dataset_locks.clear()


async def _store_graph(data_points: list[Any]) -> Any:
    return await add_data_points(data_points, graph_only=True)


async def _yes() -> bool:
    return True
