"""A batch in Cognee's terms: a document, its chunker, and a chunk and a graph for each part."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID, uuid4

from cognee.modules.chunking.models import DocumentChunk
from cognee.tasks.ingestion.data_item import DataItem

from graphmem.engine.ontology import Resolver
from graphmem.engine.part_graph import PartGraph
from graphmem.engine.vectors import CHUNKS, Stores, chunk_vectors
from graphmem.errors import BuildError
from graphmem.graph import BuiltPart
from graphmem.ontology.terms import Ontology


class BatchDocument:
    def __init__(self, parts: Sequence[BuiltPart], ontology: Ontology | None) -> None:
        self.id = uuid4()
        self.parts = {str(part.id): part for part in parts}
        confirm(len(self.parts) == len(parts), "two parts have one id")
        self.resolver = Resolver(ontology) if ontology else None
        self.from_ontology: list[Any] = []
        """The nodes that Cognee took from the ontology. It stores only those that a new edge leads to."""
        self._graphs = {id: PartGraph(part, self.resolver) for id, part in self.parts.items()}

    def document(self) -> Any:
        """Only the parts' ids: Cognee writes a document to disk, and the text must not rest there."""
        return DataItem("\n".join(self.parts), data_id=self.id, literal_text=True)

    def chunker(self) -> type:
        """For `cognify(chunker=…)`: turns each id in the document into its chunk."""
        parts = self.parts

        class Chunker:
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

        return Chunker

    def graphs(self, chunks: Sequence[Any], *_: Any, **__: Any) -> list[Any]:
        """For `cognify(calculate_chunk_graphs=…)`, in place of an LLM."""
        return [self._graphs[str(chunk.id)].for_cognee() for chunk in chunks]

    def note_nodes(self, nodes: Sequence[Any], **_: Any) -> None:
        """For `cognify(cache_entity_embeddings=…)`, which is shown the nodes once they are made."""
        self.from_ontology += [node for node in nodes if getattr(node, "ontology_valid", False)]

    async def read_back(self, stores: Stores, node_sets: list[str]) -> list[BuiltPart]:
        """The parts as Cognee has stored them under a read key: its texts, vectors, nodes and edges."""
        ids = list(self.parts)
        found, links = await stores.graph.get_id_filtered_graph_data(ids)
        nodes = {str(id): node for id, node in found}
        contained: dict[str, dict[str, str]] = {id: {} for id in ids}
        for source, target, label, _ in links:
            if label == "contains" and source in contained:
                contained[source][target] = nodes[target]["name"]
        wanted = {edge for graph in self._graphs.values() for edge in graph.edges()}
        edges = set(await stores.graph.has_edges([*wanted])) if wanted else set()
        vectors = await chunk_vectors(stores.vector, ids)
        for id, part in self.parts.items():
            confirm(nodes.get(id, {}).get("text") == part.text, "a chunk's text is missing or changed")
            confirm(
                contained[id].keys() >= {*self._graphs[id].ids.values()},
                "an entity is missing from the graph",
            )
            confirm(id in vectors, "a chunk has no vector")
            confirm(nodes[id]["belongs_to_set"] == node_sets, "a chunk is under another key than its scope's")
        confirm(edges == wanted, "a relation is missing from the graph")
        # The nearest chunk is this one, or one with the same vector.
        asked = vectors[ids[0]].tolist()
        nearest = await stores.vector.search(CHUNKS, query_vector=asked, limit=1, node_name=node_sets)
        confirm(bool(nearest) and nearest[0].score < 1e-3, "a search under the scope's key missed a chunk")
        return [
            replace(part, vector=vectors[id], graph=self._graphs[id].as_stored(contained[id]))
            for id, part in self.parts.items()
        ]


def confirm(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BuildError(f"Cognee failed: the build could not be confirmed, as {otherwise}. Build again.")
