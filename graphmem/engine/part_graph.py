"""One part's graph on its way into Cognee, and as it is read back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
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
        if resolver:
            self._classes = {
                name: term for name, kind in self._types.items() if (term := resolver.match_type(kind))
            }
            # An extractor misses terms that do not look like names.
            for term in resolver.ontology.mentioned_in(part.text):
                self._types.setdefault(term.name, "")
            self._terms = {name: term for name in self._types if (term := resolver.match(name))}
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
        """Those that this part may claim. All of a scope's parts share their nodes, and so their edges."""
        resolver = self._resolver
        return {
            *self._stated(),
            *(resolver.edge(fact) for _, facts in self._reach() for fact in facts if resolver),
        }

    def read(self, contained: Mapping[str, str], stored: Set[EdgeId]) -> Extraction:
        """From the nodes that Cognee links to the chunk, by id, and the edges that it has.

        Cognee folds names to lower case and keeps one type for a node, so those come from the text.
        """
        known = set(self.ids.values())
        entities = [entity for entity in self._given.entities if self.ids[entity.name] in contained]
        entities += [Entity(name, "name") for id, name in contained.items() if id not in known]
        pairs = zip(self._given.relations, self._stated(), strict=True)
        relations = (Relation(given.source, edge[2], given.target) for given, edge in pairs if edge in stored)
        return Extraction(tuple(entities), tuple(relations), self._implied(contained, stored))

    def _stated(self) -> list[EdgeId]:
        return [
            (
                self.ids[each.source],
                self.ids[each.target],
                generate_edge_name(each.label.strip()) or "related_to",
            )
            for each in self._given.relations
        ]

    def _reach(self) -> Iterator[tuple[str, list[Relation]]]:
        """Each name that the ontology knows, or whose type it knows, with the facts that lead on."""
        if self._resolver:
            yield from ((name, self._resolver.ontology.around(term)) for name, term in self._terms.items())
            yield from ((name, self._resolver.ontology.above(term)) for name, term in self._classes.items())

    def _implied(self, contained: Mapping[str, str], stored: Set[EdgeId]) -> tuple[Implied, ...]:
        if self._resolver is None:
            return ()
        reached: dict[str, Relation | None] = {
            term.name: None for name, term in self._terms.items() if self.ids[name] in contained
        }
        for name, term in self._classes.items():
            reached.setdefault(term.name, Relation(name, IS_A, term.name))
        for fact in (fact for _, facts in self._reach() for fact in facts):
            if self._resolver.edge(fact) in stored and (fact.source in reached or fact.target in reached):
                reached.setdefault(fact.source, fact)
                reached.setdefault(fact.target, fact)
        return tuple(self._resolver.ontology.implied(*each) for each in reached.items())[:_MOST_IMPLIED]
