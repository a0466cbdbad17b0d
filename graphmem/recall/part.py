"""What the index holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from graphmem.graph import Extraction, Vectors


@dataclass(frozen=True, slots=True)
class Part:
    """A searchable piece of one version of a memory. A thread's parts follow `(at, version, id)`."""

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
    utc_offset: int = 0
    """Seconds by which the clock of whoever gave `at` was ahead of UTC."""
    multilingual: bool = False
    """The vector is the multilingual model's, and not the configured one's."""
