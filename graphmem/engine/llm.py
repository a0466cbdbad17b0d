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

from graphmem.extraction.layout import ASSISTANT, voice_of
from graphmem.extraction.text import label_of
from graphmem.graph import USER, Entity, Extraction, Relation, Said, entity_key
from graphmem.models.chat import Chat
from graphmem.recall.names import name_terms
from graphmem.recall.terms import terms, words
from graphmem.settings import Settings

_MAX_NAME = 200
_MOST = 100
_SPEAKER = ("i", "me", "myself", "speaker", "the speaker", "the user", "我")
_TRUTH = (
    "Give only what the text states. A relationship's name keeps any negation, ending or doubt, as "
    "no_longer_works_at and might_move_to do. A question states nothing. A line may start with its speaker: "
    'there, "I" is that speaker, and otherwise "User". What an assistant says is no fact about the user.'
)
# Cognee's fields have defaults, so any JSON object at all would pass for an empty graph.
_FIELDS: dict[str, Any] = {
    name: (field.annotation, ...) for name, field in KnowledgeGraph.model_fields.items()
}
_Graph = create_model("KnowledgeGraph", __base__=KnowledgeGraph, **_FIELDS)


class LLMExtractor:
    def __init__(self, chat: Chat, settings: Settings) -> None:
        self._chat = chat
        self._types = {_clean(kind).lower() for kind in re.split("[,，]", settings.entity_types)} - {""}
        prompt = settings.extraction_prompt or render_prompt(
            "generate_graph_prompt.txt", {"temporal_hints": []}
        )
        only = (
            f"\nGive each node one of these types, and leave out any other: {', '.join(sorted(self._types))}."
        )
        self._prompt = f"{prompt}\n\n{_TRUTH}{only if self._types else ''}"

    async def extract(self, said: Said) -> Extraction:
        speaker = voice_of(said.speaker or "")
        is_unlabelled = said.speaker and not said.text.casefold().startswith(said.speaker.casefold())
        text = f"{said.speaker}: {said.text}" if is_unlabelled else said.text
        graph = await self._chat.fill("extraction", self._prompt, text, _Graph)
        return self._extraction(graph, text, speaker or USER)

    def _extraction(self, graph: Any, text: str, speaker: str) -> Extraction:
        """As in Cognee, an edge counts only if both its ends are among the nodes."""
        entities: dict[str, Entity] = {}
        ends: dict[str, str] = {}
        said = set(terms(text)) | set(words(text))
        for node in graph.nodes:
            given, kind = _clean(node.name) or _clean(node.id), _clean(node.type).lower()
            kind = "date" if kind == "timestamp" else kind or "name"
            name = {"user": USER}.get(given.lower(), speaker if given.lower() in _SPEAKER else given)
            is_speaker = name in (speaker, USER)
            if kind == "person" and not is_speaker:  # It may complete a name from its own knowledge.
                name = " ".join(word for word in name.split() if said.issuperset(words(word)))
            if name.lower() == ASSISTANT.lower() or not entity_key(name):
                continue
            if is_speaker or (_occurs(name, kind, said) and (not self._types or kind in self._types)):
                entity = entities.setdefault(entity_key(name), Entity(name, "person" if is_speaker else kind))
                ends.setdefault(entity_key(given), entity.name)  # Models often give an edge's ends by name.
                ends[entity_key(node.id)] = entity.name
        relations = []
        for edge in graph.edges:
            source, target = (ends.get(entity_key(id)) for id in (edge.source_node_id, edge.target_node_id))
            label = label_of(_clean(edge.relationship_name)) or "related_to"
            if source and target and source != target:
                relations.append(Relation(source, label, target))
        return Extraction(tuple(entities.values())[:_MOST], tuple(dict.fromkeys(relations))[:_MOST])


def _occurs(name: str, kind: str, said: set[str]) -> bool:
    """A model may invent. It may also reword, so half of a name's words will do; of a date, its year."""
    own = name_terms(name) or words(name)
    if kind == "date":
        return name[:4] in said or not set(own).isdisjoint(said)
    return bool(own) and 2 * sum(term in said for term in own) >= len(own)


def _clean(name: str) -> str:
    return " ".join(name.replace("\0", " ").split())[:_MAX_NAME]
