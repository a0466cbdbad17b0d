"""One part's graph on its way into Cognee, and as it is read back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

from cognee.modules.engine.models import Entity as CogneeEntity
from cognee.modules.engine.utils import generate_edge_name
from cognee.shared.data_models import Edge, KnowledgeGraph, Node

from graphmem.engine.ontology import Resolver
from graphmem.graph import IS_A, BuiltPart, Entity, Extraction, Implied, Relation
from graphmem.ontology.terms import Term

EdgeId: TypeAlias = tuple[str, str, str]
"""The ids of an edge's ends, and its label."""

_MOST_IMPLIED = 300


class PartGraph:
    def __init__(self, part: BuiltPart, resolver: Resolver | None) -> None:
        self._given, self._resolver = part.graph, resolver
        self._types = {entity.name: entity.type for entity in part.graph.entities}
        for relation in part.graph.relations:
            self._types.setdefault(relation.source, "")
            self._types.setdefault(relation.target, "")
        self._terms: dict[str, Term] = {}
        self._classes: dict[str, Term] = {}
        self._facts: list[Relation] = []
        """Those of the ontology that lead on from the part's names and their types."""
        if resolver:
            ontology = resolver.ontology
            self._classes = {
                name: term for name, kind in self._types.items() if (term := resolver.match_type(kind))
            }
            # An extractor misses terms that do not look like names.
            for term in ontology.mentioned_in(part.text):
                self._types.setdefault(term.name, "")
            self._terms = {name: term for name in self._types if (term := resolver.match(name))}
            self._facts += (fact for term in self._terms.values() for fact in ontology.around(term))
            self._facts += (fact for term in self._classes.values() for fact in ontology.above(term))
        named = {name: self._terms[name].name if name in self._terms else name for name in self._types}
        self.ids = {name: str(CogneeEntity.id_for(stored)) for name, stored in named.items()}
        """Of each name, the node that Cognee will make of it."""

    def for_cognee(self) -> Any:
        """Given two nodes whose names fold to one id, Cognee merges neither. So one is sent."""
        nodes: dict[str, Any] = {}
        for name, kind in self._types.items():
            if (term := self._terms.get(name)) and term.is_class:
                kind = term.name
            # Cognee would store a "timestamp" under another id, and turn its relations round.
            kind = "date" if kind.lower().replace("'", "") == "timestamp" else kind
            nodes.setdefault(self.ids[name], Node(id=self.ids[name], name=name, type=kind, description=""))
        edges = [
            Edge(source_node_id=s, target_node_id=t, relationship_name=label)
            for s, t, label in self._stated()
        ]
        return KnowledgeGraph(nodes=list(nodes.values()), edges=edges)

    def edges(self) -> set[EdgeId]:
        """Those that Cognee must store for this part."""
        return {*self._stated(), *(map(self._resolver.edge, self._facts) if self._resolver else ())}

    def as_stored(self, contained: Mapping[str, str]) -> Extraction:
        """Once its nodes and edges are confirmed. `contained` names the nodes linked to the chunk, by id.

        Cognee folds names to lower case and keeps one type for a node, so those come from the text.
        """
        known = set(self.ids.values())
        added = (Entity(name, "name") for id, name in contained.items() if id not in known)
        pairs = zip(self._given.relations, self._stated(), strict=True)
        relations = (Relation(given.source, label, given.target) for given, (_, _, label) in pairs)
        return Extraction((*self._given.entities, *added), tuple(relations), self._implied())

    def _stated(self) -> list[EdgeId]:
        return [
            (
                self.ids[each.source],
                self.ids[each.target],
                generate_edge_name(each.label.strip()) or "related_to",
            )
            for each in self._given.relations
        ]

    def _implied(self) -> tuple[Implied, ...]:
        if self._resolver is None:
            return ()
        reached: dict[str, Relation | None] = {term.name: None for term in self._terms.values()}
        for name, term in self._classes.items():
            reached.setdefault(term.name, Relation(name, IS_A, term.name))
        for fact in self._facts:
            if fact.source in reached or fact.target in reached:
                reached.setdefault(fact.source, fact)
                reached.setdefault(fact.target, fact)
        return tuple(self._resolver.ontology.implied(*each) for each in reached.items())[:_MOST_IMPLIED]
