"""The graph's vocabulary, shared by extractors, Cognee's builder and search."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Entity:
    """Something a text mentions, spelled as the text spells it."""

    name: str
    type: str


@dataclass(frozen=True, slots=True)
class Relation:
    """A link that one text states between two of its entities, given by name."""

    source: str
    label: str
    target: str


@dataclass(frozen=True, slots=True)
class Extraction:
    """The entities and relations of one part of a memory."""

    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()

    def to_json(self) -> list[Any]:
        return [
            [[entity.name, entity.type] for entity in self.entities],
            [[relation.source, relation.label, relation.target] for relation in self.relations],
        ]

    @classmethod
    def from_json(cls, data: list[Any]) -> Extraction:
        entities, relations = data
        return cls(tuple(Entity(*row) for row in entities), tuple(Relation(*row) for row in relations))


@dataclass(frozen=True, slots=True)
class BuiltPart:
    """One part of a memory, already embedded and extracted. Cognee stores it as a chunk."""

    id: UUID
    text: str
    vector: Vectors
    graph: Extraction
    multilingual: bool = False
    """The vector is the multilingual model's, and not the configured one's."""


class Extractor(Protocol):
    """Finds the graph in a text. Raise `ModelError` when the fault is a service's and not the text's."""

    async def extract(self, text: str) -> Extraction: ...


def entity_key(name: str) -> str:
    """An entity's identity: names that differ in case, accents or spacing are one entity."""
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", name.replace("’", "'"))
        # Only the Latin, Greek and Cyrillic accents go: Japanese voicing marks change the word.
        name = unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f"))
    return " ".join(name.casefold().split())
