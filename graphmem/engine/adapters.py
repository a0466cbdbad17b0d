"""graphmem's datasets as Cognee's graph and vector databases, through its adapter interfaces.

They answer what `cognify` and the searches in `QUERY_TYPES` ask, and no more.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias
from uuid import UUID

from cognee.infrastructure.databases.dataset_database_handler import use_dataset_database_handler
from cognee.infrastructure.databases.graph import use_graph_adapter
from cognee.infrastructure.databases.relational import get_async_session
from cognee.infrastructure.databases.vector import use_vector_adapter
from cognee.infrastructure.databases.vector.embeddings.EmbeddingEngine import EmbeddingResult
from cognee.infrastructure.databases.vector.models.ScoredResult import ScoredResult
from cognee.modules.data.models import Dataset as DatasetRow
from cognee.modules.graph.models.EdgeType import EdgeType

from graphmem.engine.dataset import Dataset, Edge, Point, Properties, to_bytes, to_vector
from graphmem.engine.environment import PROVIDER
from graphmem.engine.nearest import CHUNKS, Nearest
from graphmem.engine.pack import Pack, edge_id

_EDGES = "EdgeType_relationship_name"
_KEPT_FIELDS = {"id", "type", "name", "description", "text", "belongs_to_set", "source_chunk_id"}

Subgraph: TypeAlias = tuple[list[tuple[str, Properties]], list[tuple[str, str, str, Properties]]]


@dataclass(frozen=True)
class Call:
    """One call to Cognee: the dataset that it may touch, the pack that it builds, and its query."""

    key: str
    dataset: Dataset
    nearest: Nearest
    pack: Pack


class Calls:
    """Holds the call in progress. Cognee caches adapters, so they keep nothing themselves."""

    current: Call | None = None

    def on(self, key: str | None = None) -> Call:
        if self.current is None or key not in (None, self.current.key):
            raise LookupError("Cognee asked for a dataset outside the call's scope.")
        return self.current


def register(calls: Calls) -> None:
    use_graph_adapter(PROVIDER, partial(GraphAdapter, calls))
    use_vector_adapter(PROVIDER, partial(VectorAdapter, calls))
    for kind in ("graph", "vector"):
        use_dataset_database_handler(f"{PROVIDER}_{kind}", DatasetHandler(kind), PROVIDER)


def indexed_text(collection: str, node: Properties) -> str:
    """A collection is named `<type>_<field>`, after the field that it embeds."""
    return str(node[collection.partition("_")[2]])


class DatasetHandler:
    """Names a dataset's databases after its key, which Cognee then hands to the adapters."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    async def create_dataset(self, dataset_id: UUID, user: Any) -> Properties:
        async with get_async_session() as session:
            key = (await session.get(DatasetRow, dataset_id)).name
        return {
            f"{self._kind}_database_provider": PROVIDER,
            f"{self._kind}_database_name": key,
            f"{self._kind}_dataset_database_handler": f"{PROVIDER}_{self._kind}",
            f"{self._kind}_database_connection_info": {},
        }

    async def resolve_dataset_connection_info(self, dataset_database: Any) -> Any:
        return dataset_database


class QueryEmbedding:
    """Cognee's embedding engine. The query is all that Cognee embeds, and the call has its vector ready."""

    model = PROVIDER

    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    async def embed_text(self, texts: Sequence[str]) -> Any:
        (_query,) = texts
        return EmbeddingResult([self._calls.on().nearest.query.tolist()], tokens=0)


class _Adapter:
    def __init__(self, calls: Calls, database_name: str, embedding_engine: Any = None, **_: Any) -> None:
        self._calls = calls
        self._key = database_name
        self.embedding_engine = embedding_engine

    @property
    def _call(self) -> Call:
        return self._calls.on(self._key)


