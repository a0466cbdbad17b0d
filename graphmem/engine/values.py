"""What goes into the engine and what comes out. Importing this imports no Cognee."""

from __future__ import annotations

from dataclasses import dataclass
from uuid import UUID

from graphmem.graph import Extraction, Vectors

QUERY_TYPES: tuple[str, ...] = (
    "GRAPH_COMPLETION",
    "CHUNKS",
    "RAG_COMPLETION",
    "HYBRID_COMPLETION",
    "SUMMARIES",
)
"""Cognee's search types that are shown to stay in their scope and to need no LLM."""


@dataclass(frozen=True, slots=True)
class Chunk:
    """One part of a memory, already embedded and extracted."""

    id: UUID
    text: str
    vector: Vectors
    graph: Extraction


@dataclass(frozen=True, slots=True)
class Found:
    """The context that Cognee would hand an LLM, and the chunks in it, best first."""

    context: str
    chunk_ids: tuple[UUID, ...]
