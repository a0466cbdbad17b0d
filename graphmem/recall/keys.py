"""The keys under which a part is found: its terms, its entities and its title, in one namespace."""

from __future__ import annotations

import functools
from typing import TypeAlias

from graphmem.extraction.text import UNSTATED_LABELS, subject_of, title_and_body
from graphmem.graph import Extraction
from graphmem.recall.part import Part
from graphmem.recall.terms import terms, words

Keys: TypeAlias = tuple[str, ...]
"""Keys that a part must all have."""

_LONGEST_NAME = 120


@functools.lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """A name's `entity_key` without punctuation, so that a run of a query's words can equal it."""
    return " ".join(words(name))[:_LONGEST_NAME]


@functools.lru_cache(maxsize=20_000)
def name_terms(name: str) -> Keys:
    return tuple(sorted(set(terms(name))))


def mentioning(name: str) -> Keys:
    """The key of the parts that have this entity, given by its `name_key`."""
    return ("@" + name,)


def titled(name: str) -> Keys:
    """The key of the parts that have this title, given by its `name_key`."""
    return ("=" + name,)


def entity_types(graph: Extraction) -> dict[str, str]:
    """Each entity's type by name. A model may relate names that it did not list, and they count too."""
    ends = {name: "name" for relation in graph.relations for name in (relation.source, relation.target)}
    listed = {entity.name: entity.type.lower() for entity in graph.entities}
    return listed | {name: kind for name, kind in ends.items() if name not in listed}


def index_keys(part: Part) -> set[str]:
    """Every key of a part. A key is at most 121 characters, and may hold spaces."""
    names = entity_types(part.graph)
    keys = set(part.terms)
    # A model may word an entity or a relation differently from the text.
    for wording in {*names, *(relation.label for relation in part.graph.relations)} - UNSTATED_LABELS:
        keys.update(name_terms(wording))
    for name in filter(None, map(name_key, names)):
        keys.update(mentioning(name))
    if title := title_and_body(part.text)[0]:
        subject = subject_of(title)
        for name in filter(None, map(name_key, (title, subject, subject.partition(",")[0]))):
            keys.update(titled(name))
    return keys
