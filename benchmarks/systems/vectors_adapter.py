"""Plain vectors: one for each memory, ranked by cosine. None of graphmem's code takes part."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.systems.embedder import register_embedder
from benchmarks.systems.serving import serve

_MAX_TOKENS = 256  # The model's own limit, and graphmem's.


class PlainVectors:
    """A store holds one scope."""

    def __init__(self) -> None:
        from fastembed import TextEmbedding

        self._model = TextEmbedding(register_embedder())
        self._model.model.tokenizer.no_padding()
        self._model.model.tokenizer.enable_truncation(_MAX_TOKENS)
        self._store = Path("store")

    async def open(self, store: str) -> None:
        self._store = Path(store)

    async def build(self, scope: str, rows: list[dict[str, str]], user: bool) -> None:
        self._store.mkdir(parents=True, exist_ok=True)
        np.save(self._store / "vectors.npy", [self._embed(row["text"]) for row in rows])
        (self._store / "keys.json").write_text(json.dumps([row["key"] for row in rows]))

    async def search(self, scope: str, query: str, limit: int, user: bool, **options: Any) -> dict[str, Any]:
        keys = json.loads((self._store / "keys.json").read_text())
        cosines = np.load(self._store / "vectors.npy") @ self._embed(query)
        return {"keys": [keys[row] for row in np.argsort(-cosines, kind="stable")[:limit]]}

    async def close(self) -> None:
        """Nothing stays open."""

    def _embed(self, text: str) -> Any:
        (unit,) = self._model.embed([text])
        return unit


if __name__ == "__main__":
    serve(PlainVectors)
