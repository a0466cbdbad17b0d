"""Cognee's LLM extraction: its prompt and its graph model, sent through graphmem's client.

Cognee's own client retries a failing call for at least four minutes, and that is not a setting.
"""

from __future__ import annotations

from graphmem.engine import patches

patches.import_cognee()

# ruff: noqa: E402
import re
from typing import Any

from cognee.infrastructure.llm.prompts import render_prompt
from cognee.shared.data_models import KnowledgeGraph
from pydantic import create_model

from graphmem.graph import Entity, Extraction, Relation, entity_key
from graphmem.models.chat import Chat

_MAX_NAME = 200
# Cognee's fields have defaults, so any JSON object at all would pass for an empty graph.
_FIELDS: dict[str, Any] = {
    name: (field.annotation, ...) for name, field in KnowledgeGraph.model_fields.items()
}
_Graph = create_model("KnowledgeGraph", __base__=KnowledgeGraph, **_FIELDS)


class LLMExtractor:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._prompt: str = render_prompt("generate_graph_prompt.txt", {"temporal_hints": []})

    async def extract(self, text: str) -> Extraction:
        return _extraction(await self._chat.fill("extraction", self._prompt, text, _Graph))


def _extraction(graph: Any) -> Extraction:
    """As in Cognee, an edge counts only if both its ends are among the nodes."""
    entities: dict[str, Entity] = {}
    ends: dict[str, str] = {}
    for node in graph.nodes:
        name, kind = _clean(node.name) or _clean(node.id), _clean(node.type).lower()
        if key := entity_key(name):
            entity = entities.setdefault(key, Entity(name, "date" if kind == "timestamp" else kind or "name"))
            ends.setdefault(key, entity.name)  # Models often give an edge's ends by name.
            ends[entity_key(node.id)] = entity.name
    relations = []
    for edge in graph.edges:
        source, target = (ends.get(entity_key(id)) for id in (edge.source_node_id, edge.target_node_id))
        label = "_".join(re.findall(r"[^\W_]+", _clean(edge.relationship_name).lower())) or "related_to"
        if source and target and source != target:
            relations.append(Relation(source, label, target))
    return Extraction(tuple(entities.values()), tuple(dict.fromkeys(relations)))


def _clean(name: str) -> str:
    return " ".join(name.replace("\0", " ").split())[:_MAX_NAME]
