"""Cognee, driven one call at a time. Import this only in a process that has `cognee_environment`."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any
from uuid import UUID

import cognee
from cognee.infrastructure.databases.vector.embeddings.config import get_embedding_config
from cognee.modules.data.methods import create_authorized_dataset
from cognee.modules.engine.models import NodeSet
from cognee.modules.pipelines.models.DataItemStatus import is_data_item_completed
from sqlalchemy.exc import DBAPIError

from graphmem.engine import adapters, patches
from graphmem.engine.catalogue import Catalogue
from graphmem.engine.dataset import Dataset, batches
from graphmem.engine.environment import PROVIDER, cognee_environment, cognee_folder
from graphmem.engine.nearest import CHUNKS, Nearest
from graphmem.engine.pack import Pack, confirm
from graphmem.engine.storage import digest, open_storage, remove_folder
from graphmem.engine.values import QUERY_TYPES, Chunk, Found
from graphmem.errors import BuildError, ConfigurationError, GraphMemoryError, InvalidInputError, StorageError
from graphmem.graph import Vectors
from graphmem.models import Embedder
from graphmem.scope import Scope
from graphmem.settings import Settings

_RANKED_BY_ENTITIES = ("GRAPH_COMPLETION", "HYBRID_COMPLETION")
_EMBEDDED_PER_COMMIT = 512


class Engine:
    """The caller holds a scope's lock while it calls for that scope. One engine to a process."""

    def __init__(self, settings: Settings, embedder: Embedder, dimensions: int, catalogue: Catalogue) -> None:
        self._settings = settings
        self._embedder = embedder
        self._dimensions = dimensions
        self._catalogue = catalogue
        self._storage = open_storage(settings)
        self._calls = adapters.Calls()
        self._turn = asyncio.Lock()

    @classmethod
    async def open(cls, settings: Settings, embedder: Embedder, dimensions: int) -> Engine:
        if not cognee_environment(settings, {}).items() <= os.environ.items():
            raise ConfigurationError("Start the builder with the environment from cognee_environment().")
        with _plain_errors():
            engine = cls(settings, embedder, dimensions, await Catalogue.open())
        embedding = get_embedding_config()
        embedding.embedding_provider = embedding.embedding_model = PROVIDER
        embedding.embedding_dimensions = dimensions
        adapters.register(engine._calls)
        patches.apply(adapters.QueryEmbedding(engine._calls))
        return engine

    async def build(self, scope: Scope, chunks: Sequence[Chunk]) -> list[Chunk]:
        """Add and cognify one pack, and return it as read back. An unconfirmed pack is rolled back."""
        if not chunks:
            return []
        self._check_vectors([chunk.vector for chunk in chunks])
        async with self._using(scope) as dataset:
            pack = Pack(chunks)
            confirm(len(pack.chunks) == len(chunks), "two chunks have one id")
            nearest = Nearest(dataset, chunks[0].vector, among=pack.chunks)
            self._calls.current = adapters.Call(scope.node_set, dataset, nearest, pack)
            await self._cognify(scope, pack)
            found = await self._search(scope, "pack", "CHUNKS", len(chunks))
            confirm(len(found.chunk_ids) == len(chunks), "a search under the scope's key missed a chunk")
            built = pack.read_back(dataset)
        return built

    async def search(self, scope: Scope, query: str, query_type: str, limit: int) -> Found:
        """Cognee's own search under the scope's key. A scope with no dataset has an empty context."""
        if query_type not in QUERY_TYPES:
            raise InvalidInputError(f"query_type must be one of {', '.join(QUERY_TYPES)}.")
        if not await self.count(scope):
            return Found("", ())
        async with self._using(scope) as dataset:
            if query_type in _RANKED_BY_ENTITIES:
                await self._embed_waiting(dataset)
            nearest = Nearest(dataset, (await self._embed([query]))[0])
            self._calls.current = adapters.Call(scope.node_set, dataset, nearest, Pack(()))
            await create_authorized_dataset(scope.node_set, self._catalogue.user)
            return await self._search(scope, query, query_type, limit)

    async def count(self, scope: Scope) -> int:
        """How many chunks the scope's dataset holds."""
        with _plain_errors():
            if not self._storage.exists(scope.node_set):
                return 0
            with self._storage.open(scope.node_set) as dataset:
                return dataset.count(CHUNKS)

    async def drop(self, scope: Scope) -> None:
        """Remove the scope's dataset without trace, whatever state it is in."""
        async with self._turn:
            with _plain_errors():
                self._storage.drop(scope.node_set)
                remove_folder(self._documents(scope))

    async def release(self, scope: Scope) -> None:
        """Wait until another process may take the dataset. Each call closes what it opened."""
        async with self._turn:
            return

    async def prune(self) -> None:
        """Remove every dataset. The only call to `cognee.prune`, which never sees a database server."""
        async with self._turn:
            with _plain_errors():
                self._storage.drop_all()
                cognee.config.data_root_directory(str(cognee_folder(self._settings) / "data"))
                await cognee.prune.prune_data()
                await cognee.prune.prune_system(vector=False)  # That step is for a routing index we lack.
                remove_folder(cognee_folder(self._settings))

    @asynccontextmanager
    async def _using(self, scope: Scope) -> AsyncIterator[Dataset]:
        """One call's transaction. Nothing of the call stays in Cognee afterwards."""
        async with self._turn:
            with _plain_errors(), self._storage.open(scope.node_set) as dataset:
                cognee.config.data_root_directory(str(self._documents(scope)))
                try:
                    yield dataset
                finally:
                    self._calls.current = None
                    self._catalogue.clear()
                    patches.forget_runs()
                    remove_folder(self._documents(scope))
                    if dataset.failure:
                        raise dataset.failure
                dataset.commit()

    def _documents(self, scope: Scope) -> Path:
        return cognee_folder(self._settings) / "data" / digest(scope.node_set)

    async def _cognify(self, scope: Scope, pack: Pack) -> None:
        user = self._catalogue.user
        added = await cognee.add(pack.document(), user=user, **scope.write_arguments())
        await cognee.cognify(
            [added.dataset_id],
            user=user,
            chunker=pack.chunker(),
            chunk_size=1024,  # Unused by the chunker. Left out, Cognee would ask an LLM client for it.
            extractor="llm",
            calculate_chunk_graphs=pack.graphs,
            summary_method="from_extraction",
            early_chunk_indexing=False,
        )
        items = await cognee.datasets.list_data(added.dataset_id, user)
        statuses = [item.pipeline_status.get("cognify_pipeline", {}) for item in items if item.id == pack.id]
        done = any(is_data_item_completed(status.get(str(added.dataset_id))) for status in statuses)
        confirm(done, "cognify did not complete the document")

    async def _search(self, scope: Scope, query: str, query_type: str, limit: int) -> Found:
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

    async def _embed_waiting(self, dataset: Dataset) -> None:
        """Embed the names that builds left. Each batch is committed, so that any process can go on."""
        collections = dict(dataset.waiting())
        for ids in batches(list(collections), _EMBEDDED_PER_COMMIT):
            nodes = dataset.nodes(ids)
            vectors = await self._embed([adapters.indexed_text(collections[id], nodes[id]) for id in ids])
            dataset.set_vectors(dict(zip(ids, vectors, strict=True)))
            dataset.commit()

    async def _embed(self, texts: Sequence[str]) -> Vectors:
        vectors = await asyncio.to_thread(self._embedder.embed, texts)
        self._check_vectors(list(vectors))
        return vectors

    def _check_vectors(self, vectors: Sequence[Vectors]) -> None:
        if any(vector.shape != (self._dimensions,) for vector in vectors):
            raise ConfigurationError(
                f"A vector does not have the store's {self._dimensions} dimensions. "
                "After a change of embedding model, run: graphmem build --rebuild"
            )


