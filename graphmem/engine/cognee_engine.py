"""Cognee, driven one call at a time. Import this only in a process that has `cognee_environment`."""

from __future__ import annotations

from graphmem.engine import patches

patches.import_cognee()

# ruff: noqa: E402
import asyncio
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

import cognee
from cognee.context_global_variables import set_database_global_context_variables
from cognee.infrastructure.databases.unified import get_unified_engine
from cognee.modules.engine.models import NodeSet
from cognee.tasks.storage import add_data_points

from graphmem.engine import adapters, catalogue, vectors
from graphmem.engine.backends import Embedded, Postgres, remove_folder
from graphmem.engine.catalogue import Entry
from graphmem.engine.document import PackDocument, confirm
from graphmem.engine.environment import cognee_environment, cognee_folder
from graphmem.engine.failures import plain_errors
from graphmem.engine.scratch import Scratch
from graphmem.engine.values import Found
from graphmem.errors import ConfigurationError
from graphmem.graph import BuiltPart
from graphmem.models.base import Embedder
from graphmem.ontology.terms import Ontology
from graphmem.scope import Scope
from graphmem.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

_CHUNKS_ONLY = ("CHUNKS", "RAG_COMPLETION")
_EMBEDDED_AT_ONCE = 400
_turn = asyncio.Lock()


