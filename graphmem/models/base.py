"""What all models share."""

from collections.abc import Sequence
from typing import Protocol

from graphmem.errors import ModelError
from graphmem.graph import Vectors


class BadReply(ModelError):
    """The service works, but it refused this one text or gave nothing usable for it."""

    def __init__(self, message: str, names_tokens: bool = False) -> None:
        super().__init__(message)
        self.names_tokens = names_tokens
        """Whether the service's own words spoke of tokens, as they do of a limit that it does not take."""


class Embedder(Protocol):
    """Turns texts into unit vectors, one row each. Raises `ModelError` when it cannot."""

    def embed(self, texts: Sequence[str]) -> Vectors: ...
