"""The user's ontology, as Cognee's resolver. Cognee renames what it matches, and adds what that leads to.

Cognee's own resolver would take "Anna" for "Anne", reads no labels, and adds all that a term can reach.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from cognee.modules.engine.models import Entity, EntityType
from cognee.modules.engine.utils import generate_edge_name, generate_node_name
from cognee.modules.ontology.base_ontology_resolver import BaseOntologyResolver
from cognee.modules.ontology.models import AttachedOntologyNode

from graphmem.graph import Relation
from graphmem.ontology.terms import Ontology, Term

_NO_CLASSES = ("name", "phrase", "title", "date")  # Types that say how a word is written, not what it names.


class Resolver(BaseOntologyResolver):  # type: ignore[misc]
    """Knows the names and types of one batch, as Cognee will ask for them."""

    def __init__(self, ontology: Ontology) -> None:
        super().__init__()
        self.ontology = ontology
        self._matches: dict[tuple[str, str], Term] = {}

    def match(self, name: str) -> Term | None:
        if term := self.ontology.terms.get(name) or self.ontology.named(name):
            self._matches["individuals", generate_node_name(name)] = term
        return term

    def match_type(self, kind: str) -> Term | None:
        term = None if kind in _NO_CLASSES else self.ontology.terms.get(kind) or self.ontology.named(kind)
        if term is None or not term.is_class:
            return None
        self._matches["classes", generate_node_name(kind)] = term
        return term

    def edge(self, fact: Relation) -> tuple[str, str, str]:
        """As Cognee stores it."""
        ends = (self.ontology.terms[name] for name in (fact.source, fact.target))
        source, target = (str((EntityType if end.is_class else Entity).id_for(end.name)) for end in ends)
        return source, target, generate_edge_name(fact.label)

    def build_lookup(self) -> None:
        """`match` fills it."""

    refresh_lookup = build_lookup

    def find_closest_match(self, name: str, category: str) -> str | None:
        term = self._matches.get((category, name))
        return term.name if term else None

    def get_subgraph(self, node_name: str, node_type: str = "individuals", directed: bool = True) -> Any:
        if (term := self._matches.get((node_type, node_name))) is None:
            return [], [], None
        # What is a person does not lead to every other person.
        facts = self.ontology.above(term) if node_type == "classes" else self.ontology.around(term)
        nodes = self._nodes([term.name, *(end for fact in facts for end in (fact.source, fact.target))])
        return nodes, [(fact.source, fact.label, fact.target) for fact in facts], nodes[0]

    def _nodes(self, names: Iterable[str]) -> list[Any]:
        nodes = []
        for name in dict.fromkeys(names):
            node = AttachedOntologyNode(
                None, "classes" if self.ontology.terms[name].is_class else "individuals"
            )
            node.name = name
            nodes.append(node)
        return nodes
