"""Plain Cognee: its default stores and pipeline, a document per memory, and a dataset per scope.

It has graphmem's embedding model, and graphmem's extractor in place of an LLM. Nothing is patched.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from benchmarks.systems.embedder import register_embedder
from benchmarks.systems.serving import serve
from graphmem.extraction import LocalExtractor


class PlainCognee:
    def __init__(self) -> None:
        import cognee

        register_embedder()
        self._cognee = cognee

    async def build(self, scope: str, rows: list[dict[str, str]], user: bool) -> None:
        from cognee.tasks.ingestion.data_item import DataItem

        items = [
            DataItem(row["text"], data_id=uuid5(NAMESPACE_OID, f"{scope}/{row['key']}"), literal_text=True)
            for row in rows
        ]
        await self._cognee.add(items, dataset_name=scope, node_set=[scope])
        await self._cognee.cognify(
            [scope], extractor="llm", summary_method="from_extraction", calculate_chunk_graphs=_graphs
        )

    async def search(self, scope: str, query: str, limit: int, user: bool, **options: Any) -> dict[str, Any]:
        (result,) = await self._cognee.search(
            query,
            self._cognee.SearchType[options.get("query_type", "CHUNKS")],
            datasets=[scope],
            node_name=[scope],
            top_k=limit,
            only_context=True,
            verbose=True,
        )
        return {"context": result["context_result"] or ""}

    async def close(self) -> None:
        """Cognee closes its stores as the process exits."""


async def _graphs(chunks: Sequence[Any], *_: Any, **__: Any) -> list[Any]:
    from cognee.shared.data_models import Edge, KnowledgeGraph, Node

    extractor = LocalExtractor()
    return [
        KnowledgeGraph(
            nodes=[
                Node(id=each.name, name=each.name, type=each.type, description="") for each in found.entities
            ],
            edges=[
                Edge(source_node_id=each.source, target_node_id=each.target, relationship_name=each.label)
                for each in found.relations
            ],
        )
        for found in [await extractor.extract(chunk.text) for chunk in chunks]
    ]


if __name__ == "__main__":
    serve(PlainCognee)
