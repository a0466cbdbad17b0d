"""Mem0 with no LLM (`infer=False`), on local Qdrant. This file runs in Mem0's own environment."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from benchmarks.systems.embedder import DIMENSIONS, register_embedder
from benchmarks.systems.serving import serve


class Mem0:
    def __init__(self) -> None:
        self._model = register_embedder()
        self._start(Path("store").absolute())

    async def open(self, store: str) -> None:
        """Turn to another store, which spares a new process its imports and loading spaCy."""
        await self.close()
        self._start(Path(store).absolute())

    def _start(self, store: Path) -> None:
        from fastembed import SparseTextEmbedding
        from mem0 import Memory
        from mem0.utils.spacy_models import get_nlp_full, get_nlp_lemma

        store.mkdir(exist_ok=True)
        qdrant = {"path": str(store / "qdrant"), "on_disk": True, "embedding_model_dims": DIMENSIONS}
        self._memory = Memory.from_config(
            {
                "embedder": {"provider": "fastembed", "config": {"model": self._model}},
                "vector_store": {"provider": "qdrant", "config": qdrant},
                "llm": {"provider": "openai", "config": {"api_key": "never used"}},
                "history_db_path": str(store / "history.db"),
            }
        )
        # The model's tokenizer pads every text to 128 tokens. graphmem and Cognee turn that off too.
        self._memory.embedding_model.dense_model.model.tokenizer.no_padding()
        # Mem0 goes on without BM25 or spaCy when they fail to load, so both are loaded here.
        self._memory.vector_store._bm25_encoder = SparseTextEmbedding(
            "Qdrant/bm25", specific_model_path=str(Path(sys.prefix, "bm25"))
        )
        if get_nlp_full() is None or get_nlp_lemma() is None:
            raise RuntimeError("Mem0 could not load spaCy's model.")

    async def build(self, scope: str, rows: list[dict[str, str]], user: bool) -> None:
        for row in rows:
            self._memory.add(row["text"], user_id=scope, infer=False, metadata={"key": row.get("key")})

    async def search(self, scope: str, query: str, limit: int, user: bool, **options: Any) -> dict[str, Any]:
        found = self._memory.search(query, filters={"user_id": scope}, top_k=limit, threshold=0.0)
        return {"keys": [hit["metadata"]["key"] for hit in found["results"]]}

    async def close(self) -> None:
        self._memory.vector_store.client.close()


if __name__ == "__main__":
    serve(Mem0)
