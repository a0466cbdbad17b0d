"""Why a row was found."""

from __future__ import annotations

from graphmem.graph import Relation
from graphmem.recall import weights
from graphmem.recall.keys import name_key, name_terms
from graphmem.recall.query import Query
from graphmem.recall.relevance import similar_enough
from graphmem.recall.scoring import Scored
from graphmem.recall.view import View

_MOST_SHOWN = 5
_NOTABLE_SHARE = 0.1


def explain(view: View, query: Query, scored: Scored, row: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A hit's reasons, and the entities along which the graph reached it."""
    via = []
    if matched := [query.terms[match.term] for match in scored.matches if match.is_in(row)]:
        via.append("keywords: " + ", ".join(list(dict.fromkeys(matched))[:_MOST_SHOWN]))
    if scored.similarity[row] >= similar_enough(view):
        via.append("similar meaning")
    path: list[str] = []
    if scored.named[row] > 0:
        path = _named_in(view.corpus.entities(row), query)[:1]
        via += [f"entity: {name}" for name in path] + _asked_relations(view.corpus.relations(row), query)[:1]
    if hop := scored.hops.get(row):
        start = _named_in(view.corpus.entities(hop.trail[0].seed), query)[:1]
        path = list(dict.fromkeys([*start, *(step.entity for step in hop.trail)]))
        via.append("graph: " + " → ".join(path))
    if scored.borrowed[row] >= _NOTABLE_SHARE:
        via.append("nearby turns")
    if scored.timely[row] >= weights.MENTIONS_PERIOD:
        via.append("time")
    if scored.updates[row] > 0:
        via.append("the later word")
    return tuple(via) or ("weak match",), tuple(path)


def _named_in(kinds: dict[str, str], query: Query) -> list[str]:
    """The entities that the query names: proper names before phrases, and longer ones first."""
    named = [name for name in kinds if name_key(name) in query.spans]
    return sorted(named, key=lambda name: (kinds[name] in ("phrase", "date"), -len(name)))


def _asked_relations(relations: list[Relation], query: Query) -> list[str]:
    return [
        f"relation: {relation.source} {relation.label} {relation.target}"
        for relation in relations
        if any(term in query.terms for term in name_terms(relation.label))
        and (name_key(relation.source) in query.spans or name_key(relation.target) in query.spans)
    ]
