"""What all models share."""

from collections.abc import Collection, Sequence
from typing import Protocol

from graphmem.errors import ModelError
from graphmem.graph import Vectors


class BadReply(ModelError):
    """The service works, but it refused this one text or gave nothing usable for it."""

    def __init__(self, message: str, parameters: Collection[str] = ()) -> None:
        super().__init__(message)
        self.parameters = parameters
        """Which of `response_format` and `max_tokens` the service objected to."""


class Embedder(Protocol):
    """Turns texts into unit vectors, one row each. Raises `ModelError` when it cannot."""

    def embed(self, texts: Sequence[str]) -> Vectors: ...