def _chunk_ids(query_type: str, objects: Any) -> list[Any]:
    if query_type == "GRAPH_COMPLETION":
        nodes = (node for edge in objects for node in (edge.node1, edge.node2))
        return [node.id for node in nodes if node.attributes["type"] == "DocumentChunk"]
    if query_type == "SUMMARIES":
        return [summary.payload["source_chunk_id"] for summary in objects]
    return [chunk.id for chunk in (objects["chunks"] if isinstance(objects, dict) else objects)]


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Raise graphmem's errors, naming only the kind of failure: Cognee's messages can quote the text."""
    try:
        yield
    except GraphMemoryError:
        raise
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__ and not isinstance(cause, DBAPIError | OSError):
            cause = cause.__cause__
        if isinstance(cause, DBAPIError | OSError):
            raise StorageError(
                f"Cognee's storage failed ({_storage_fault(cause)}). Check the disk or the database, "
                "then build again. Saved memories are kept."
            ) from None
        raise BuildError(f"Cognee failed with {type(cause).__name__}. Saved memories are kept.") from None


def _storage_fault(error: DBAPIError | OSError) -> str:
    if isinstance(error, OSError):
        return error.strerror or type(error).__name__
    return getattr(error.orig, "sqlite_errorname", type(error.orig).__name__)
