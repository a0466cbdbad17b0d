"""Joins the entities and relations of memories' parts into one graph."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from graphmem.answers.graph.claims import Claim, Triple
from graphmem.answers.graph.names import Names
from graphmem.answers.graph.replacing import Replacement, replacements
from graphmem.answers.graph.values import Edge, Node
from graphmem.index.graph_parts import GraphPart, GraphParts
from graphmem.recall.names import entity_types
from graphmem.values import Memory


class Graph:
    """Entities go by their numbers in `names`. It is made anew for each read."""

    def __init__(self, source: GraphParts) -> None:
        self.parts = source.loaded
        self.names = Names(self.parts, list(source.scopes.values()))
        self.mentions: dict[GraphPart, dict[str, int]] = {}
        """Each part's entities, by the names that it has for them."""
        self.mentioned_in: defaultdict[int, list[GraphPart]] = defaultdict(list)
        self.stated: defaultdict[Triple, list[Claim]] = defaultdict(list)
        self.implied: defaultdict[Triple, list[GraphPart]] = defaultdict(list)
        for part in self.parts:
            self._add(part, source.as_of)

    def _add(self, part: GraphPart, as_of: float | None) -> None:
        scope, types = part.memory.scope, entity_types(part.graph)
        for phrase in [name for name, kind in types.items() if kind == "phrase"]:
            types |= {topic: "phrase" for topic in self.names.topics_in(phrase) if topic not in types}
        self.mentions[part] = {name: self.names.count(scope, name, kind) for name, kind in types.items()}
        for number in set(self.mentions[part].values()):
            self.mentioned_in[number].append(part)
        terms = {term.name: self.names.count(scope, term.name, term.type) for term in part.graph.implied}
        numbers = self.mentions[part] | terms
        for relation in part.graph.relations:
            source, target, claim = numbers[relation.source], numbers[relation.target], Claim(part, relation)
            if source != target and claim.holds(as_of):
                self.stated[Triple(source, relation.label, target)].append(claim)
        for fact in (term.fact for term in part.graph.implied if term.fact):
            if numbers[fact.source] != numbers[fact.target]:
                self.implied[Triple(numbers[fact.source], fact.label, numbers[fact.target])].append(part)

    @functools.cached_property
    def replaced(self) -> dict[Triple, Replacement]:
        return replacements(self.stated, self.parts)

    @functools.cached_property
    def triples(self) -> list[Triple]:
        """The ontology's, and then the stated ones in the order in which they were last stated."""
        stated = sorted(self.stated, key=lambda triple: max(claim.order for claim in self.stated[triple]))
        return [*(triple for triple in self.implied if triple not in self.stated), *stated]

    def edge(self, triple: Triple) -> Edge:
        words = self.names.name(triple.source), triple.label, self.names.name(triple.target)
        if not (claims := self.stated.get(triple)):
            return Edge(*words, memories_of(self.implied[triple]), basis="ontology")
        later, memories = self.replaced.get(triple), memories_of(claim.part for claim in claims)
        replaced_by = later.part.memory if later else None
        return Edge(*words, memories, claims[-1].quote, replaced=bool(later), replaced_by=replaced_by)

    def nodes(self, numbers: Iterable[int]) -> Iterator[Node]:
        edges: dict[int, list[Edge]] = {number: [] for number in numbers}
        for triple in self.triples:
            if ends := edges.keys() & {triple.source, triple.target}:
                edge = self.edge(triple)
                for end in ends:
                    edges[end].append(edge)
        for number, own in edges.items():
            also, memories = tuple(self.names.also[number]), memories_of(self.mentioned_in[number])
            yield Node(self.names.name(number), self.names.type(number), also, tuple(own), memories)


def memories_of(parts: Iterable[GraphPart]) -> tuple[Memory, ...]:
    return tuple({part.seq: part.memory for part in parts}.values())
