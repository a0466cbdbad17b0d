"""What a page shows: the graph that `entity` and `path` read, with its memories' text."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from graphmem.answers.graph.assembly import Graph
from graphmem.answers.graph.claims import own_spans
from graphmem.answers.graph.names import VAGUE_TYPES
from graphmem.extraction import lexicon
from graphmem.extraction.speech import FIRST_PERSON
from graphmem.graph import USER, entity_key
from graphmem.index.coverage import LookUp
from graphmem.index.graph_parts import GraphPart, GraphParts
from graphmem.ledger.store import Store
from graphmem.recall.names import name_terms, spellings
from graphmem.recall.terms import terms, words
from graphmem.scope import Scope
from graphmem.values import Hit, unbuilt_notes

_PHRASE_WEIGHTS = (1.0, 1.0, 0.8, 0.4)  # By how common a word is: "pottery" says more than "family".
_MOST_STEPS = 3


def read(
    store: Store,
    look_up: LookUp,
    query: str | None,
    hits: Sequence[Hit],
    max_memories: int,
    as_of: float | None,
) -> dict[str, Any]:
    """The page's data. Scopes, entities and parts are referred to by their place in its lists."""
    with store.database.read() as connection:
        found = look_up(connection)
        source = GraphParts(connection, found.scopes, as_of)
        total = source.count()
        source.load_latest(min(max_memories, total))
        source.load_memories([hit.id for hit in hits])
    graph, notes = Graph(source), unbuilt_notes(found.pending, found.failed)
    if total > (shown := len({part.seq for part in graph.parts})):
        notes.append(f"This page holds {shown:,} of {total:,} memories. Older ones are left out.")
    scopes = {scope: number for number, scope in enumerate(source.scopes.values())}
    parts = {part: _part(graph, part, scopes[part.memory.scope]) for part in graph.parts}
    for triple in graph.triples:
        for claim in graph.stated.get(triple, ()):
            parts[claim.part]["relations"].append(triple)
        for part in graph.implied.get(triple, ()):
            parts[part]["implied"].append(triple)
    return {
        "query": query,
        "notes": notes,
        "scopes": list(map(str, scopes)),
        "entities": [_entity(graph, number) for number in graph.names],
        "parts": list(parts.values()),
        "replaced": [[old, str(new.part.memory.at.date()), new.by] for old, new in graph.replaced.items()],
        "hits": list(_hits(graph, query or "", hits)),
    }


def _entity(graph: Graph, number: int) -> dict[str, Any]:
    name, kind = graph.names.name(number), graph.names.type(number)
    weight = _PHRASE_WEIGHTS[lexicon.commonness(name.lower())] if kind in VAGUE_TYPES else 1.0
    return {"name": name, "type": kind, "weight": weight, "also": list(graph.names.also[number])}


def _part(graph: Graph, part: GraphPart, scope: int) -> dict[str, Any]:
    """One part of a memory: all of a short one."""
    memory, mentions = part.memory, graph.mentions[part]
    said = [span.of(part.text) for span in own_spans(part)]
    own = entity_key(" ".join([memory.speaker or USER, *said] if said else []))
    related = {name for relation in part.graph.relations for name in (relation.source, relation.target)}
    return {
        "id": memory.id,
        "scope": scope,
        "text": part.text,
        "at": memory.at.timestamp(),
        "date": memory.at.date().isoformat(),
        "speaker": memory.speaker,
        "key": memory.key,
        "source": memory.source,
        "entities": list(dict.fromkeys(mentions.values())),
        "relations": [],
        "implied": [],
        "asides": [n for name, n in mentions.items() if entity_key(name) not in own and name not in related],
    }


def _hits(graph: Graph, query: str, hits: Sequence[Hit]) -> Iterator[dict[str, Any]]:
    """A hit that was forgotten or corrected since the search has no part, and goes."""
    places = {(part.memory.id, part.text): number for number, part in enumerate(graph.parts)}
    found = [(hit, places[hit.id, hit.excerpt]) for hit in hits if (hit.id, hit.excerpt) in places]
    ways = _ways_from(graph, query, {hit.scope for hit in hits}) if found else {}
    for hit, place in found:
        steps = (graph.names.number_of(hit.scope, name) for name in hit.path)
        path = [number for number in dict.fromkeys(steps) if number is not None]
        # The search finds "Ivan's sister" by its words. The reader needs to see that Ivan is "my mentor".
        mentioned = graph.mentions[graph.parts[place]].values()
        longest = max((ways[number] for number in mentioned if number in ways), key=len, default=[])
        if onward := list(itertools.dropwhile(lambda number: number not in ways, path)):
            path = list(dict.fromkeys([*ways[onward[0]], *onward]))
        elif len(path) < 2 <= len(longest):
            path = longest
        yield {"part": place, "via": hit.via, "path": path, "named": bool(path) and path[0] in ways}


def _ways_from(graph: Graph, query: str, scopes: Iterable[Scope]) -> dict[int, list[int]]:
    """By entity, the way to it from one that the query names, along relations that the query words."""
    names, said, asked = graph.names, f" {' '.join(words(query))} ", set(terms(query))
    forms = {number: spellings([names.name(number), *names.also[number]]) for number in names}
    named = [number for number in names if any(f" {form} " in said for form in forms[number])]
    users = [names.number_of(scope, USER) for scope in scopes if FIRST_PERSON.search(query)]
    worded = [t for t in graph.triples if t not in graph.replaced and asked.intersection(name_terms(t.label))]
    # "Manager" is an entity too, but as a word of a relation it is a step and no start.
    roles = {word for triple in worded for word in name_terms(triple.label)}
    starts = [n for n in named if names.type(n) != "phrase" or not roles >= set(name_terms(names.name(n)))]
    ways = {number: [number] for number in (*starts, *users) if number is not None}
    steps = [pair for source, _, target in worded for pair in ((source, target), (target, source))]
    for _ in range(_MOST_STEPS):
        ways |= {b: [*ways[a], b] for a, b in reversed(steps) if a in ways and b not in ways}
    return ways
