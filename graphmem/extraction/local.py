"""The default extractor: rules and small word lists, with no model."""

from __future__ import annotations

import re
from collections.abc import Iterable

from graphmem.extraction.mentions import read_sentences
from graphmem.extraction.relations import relate
from graphmem.extraction.text import subject_of, title_and_body
from graphmem.graph import Entity, Extraction, Relation, entity_key

# Cognee spends time on every node and edge, so a text keeps only its most telling ones.
MAX_ENTITIES = 32
MAX_PHRASES = 5
MAX_RELATIONS = 16

_SPEAKER = re.compile(r"([^\W\d_][\w.' -]{0,30})[:：]")
_UNSURE_TYPES = ("name", "phrase")


def extract(text: str) -> Extraction:
    """The graph of a text. The same text always gives the same graph."""
    title, body = title_and_body(text)
    topic = subject_of(title)
    found = [Entity(topic, "title")] if title else []
    stated: list[Relation] = []
    opening = _SPEAKER.match(body)
    speaker = ""
    for number, sentence in enumerate(read_sentences(body)):
        found += [Entity(token.text, token.kind) for token in sentence if token.is_entity]
        if number == 0 and opening and sentence[0].is_entity and sentence[0].text == opening[1]:
            speaker, sentence = opening[1], sentence[2:]
        stated += relate(sentence, speaker, topic)
        if not title and not speaker:
            # A pronoun is resolved only where there is one name that it can mean.
            names = {
                token.text for token in sentence if token.is_entity and token.kind not in ("phrase", "date")
            }
            topic = names.pop() if len(names) == 1 else ""
    entities = _most_telling(found)
    return Extraction(tuple(entities.values()), _between(entities, stated))


def _most_telling(found: Iterable[Entity]) -> dict[str, Entity]:
    """One entity per key: names in the order of the text, then the longest phrases."""
    entities: dict[str, Entity] = {}
    for entity in found:
        key = entity_key(entity.name)
        known = entities.get(key)
        if key and (not known or (known.type in _UNSURE_TYPES and entity.type != "phrase")):
            entities[key] = entity
    phrases = [key for key, entity in entities.items() if entity.type == "phrase"]
    phrases.sort(key=lambda key: -key.count(" "))
    names = [key for key, entity in entities.items() if entity.type != "phrase"]
    return {key: entities[key] for key in [*names, *phrases[:MAX_PHRASES]][:MAX_ENTITIES]}


def _between(entities: dict[str, Entity], stated: Iterable[Relation]) -> tuple[Relation, ...]:
    """One relation per pair of kept entities, those with a real label first."""
    relations: dict[frozenset[str], Relation] = {}
    for relation in sorted(stated, key=lambda relation: relation.label == "mentioned_with"):
        source, target = entity_key(relation.source), entity_key(relation.target)
        if source != target and source in entities and target in entities:
            spelled = Relation(entities[source].name, relation.label, entities[target].name)
            relations.setdefault(frozenset((source, target)), spelled)
    return tuple(relations.values())[:MAX_RELATIONS]
