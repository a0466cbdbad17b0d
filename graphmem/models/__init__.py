"""Embedders and chat models. Nothing hosted is used unless a graphmem setting chose it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from graphmem.graph import Vectors
from graphmem.settings import Settings


class Embedder(Protocol):
    """Turns texts into unit vectors, one row each. Raises `ModelError` when it cannot."""

    def embed(self, texts: Sequence[str]) -> Vectors: ...


def load_embedder(settings: Settings) -> Embedder:
    from graphmem.models.local import load_local_embedder

    return load_local_embedder(settings.embedding_model)