def _in_turn(method: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """One call at a time, in a task of its own: Cognee leaves the last dataset in its caller's context."""

    async def run(*args: P.args, **kwargs: P.kwargs) -> T:
        async with _turn:
            try:
                with plain_errors():
                    return await asyncio.create_task(method(*args, **kwargs))
            finally:
                patches.forget_runs()

    return run


class Engine:
    """One engine to a process. `build` keeps nothing. The other calls are for the scopes' kept datasets:
    they come after `set_up`, and the caller holds the scope's lock.
    """

    def __init__(self, settings: Settings, embedder: Embedder, dimensions: int) -> None:
        if not cognee_environment(settings, {}).items() <= os.environ.items():
            raise ConfigurationError("Start the builder with the environment from cognee_environment().")
        os.environ["EMBEDDING_DIMENSIONS"] = str(dimensions)  # Read on first use, unlike the rest.
        self._folder = cognee_folder(settings)
        self._embedding = vectors.Embedding(embedder, dimensions)
        self._backend = Postgres(settings) if settings.database_url else Embedded(settings)
        self._scratch = Scratch()
        self.is_set_up = False
        patches.apply(self._embedding)
        adapters.register()

    @_in_turn
    async def build(
        self, scope: Scope, parts: Sequence[BuiltPart], ontology: Ontology | None = None
    ) -> list[BuiltPart]:
        """Add and cognify one pack under the scope's key, and return it as read back."""
        async with self._scratch.under_key_of(scope) as (entry, user):
            return await self._confirmed(scope, entry, user, parts, ontology)

    @_in_turn
    async def set_up(self) -> None:
        await self._backend.set_up()
        self.is_set_up = True

    @_in_turn
    async def fill(
        self, scope: Scope, parts: Sequence[BuiltPart], ontology: Ontology | None = None
    ) -> list[BuiltPart]:
        """As `build`, but into the scope's kept dataset. After a failure, drop that."""
        async with self._opened(entry := await Entry.of(scope)) as user:
            built = await self._confirmed(scope, entry, user, parts, ontology)
            await entry.add_waiting([part.id for part in parts])
        return built

    @_in_turn
    async def search(self, scope: Scope, query: str, query_type: str, limit: int) -> Found:
        """Cognee's own search under the scope's key, by one of `QUERY_TYPES`. No dataset gives no context."""
        entry = await Entry.of(scope)
        if await entry.is_empty():
            return Found("", ())
        async with self._opened(entry) as user:
            if query_type not in _CHUNKS_ONLY:
                await self._embed_waiting(entry)
            with self._embedding.answering(await self._embedding.embed([query])):
                (result,) = await cognee.search(
                    query,
                    cognee.SearchType[query_type],
                    user=user,
                    node_type=NodeSet,
                    top_k=limit,
                    only_context=True,
                    verbose=True,
                    **scope.read_arguments(),
                )
        ids = _chunk_ids(query_type, result["objects_result"] or [])
        return Found(result["context_result"] or "", tuple(dict.fromkeys(UUID(str(id)) for id in ids)))

    @_in_turn
    async def drop(self, scope: Scope) -> None:
        """Remove the scope's dataset without trace, whatever state it is in."""
        entry = await Entry.of(scope)
        await self._backend.drop(entry)
        self._remove_documents(entry)

    @_in_turn
    async def let_go(self) -> None:
        """Hold no file open."""
        await self._backend.let_go()

    @_in_turn
    async def prune(self) -> None:
        """Remove every dataset. The engine cannot be used afterwards."""
        await self._backend.prune()
        remove_folder(self._folder)

    @asynccontextmanager
    async def _opened(self, entry: Entry) -> AsyncIterator[Any]:
        """Yields a kept dataset's user. Afterwards, another process may change the dataset."""
        await self._backend.take(entry)
        try:
            yield await catalogue.user_with_id(entry.user_id)
        finally:
            await self._backend.release(entry)
            await entry.forget_runs()

    async def _confirmed(
        self, scope: Scope, entry: Entry, user: Any, parts: Sequence[BuiltPart], ontology: Ontology | None
    ) -> list[BuiltPart]:
        pack = PackDocument(parts, ontology)
        confirm(len(pack.parts) == len(parts), "two parts have one id")
        try:
            await _cognify(scope, entry, user, pack)
        finally:
            self._remove_documents(entry)
        async with _stores(entry) as stores:
            points = [vectors.Indexed.of(part.id, part.text, [scope.node_set]) for part in parts]
            given = [part.vector for part in parts]
            await vectors.store(stores.vector, self._embedding, vectors.CHUNKS, points, given)
            if pack.from_ontology:
                await add_data_points(pack.from_ontology, graph_only=True)
            return await pack.read_back(stores, scope.read_arguments()["node_name"])

    async def _embed_waiting(self, entry: Entry) -> None:
        """Finish what builds left. Each batch is recorded, so that any process can go on from there."""
        waiting = await entry.waiting()
        if not waiting:
            return
        self._backend.discard_half_made(entry)
        async with _stores(entry) as stores:
            for collection in vectors.COLLECTIONS:
                await stores.vector.create_vector_index(*collection.split("_", 1))
            for start in range(0, len(waiting), _EMBEDDED_AT_ONCE):
                batch = waiting[start : start + _EMBEDDED_AT_ONCE]
                await vectors.embed_around(stores, self._embedding, list(map(str, batch)))
                await stores.vector.compact()
                await entry.end_waiting(batch)

    def _remove_documents(self, entry: Entry) -> None:
        remove_folder(self._folder / "data" / str(entry.user_id))


@asynccontextmanager
async def _stores(entry: Entry) -> AsyncIterator[Any]:
    """The dataset's `graph` and `vector` adapters."""
    async with set_database_global_context_variables(entry.dataset_id, entry.user_id):
        yield await get_unified_engine()


async def _cognify(scope: Scope, entry: Entry, user: Any, pack: PackDocument) -> None:
    always_new = {"incremental_loading": False, "data_cache": False}
    added = await cognee.add(pack.document(), user=user, **always_new, **scope.write_arguments())
    await cognee.cognify(
        [added.dataset_id],
        user=user,
        chunker=pack.chunker(),
        chunk_size=1024,  # Unused by the chunker. Left out, Cognee would ask an LLM client for it.
        extractor="llm",
        calculate_chunk_graphs=pack.graphs,
        config={"ontology_config": {"ontology_resolver": pack.resolver, "ontology_mode": "annotate"}},
        cache_entity_embeddings=pack.note_nodes,
        summary_method="from_extraction",
        early_chunk_indexing=False,
    )
    confirm(await entry.has_completed(pack.id), "cognify did not complete the document")


def _chunk_ids(query_type: str, objects: Any) -> list[Any]:
    if query_type == "GRAPH_COMPLETION":
        nodes = (node for edge in objects for node in (edge.node1, edge.node2))
        return [node.id for node in nodes if node.attributes["type"] == "DocumentChunk"]
    if query_type == "SUMMARIES":
        return [summary.payload["source_chunk_id"] for summary in objects]
    return [chunk.id for chunk in (objects["chunks"] if isinstance(objects, dict) else objects)]
