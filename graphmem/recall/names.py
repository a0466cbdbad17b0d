"""The forms in which entities' names are compared."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping

from graphmem.graph import Extraction
from graphmem.recall.terms import terms, words

LONGEST_NAME = 120


@functools.lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """A name's `entity_key` without punctuation, so that a run of a query's words can equal it."""
    return " ".join(words(name))[:LONGEST_NAME]


@functools.lru_cache(maxsize=20_000)
def name_terms(name: str) -> tuple[str, ...]:
    return tuple(sorted(set(terms(name))))


def spellings(names: Iterable[str]) -> set[str]:
    """The `name_key`s of an ontology's names, and of their plurals."""
    keys = {name_key(name) for name in names} - {""}
    plurals = (
        re.sub(r"(?<=[^aeou])y$", "ie", key) + ("es" if key.endswith(("s", "x", "ch", "sh")) else "s")
        for key in keys
    )
    return keys | {plural[:LONGEST_NAME] for plural in plurals if re.search("[a-z]{3}$", plural)}


def entity_types(graph: Extraction) -> dict[str, str]:
    """Each entity's type by name. A model may relate names that it did not list, and they count too."""
    others = {name: "name" for relation in graph.relations for name in (relation.source, relation.target)}
    others |= {term.name: term.type for term in graph.implied if term.fact is None}
    listed = {entity.name: entity.type.lower() for entity in graph.entities}
    return listed | {name: kind for name, kind in others.items() if name not in listed}


def people_among(entities: Mapping[str, str]) -> list[str]:
    """The `name_key`s of the persons among some `entity_types`."""
    return [name_key(name) for name, kind in entities.items() if kind == "person"]
