"""The confirmed parts of one or several scopes, held in memory in the shape that ranking reads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from graphmem.graph import Extraction, Vectors


@dataclass(frozen=True, slots=True)
class Part:
    """A searchable piece of one version of a memory."""

    id: int
    version: int
    scope: int
    text: str
    terms: Sequence[str]
    vector: Vectors
    graph: Extraction
    at: float
    kind: str = "semantic"
    thread: str | None = None
    speaker: str | None = None


class Corpus:
    def __init__(self) -> None:
        self.parts: list[Part] = []

    def __len__(self) -> int:
        return len(self.parts)

    def add(self, parts: Iterable[Part]) -> None:
        self.parts.extend(parts)
