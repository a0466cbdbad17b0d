"""A pack in Cognee's terms: a document, its chunker, and a chunk and a graph for each part."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID, uuid4

from cognee.modules.chunking.models import DocumentChunk
from cognee.modules.engine.models import Entity
from cognee.modules.engine.utils import generate_edge_name
from cognee.shared.data_models import Edge, KnowledgeGraph, Node
from cognee.tasks.ingestion.data_item import DataItem

from graphmem.engine.vectors import chunk_vectors
from graphmem.errors import BuildError
from graphmem.graph import BuiltPart, Extraction


class PackDocument:
    def __init__(self, parts: Sequence[BuiltPart]) -> None:
        self.id = uuid4()
        self.parts = {str(part.id): part for part in parts}
        self._graphs = {id: _knowledge_graph(part.graph) for id, part in self.parts.items()}

    def document(self) -> Any:
        """Only the parts' ids: Cognee writes a document to disk, and the text must not rest there."""
        return DataItem("\n".join(self.parts), data_id=self.id, literal_text=True)

    def chunker(self) -> type:
        """For `cognify(chunker=…)`: turns each id in the document into its chunk."""
        parts = self.parts

        class PackChunker:
            def __init__(self, document: Any, get_text: Any, max_chunk_size: int) -> None:
                self._document, self._get_text = document, get_text

            async def read(self) -> AsyncIterator[Any]:
                ids = "".join([piece async for piece in self._get_text()]).split()
                for index, id in enumerate(ids):
                    yield DocumentChunk(
                        id=UUID(id),
                        text=parts[id].text,
                        chunk_size=len(parts[id].text.split()),
                        chunk_index=index,
                        cut_type="paragraph_end",
                        is_part_of=self._document,
                        contains=[],
                    )

        return PackChunker

    def graphs(self, chunks: Sequence[Any], *_: Any, **__: Any) -> list[Any]:
        """For `cognify(calculate_chunk_graphs=…)`, in place of an LLM."""
        return [self._graphs[str(chunk.id)] for chunk in chunks]

    async def read_back(self, stores: Any) -> list[BuiltPart]:
        """Fetch by id all that Cognee should have stored. Cognee folds names, so those stay as given."""
        ids = list(self.parts)
        entities = {node.id for each in self._graphs.values() for node in each.nodes}
        nodes = {str(node["id"]): node for node in await stores.graph.get_nodes([*ids, *entities])}
        confirm(entities <= nodes.keys(), "an entity is missing from the graph")
        same = all(nodes.get(id, {}).get("text") == part.text for id, part in self.parts.items())
        confirm(same, "a chunk's text is missing or changed")
        edges = self._edges()
        confirm(edges <= set(await stores.graph.has_edges([*edges])), "a relation is missing from the graph")
        stored = await chunk_vectors(stores.vector, ids)
        confirm(stored.keys() == self.parts.keys(), "a chunk has no vector")
        return [replace(part, text=nodes[id]["text"], vector=stored[id]) for id, part in self.parts.items()]

    def _edges(self) -> set[tuple[str, str, str]]:
        edges: set[tuple[str, str, str]] = set()
        for id, graph in self._graphs.items():
            edges.update((id, node.id, "contains") for node in graph.nodes)
            edges.update((e.source_node_id, e.target_node_id, e.relationship_name) for e in graph.edges)
        return edges


def confirm(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BuildError(f"Cognee's build could not be confirmed: {otherwise}. The next build tries again.")


def _knowledge_graph(extraction: Extraction) -> Any:
    """Nodes go by the id that Cognee derives from the name: given two with one id, it merges neither."""
    types = {entity.name: entity.type for entity in extraction.entities}
    for relation in extraction.relations:
        types.setdefault(relation.source, "")
        types.setdefault(relation.target, "")
    ids = {name: str(Entity.id_for(name)) for name in types}
    nodes: dict[str, Any] = {}
    for name, kind in types.items():
        # Cognee would store a "timestamp" under another id, and turn its relations round.
        kind = "date" if kind.lower().replace("'", "") == "timestamp" else kind
        nodes.setdefault(ids[name], Node(id=ids[name], name=name, type=kind, description=""))
    edges = [
        Edge(
            source_node_id=ids[relation.source],
            target_node_id=ids[relation.target],
            relationship_name=generate_edge_name(relation.label.strip()) or "related_to",
        )
        for relation in extraction.relations
    ]
    return KnowledgeGraph(nodes=list(nodes.values()), edges=edges)
