"""The part of the graph that Cognee ranks for one query."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cognee.modules.graph.cognee_graph.CogneeGraph import CogneeGraph


class Fragment(CogneeGraph):  # type: ignore[misc]
    """Cognee embeds a sentence for each edge of a chunk. Here such an edge is as near as its chunk."""

    @classmethod
    async def around(cls, graph: Any, chunk_ids: Sequence[str]) -> Fragment:
        fragment = cls()
        if chunk_ids:
            await fragment.project_neighborhood_from_db(
                graph,
                node_properties_to_project=["id", "description", "name", "type", "text", "importance_weight"],
                edge_properties_to_project=["relationship_name", "edge_text", "edge_object_id"],
                seed_node_ids=chunk_ids,
            )
        return fragment

    async def map_vector_distances_to_graph_edges(self, **distances: Any) -> None:
        await super().map_vector_distances_to_graph_edges(**distances)
        for edge in self.edges:
            for node in (edge.node1, edge.node2):
                if node.attributes["type"] == "DocumentChunk":
                    edge.attributes["vector_distance"] = node.attributes["vector_distance"]
