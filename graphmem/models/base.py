"""What all models share."""

from collections.abc import Sequence
from typing import Protocol

from graphmem.errors import ModelError
from graphmem.graph import Vectors


class BadReply(ModelError):
    """The service works, but it refused this one text or gave nothing usable for it."""


class Embedder(Protocol):
    """Turns texts into unit vectors, one row each. Raises `ModelError` when it cannot."""

    def embed(self, texts: Sequence[str]) -> Vectors: ...
