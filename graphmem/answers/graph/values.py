"""What the graph's questions return."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from graphmem.display import Displayed, Table
from graphmem.values import Memory, Results, counted, unbuilt_notes

Basis: TypeAlias = Literal["stated", "ontology", "mentioned"]
_NOTES = {"stated": "", "ontology": "from the ontology", "mentioned": "only mentioned together"}


@dataclass(frozen=True)
class Edge:
    """A relation, or a step of a path. It reads as it was stated, whichever way a path runs."""

    source: str
    label: str
    target: str
    memories: tuple[Memory, ...] = field(repr=False)
    """Those that state it, the oldest first."""
    quote: str = field(default="", repr=False)
    """The sentence that last stated it."""
    basis: Basis = "stated"
    """With "mentioned", its memories only name both ends. With "ontology", they name what leads to it."""
    replaced: bool = False
    replaced_by: Memory | None = field(default=None, repr=False)

    @property
    def note(self) -> str:
        """Why it is not simply a fact, if it is not."""
        return f"replaced on {self.replaced_by.at.date()}" if self.replaced_by else _NOTES[self.basis]

    def __str__(self) -> str:
        return f"{self.source} {self.label} {self.target}" + (f" ({self.note})" if self.note else "")


@dataclass(frozen=True)
class Node(Displayed):
    """An entity. `pending` and `failed` count the memories that could not be read."""

    name: str
    type: str
    also: tuple[str, ...]
    """Its other names."""
    relations: tuple[Edge, ...]
    """From it and to it, in the order in which they were last stated."""
    memories: tuple[Memory, ...] = field(repr=False)
    """Those that mention it, the oldest first."""
    pending: int = field(default=0, repr=False)
    failed: int = field(default=0, repr=False)

    def summary(self) -> dict[str, object]:
        counts = {"relation_count": len(self.relations), "memory_count": len(self.memories)}
        return {"name": self.name, "type": self.type, "also": self.also, **counts}

    def _table(self) -> Table:
        also = f" Also called {', '.join(self.also)}." if self.also else ""
        about = f"{self.name} ({self.type}) is in {counted(len(self.memories))}.{also}"
        return _edge_table(self.relations, [about, *unbuilt_notes(self.pending, self.failed)])


class Nodes(Results[Node]):
    """Entities, the most mentioned first."""

    def _table(self) -> Table:
        rows = [(n.name, n.type, len(n.memories), len(n.relations), ", ".join(n.also)) for n in self]
        notes = unbuilt_notes(self.pending, self.failed) or ([] if self else ["No entities."])
        return Table(("Entity", "Type", "Memories", "Relations", "Also"), rows, notes)


class Steps(Results[Edge]):
    """A path, from its start. It is empty if nothing connects its ends."""

    def _table(self) -> Table:
        return _edge_table(self, [*["No path."] * (not self), *unbuilt_notes(self.pending, self.failed)])


def _edge_table(edges: Iterable[Edge], notes: list[str]) -> Table:
    rows = [(e.source, e.label, e.target, e.memories[-1].at.date(), e.note, e.quote) for e in edges]
    return Table(("Source", "Relation", "Target", "Date", "Note", "Words"), rows, notes)
