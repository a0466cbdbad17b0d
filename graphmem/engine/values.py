"""What Cognee's search takes and gives. Importing this imports no Cognee."""

from __future__ import annotations

from dataclasses import dataclass
from uuid import UUID

QUERY_TYPES: tuple[str, ...] = (
    "GRAPH_COMPLETION",
    "CHUNKS",
    "RAG_COMPLETION",
    "HYBRID_COMPLETION",
    "SUMMARIES",
)
"""Cognee's search types that are shown to stay in their scope and to need no LLM."""


@dataclass(frozen=True, slots=True)
class Found:
    """The context that Cognee would hand an LLM, and the chunks in it, best first."""

    context: str
    chunk_ids: tuple[UUID, ...]
