"""What a page shows: the graph that `entity` and `path` read, with its memories' text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from graphmem.answers.graph.assembly import Graph
from graphmem.answers.graph.claims import own_spans
from graphmem.answers.graph.names import VAGUE_TYPES
from graphmem.extraction import lexicon
from graphmem.graph import USER, entity_key
from graphmem.index.coverage import LookUp
from graphmem.index.graph_parts import GraphPart, GraphParts
from graphmem.ledger.store import Store
from graphmem.values import Hit, unbuilt_notes

_PHRASE_WEIGHTS = (1.0, 1.0, 0.8, 0.4)  # By how common a word is: "pottery" says more than "family".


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
    stated, implied = defaultdict(list), defaultdict(list)
    for triple, claims in graph.stated.items():
        for claim in claims:
            stated[claim.part].append(triple)
    for triple, parts in graph.implied.items():
        for part in parts:
            implied[part].append(triple)
    return {
        "query": query,
        "notes": notes,
        "scopes": list(map(str, scopes)),
        "entities": [_entity(graph, number) for number in range(len(graph.names))],
        "parts": [
            _part(graph, part)
            | {"scope": scopes[part.memory.scope], "relations": stated[part], "implied": implied[part]}
            for part in graph.parts
        ],
        "replaced": [
            [old, new.part.memory.at.date().isoformat(), new.by] for old, new in graph.replaced.items()
        ],
        "hits": list(_hits(graph, hits)),
    }


def _entity(graph: Graph, number: int) -> dict[str, Any]:
    name, kind = graph.names.name(number), graph.names.type(number)
    weight = _PHRASE_WEIGHTS[lexicon.commonness(name.lower())] if kind in VAGUE_TYPES else 1.0
    return {"name": name, "type": kind, "weight": weight, "also": list(graph.names.also[number])}


def _part(graph: Graph, part: GraphPart) -> dict[str, Any]:
    """One part of a memory: all of a short one."""
    memory, mentions = part.memory, graph.mentions[part]
    said = [span.of(part.text) for span in own_spans(part)]
    own = entity_key(" ".join([memory.speaker or USER, *said] if said else []))
    related = {name for relation in part.graph.relations for name in (relation.source, relation.target)}
    return {
        "id": memory.id,
        "text": part.text,
        "at": memory.at.timestamp(),
        "date": memory.at.date().isoformat(),
        "speaker": memory.speaker,
        "key": memory.key,
        "source": memory.source,
        "entities": list(dict.fromkeys(mentions.values())),
        "asides": [n for name, n in mentions.items() if entity_key(name) not in own and name not in related],
    }


def _hits(graph: Graph, hits: Sequence[Hit]) -> Iterator[dict[str, Any]]:
    """A hit that was forgotten or corrected since the search has no part, and goes."""
    places = {(part.memory.id, part.text): number for number, part in enumerate(graph.parts)}
    for hit in hits:
        if (place := places.get((hit.id, hit.excerpt))) is not None:
            steps = (graph.names.number_of(hit.scope, name) for name in hit.path)
            yield {"part": place, "via": hit.via, "path": [n for n in dict.fromkeys(steps) if n is not None]}
