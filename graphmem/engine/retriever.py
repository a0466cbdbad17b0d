"""GRAPH_COMPLETION: Cognee's triplet ranking, over the neighbourhood of the query's nearest chunks."""

from __future__ import annotations

from typing import Any

from cognee.modules.graph.cognee_graph.CogneeGraph import CogneeGraph
from cognee.modules.retrieval.graph_completion_retriever import GraphCompletionRetriever
from cognee.modules.retrieval.utils.brute_force_triplet_search import brute_force_triplet_search

from graphmem.engine.vectors import CHUNKS, COLLECTIONS

_SEED_CHUNKS = 100


class NearbyRetriever(GraphCompletionRetriever):  # type: ignore[misc]
    """Given a node set, Cognee's own loads the whole graph, and hides any failure to do so."""

    def __init__(self, top_k: int, node_type: Any, node_name: list[str], **_: Any) -> None:
        super().__init__(top_k=top_k, node_type=node_type, node_name=node_name)

    async def get_triplets(self, query: str, query_batch: None = None) -> Any:
        stores, limit, fragment = self._unified_engine, max(_SEED_CHUNKS, self.top_k), _Fragment()
        if nearest := await stores.vector.search(CHUNKS, query, limit=limit, node_name=self.node_name):
            await fragment.project_neighborhood_from_db(
                stores.graph,
                node_properties_to_project=["id", "description", "name", "type", "text", "importance_weight"],
                edge_properties_to_project=["relationship_name", "edge_text", "edge_object_id"],
                seed_node_ids=[str(chunk.id) for chunk in nearest],
            )
        return await brute_force_triplet_search(
            query,
            top_k=self.top_k,
            collections=COLLECTIONS,
            memory_fragment=fragment,
            node_type=self.node_type,
            node_name=self.node_name,
            unified_engine=stores,
        )


class _Fragment(CogneeGraph):  # type: ignore[misc]
    """Cognee embeds a sentence for each edge of a chunk. Here such an edge is as near as its chunk."""

    async def map_vector_distances_to_graph_edges(self, **distances: Any) -> None:
        await super().map_vector_distances_to_graph_edges(**distances)
        for edge in self.edges:
            for node in (edge.node1, edge.node2):
                if node.attributes["type"] == "DocumentChunk":
                    edge.attributes["vector_distance"] = node.attributes["vector_distance"]