class GraphAdapter(_Adapter):
    async def add_nodes(self, nodes: Sequence[Any], **_: Any) -> None:
        """Store the nodes, and enter each in its vector collection without embedding anything."""
        chunks = self._call.pack.chunks
        rows = [node.model_dump(mode="json", include=_KEPT_FIELDS, exclude_none=True) for node in nodes]
        points = [
            Point(
                id=row["id"],
                collection=f"{row['type']}_{field}",
                node_sets=" ".join(row.get("belongs_to_set", ())),
                chunk=row.get("source_chunk_id"),
                vector=to_bytes(chunks[row["id"]].vector) if row["id"] in chunks else None,
            )
            for node, row in zip(nodes, rows, strict=True)
            for field in node.metadata["index_fields"]
        ]
        self._call.dataset.add_nodes(rows, points)

    async def add_edges(self, edges: Sequence[tuple[Any, Any, str, Properties]], **_: Any) -> None:
        pack = self._call.pack
        rows = []
        for source_id, target_id, label, properties in edges:
            id, source, target = properties["edge_object_id"], str(source_id), str(target_id)
            chunk = source if source in pack.chunks else target if target in pack.chunks else None
            rows.append(
                Edge(id, source, target, label, properties["edge_text"], pack.stated_by.get(id, chunk))
            )
        self._call.dataset.add_edges(rows)

    async def has_edges(self, edges: Sequence[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
        stored = self._call.dataset.edges([edge_id(*edge) for edge in edges])
        return [(edge.source, edge.target, edge.label) for edge in stored]

    async def is_empty(self) -> bool:
        return not self._call.dataset.has()

    async def get_nodeset_subgraph(self, node_name: Sequence[str], **_: Any) -> Subgraph:
        """The node set's members near the query, and the edges among them."""
        call = self._call
        members = {
            id: node
            for id, node in call.dataset.nodes(call.nearest.node_ids).items()
            if any(name in node_name for name in node.get("belongs_to_set", ()))
        }
        return _subgraph(members, call.nearest.edges)

    async def get_neighborhood(
        self, node_ids: Sequence[str], depth: int = 1, edge_types: Sequence[str] | None = None
    ) -> Subgraph:
        dataset = self._call.dataset
        ids, edges = set(node_ids), set[Edge]()
        for _ in range(depth):
            if edge_types:
                edges = {e for e in dataset.edges(edge_types, "label") if e.source in ids or e.target in ids}
            else:
                edges = {*dataset.edges(ids, "source"), *dataset.edges(ids, "target")}
            ids.update(end for edge in edges for end in (edge.source, edge.target))
        return _subgraph(dataset.nodes(ids), sorted(edges))

    async def get_filtered_graph_data(
        self, attribute_filters: Sequence[Mapping[str, Sequence[str]]], include_edges: bool = True
    ) -> Subgraph:
        dataset = self._call.dataset
        ((attribute, values),) = (pair for each in attribute_filters for pair in each.items())
        nodes = dataset.nodes(values, by=attribute)
        return _subgraph(nodes, dataset.edges(nodes, "source") if include_edges else ())


class VectorAdapter(_Adapter):
    async def has_collection(self, collection_name: str) -> bool:
        return self._call.dataset.has(collection_name)

    async def compact(self) -> None:
        """Cognee calls this after each build. The tables leave nothing to compact."""

    async def retrieve(
        self, collection_name: str, data_point_ids: Sequence[Any], include_vector: bool = False
    ) -> list[Any]:
        points = self._call.dataset.points([str(id) for id in data_point_ids])
        found = {point.id: point for point in points if point.collection == collection_name}
        payloads = self._payloads(collection_name, list(found))
        for id, point in found.items():
            if include_vector and point.vector:
                payloads[id]["vector"] = to_vector(point.vector).tolist()
        return [ScoredResult(id=id, score=0, payload=payload) for id, payload in payloads.items()]

    async def search(
        self,
        collection_name: str,
        query_text: str | None = None,
        query_vector: Sequence[float] | None = None,
        limit: int | None = 15,
        include_payload: bool = False,
        node_name: Sequence[str] | None = None,
        **_: Any,
    ) -> list[Any]:
        """The points nearest the call's query. With no limit: all in the subgraph near it."""
        if collection_name == _EDGES:
            return self._search_edges(limit)
        nearest = self._call.nearest
        distances = nearest.distances(collection_name)
        ids = [id for id in distances if (limit or id in nearest.node_ids) and nearest.belongs(id, node_name)]
        best = heapq.nsmallest(limit or len(ids), ids, key=distances.__getitem__)
        payloads = self._payloads(collection_name, best) if include_payload else {}
        return [ScoredResult(id=id, score=distances[id], payload=payloads.get(id)) for id in best]

    def _search_edges(self, limit: int | None) -> list[Any]:
        """Cognee finds an edge by its text. Here it is as near as the chunk that states it."""
        nearest = self._call.nearest
        chunks = nearest.distances(CHUNKS)
        distances: dict[str, float] = {}
        for distance, text in sorted((chunks[edge.chunk], edge.text) for edge in nearest.edges if edge.chunk):
            distances.setdefault(text, distance)
        return [
            ScoredResult(id=EdgeType.id_for(text), score=distance, payload={"text": text})
            for text, distance in list(distances.items())[:limit]
        ]

    def _payloads(self, collection: str, ids: Sequence[str]) -> dict[str, Properties]:
        nodes = self._call.dataset.nodes(ids)
        return {id: {**node, "text": indexed_text(collection, node)} for id, node in nodes.items()}


def _subgraph(nodes: Mapping[str, Properties], edges: Iterable[Edge]) -> Subgraph:
    return list(nodes.items()), [
        (
            edge.source,
            edge.target,
            edge.label,
            {"relationship_name": edge.label, "edge_text": edge.text, "edge_object_id": edge.id},
        )
        for edge in edges
        if edge.source in nodes and edge.target in nodes
    ]
