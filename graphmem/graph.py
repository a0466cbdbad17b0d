"""The graph's vocabulary, shared by extractors, Cognee's builder and search."""

from __future__ import annotations

import unicodedata
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]

USER = "User"
"""The entity that "I" stands for where the speaker has no name."""
IS_A = "is_a"
CLASS = "class"
"""The type of an ontology's class."""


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
class Implied:
    """A term of the ontology that a text mentions, or that the ontology leads to from there."""

    name: str
    type: str
    aliases: tuple[str, ...] = ()
    fact: Relation | None = None
    """What links it to an earlier term, or to an entity. None if the text mentions it."""


@dataclass(frozen=True, slots=True)
class Extraction:
    """The entities and relations of one part of a memory."""

    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    implied: tuple[Implied, ...] = ()
    """What Cognee added from the ontology. An extractor leaves it empty."""

    def to_json(self) -> list[Any]:
        implied = [[t.name, t.type, t.aliases, t.fact and astuple(t.fact)] for t in self.implied]
        return [
            [[entity.name, entity.type] for entity in self.entities],
            [[relation.source, relation.label, relation.target] for relation in self.relations],
            *([implied] if implied else []),
        ]

    @classmethod
    def from_json(cls, data: list[Any]) -> Extraction:
        entities, relations, *rest = data
        implied = rest[0] if rest else []
        return cls(
            tuple(Entity(*row) for row in entities),
            tuple(Relation(*row) for row in relations),
            tuple(
                Implied(name, kind, tuple(aliases), fact and Relation(*fact))
                for name, kind, aliases, fact in implied
            ),
        )


@dataclass(frozen=True, slots=True)
class BuiltPart:
    """One part of a memory, already embedded and extracted. Cognee stores it as a chunk."""

    id: UUID
    text: str
    vector: Vectors
    graph: Extraction
    multilingual: bool = False
    """The vector is the multilingual model's, and not the configured one's."""


class Said(NamedTuple):
    """A part of a memory, with what an extractor needs to read it alone."""

    part: str
    text: str
    """The part, with the speaker's label or the code block that was open where it starts."""
    speaker: str | None


class Extractor(Protocol):
    """Finds the graph in a text. Raise `ModelError` when the fault is a service's and not the text's.

    An `extract` that has a parameter `speaker` is told who speaks, or None.
    """

    async def extract(self, text: str) -> Extraction: ...


def entity_key(name: str) -> str:
    """An entity's identity: names that differ in case, accents or spacing are one entity."""
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", name.replace("’", "'"))
        # Only the Latin, Greek and Cyrillic accents go: Japanese voicing marks change the word.
        name = unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f"))
    return " ".join(name.casefold().split())
