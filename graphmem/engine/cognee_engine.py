"""Cognee, on one dataset at a time. Import this only in a process that has `cognee_environment`."""

from __future__ import annotations

from graphmem.engine import patches

patches.import_cognee()

# ruff: noqa: E402
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TYPE_CHECKING, Any
from uuid import NAMESPACE_OID, UUID, uuid4, uuid5

import cognee
from cognee.infrastructure.files.storage.config import file_storage_config
from cognee.modules.engine.models import NodeSet
from cognee.modules.retrieval.register_retriever import use_retriever
from cognee.tasks.storage import add_data_points

from graphmem.engine import embedded, vectors
from graphmem.engine.catalogue import Catalogue
from graphmem.engine.document import BatchDocument, confirm
from graphmem.engine.environment import cognee_environment, cognee_folder
from graphmem.engine.failures import plain_errors
from graphmem.engine.retriever import NearbyRetriever
from graphmem.engine.values import Found
from graphmem.engine.vectors import Embed, Stores
from graphmem.errors import ConfigurationError, require_extra
from graphmem.graph import BuiltPart
from graphmem.ontology.terms import Ontology
from graphmem.scope import Scope
from graphmem.settings import Settings

if TYPE_CHECKING:
    from graphmem.engine.postgres import Schemas

_CHUNKS_ONLY = ("CHUNKS", "RAG_COMPLETION")


class Engine:
    """Calls must not overlap. All but `build` are for a scope's kept dataset, and need the scope's lock."""

    def __init__(self, settings: Settings, dimensions: int) -> None:
        if not cognee_environment(settings, {}).items() <= os.environ.items():
            raise ConfigurationError("Start the builder with the environment from cognee_environment().")
        self.dimensions = dimensions
        self._documents = cognee_folder(settings) / "data" / uuid4().hex  # Not another builder's.
        self._embedding = vectors.Embedding(dimensions)
        self._catalogue = Catalogue()
        self._kept = (
            _schemas(settings) if settings.database_url else embedded.Folders(cognee_folder(settings))
        )
        patches.apply()
        use_retriever(cognee.SearchType.GRAPH_COMPLETION, NearbyRetriever)

    async def build(
        self, scope: Scope, parts: Sequence[BuiltPart], ontology: Ontology | None = None
    ) -> list[BuiltPart]:
        """Add and cognify one batch under the scope's key, and return it as read back. Nothing is kept."""
        async with self._using(scope, embedded.scratch(self._embedding)) as stores:
            return await self._confirmed(scope, stores, parts, ontology)

    async def has_dataset(self, scope: Scope) -> bool:
        with plain_errors():
            return await self._kept.has(_dataset_name(scope))

    async def fill(
        self, scope: Scope, parts: Sequence[BuiltPart], ontology: Ontology | None = None
    ) -> list[BuiltPart]:
        """As `build`, but into the scope's kept dataset. After a failure, drop that."""
        if not await self.has_dataset(scope):
            await self.drop(scope)  # What is left of an earlier one.
        async with self._using(scope, self._kept.open(_dataset_name(scope), self._embedding)) as stores:
            built = await self._confirmed(scope, stores, parts, ontology)
            await vectors.add_waiting(stores, [part.id for part in parts])
        return built

    async def search(self, scope: Scope, query: str, query_type: str, limit: int, embed: Embed) -> Found:
        """Cognee's own search under the scope's key, by one of `QUERY_TYPES`. No dataset gives no context."""
        if not await self.has_dataset(scope):
            return Found("", ())
        async with self._using(scope, self._kept.open(_dataset_name(scope), self._embedding)) as stores:
            if query_type not in _CHUNKS_ONLY:
                await vectors.embed_waiting(stores, embed)
            self._embedding.answer_with(list(embed([query])))
            (result,) = await cognee.search(
                query,
                cognee.SearchType[query_type],
                user=self._catalogue.user,
                node_type=NodeSet,
                top_k=limit,
                only_context=True,
                verbose=True,
                **scope.read_arguments(),
            )
        ids = _chunk_ids(query_type, result["objects_result"] or [])
        return Found(result["context_result"] or "", tuple(dict.fromkeys(UUID(str(id)) for id in ids)))

    async def drop(self, scope: Scope) -> None:
        """Remove the scope's dataset without trace, whatever state it is in."""
        with plain_errors():
            await self._kept.drop(_dataset_name(scope))

    @asynccontextmanager
    async def _using(
        self, scope: Scope, dataset: AbstractAsyncContextManager[Stores]
    ) -> AsyncIterator[Stores]:
        """Within this, Cognee has no dataset but this one, under the scope's key."""
        with plain_errors():
            async with dataset as stores:
                patches.use_databases(self._catalogue, *stores)
                file_storage_config.set({"data_root_directory": str(self._documents)})
                await self._catalogue.name_dataset(scope.write_arguments()["dataset_name"])
                try:
                    yield stores
                finally:
                    patches.forget_runs()
                    await self._catalogue.forget_runs()
                    embedded.remove_folder(self._documents)

    async def _confirmed(
        self, scope: Scope, stores: Stores, parts: Sequence[BuiltPart], ontology: Ontology | None
    ) -> list[BuiltPart]:
        batch, user = BatchDocument(parts, ontology), self._catalogue.user
        added = await cognee.add(
            batch.document(),
            user=user,
            incremental_loading=False,
            data_cache=False,
            **scope.write_arguments(),
        )
        await cognee.cognify(
            [added.dataset_id],
            user=user,
            chunker=batch.chunker(),
            chunk_size=1024,  # Unused by the chunker. Left out, Cognee would ask an LLM client for it.
            extractor="llm",
            calculate_chunk_graphs=batch.graphs,
            config={"ontology_config": {"ontology_resolver": batch.resolver, "ontology_mode": "annotate"}},
            cache_entity_embeddings=batch.note_nodes,
            summary_method="from_extraction",
            early_chunk_indexing=False,
        )
        confirm(await self._catalogue.has_completed(batch.id), "cognify did not complete the document")
        chunks = [vectors.Indexed.of(part.id, part.text, [scope.node_set]) for part in parts]
        await vectors.store(stores.vector, vectors.CHUNKS, chunks, [part.vector for part in parts])
        if batch.from_ontology:
            await add_data_points(batch.from_ontology, graph_only=True)
        return await batch.read_back(stores, scope.read_arguments()["node_name"])


def _schemas(settings: Settings) -> Schemas:
    for driver in ("asyncpg", "pgvector"):
        require_extra(driver, "postgres")
    from graphmem.engine.postgres import Schemas

    return Schemas(settings)


def _dataset_name(scope: Scope) -> str:
    """Of its folder or schema. It follows from the key, and is the same as in earlier releases."""
    owner = uuid5(NAMESPACE_OID, f"graphmem:{scope.node_set}")
    return uuid5(NAMESPACE_OID, f"{scope.node_set}{owner}None").hex


def _chunk_ids(query_type: str, objects: Any) -> list[Any]:
    if query_type == "GRAPH_COMPLETION":
        nodes = (node for edge in objects for node in (edge.node1, edge.node2))
        return [node.id for node in nodes if node.attributes["type"] == "DocumentChunk"]
    if query_type == "SUMMARIES":
        return [summary.payload["source_chunk_id"] for summary in objects]
    return [chunk.id for chunk in (objects["chunks"] if isinstance(objects, dict) else objects)]
