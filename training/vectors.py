"""The built-in embedders' vectors, kept between runs since they take most of the time."""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from pathlib import Path

from graphmem.graph import Vectors
from graphmem.models.local import load_local_embedder
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL

MODELS = (DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL)


def embedded(texts: Iterable[str], multilingual: bool, cache: Path) -> dict[str, Vectors]:
    path = cache / f"vectors-{int(multilingual)}.pickle"
    known: dict[str, Vectors] = pickle.loads(path.read_bytes()) if path.exists() else {}
    if new := sorted(set(texts).difference(known)):
        known.update(zip(new, load_local_embedder(MODELS[multilingual]).embed(new), strict=True))
        cache.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(known))
    return known
