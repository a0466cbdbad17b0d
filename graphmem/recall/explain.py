"""Why a row was found."""

from __future__ import annotations

from collections.abc import Sequence

from graphmem.graph import Implied, Relation
from graphmem.recall import weights
from graphmem.recall.names import name_key, name_terms, spellings
from graphmem.recall.query import Query
from graphmem.recall.relevance import similar_enough
from graphmem.recall.scoring import Scored

_MOST_SHOWN = 5
_NOTABLE_SHARE = 0.1


def explain(scored: Scored, row: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A hit's reasons, and the entities along which the graph reached it."""
    view, query, via = scored.view, scored.query, []
    if matched := [query.terms[match.term] for match in scored.matches if match.is_in(row)]:
        via.append("keywords: " + ", ".join(list(dict.fromkeys(matched))[:_MOST_SHOWN]))
    if (
        scored.similarity[row] >= similar_enough(view)
        or scored.best_sentence[row] >= weights.RELEVANT_SENTENCE
    ):
        via.append("similar meaning")
    path: list[str] = []
    if scored.named[row] > 0:
        path = _named_in(view.entities(row), query)[:1]
        via += [f"entity: {name}" for name in path]
        via += _asked_relations(view.links(row).relations, query)[:1]
    if scored.implied[row] > 0 and (found := _ontology_trail(view.links(row).implied, query)):
        path, facts = found
        if facts or scored.named[row] <= 0:  # With no facts, the part has the term under another name.
            via.append("ontology: " + ("; ".join(facts) or path[0]))
    elif trail := scored.trails.get(row):
        start = _named_in(view.entities(trail[0].seed), query)[:1]
        path = list(dict.fromkeys([*start, *(hop.entity for hop in trail)]))
        via.append("graph: " + " → ".join(path))
    if scored.borrowed[row] >= _NOTABLE_SHARE:
        via.append("nearby turns")
    if scored.timely[row] >= weights.MENTIONS_PERIOD:
        via.append("time")
    if scored.updates[row] > 0:
        via.append("the later word")
    return tuple(via) or ("weak match",), tuple(path)


def _ontology_trail(implied: Sequence[Implied], query: Query) -> tuple[list[str], list[str]] | None:
    """From the term that the query names to what the part mentions: the terms, and the facts between."""
    by_name = {term.name: term for term in implied}
    term = next((t for t in implied if not spellings((t.name, *t.aliases)).isdisjoint(query.spans)), None)
    if term is None:
        return None
    path, facts = [term.name], []
    while term and (fact := term.fact):
        path.append(fact.source if fact.target == term.name else fact.target)
        facts.append(f"{fact.source} {fact.label} {fact.target}")
        term = by_name.get(path[-1]) if path[-1] not in path[:-1] else None
    return path, facts[::-1]


def _named_in(kinds: dict[str, str], query: Query) -> list[str]:
    """The entities that the query names: proper names before phrases, and longer ones first."""
    named = [name for name in kinds if name_key(name) in query.spans]
    return sorted(named, key=lambda name: (kinds[name] in ("phrase", "date"), -len(name)))


def _asked_relations(relations: Sequence[Relation], query: Query) -> list[str]:
    return [
        f"relation: {relation.source} {relation.label} {relation.target}"
        for relation in relations
        if any(term in query.terms for term in name_terms(relation.label))
        and (name_key(relation.source) in query.spans or name_key(relation.target) in query.spans)
    ]
