"""The best path from one entity to another."""

from __future__ import annotations

import itertools

import networkx as nx

from graphmem.answers.graph.assembly import Graph, memories_of
from graphmem.answers.graph.claims import Claim
from graphmem.answers.graph.values import Edge
from graphmem.graph import Relation

# What a step costs: four relations that hold are a better answer than one mention of both ends.
_STATED, _REPLACED, _SAME_PART, _SAME_MEMORY = 1.0, 2.2, 4.5, 9.0
_NOT_BRIDGES = ("date", "time", "number")


def path(graph: Graph, start: int, end: int) -> list[Edge]:
    ways: nx.Graph[object] = nx.Graph()
    ways.add_nodes_from([start, end])
    # Parts and memories are stops too, which spares a step for each pair of their entities.
    for part, mentions in graph.mentions.items():
        ways.add_edge(part, (part.seq,), weight=(_SAME_MEMORY - _SAME_PART) / 2)
        ways.add_edges_from(((part, number) for number in mentions.values()), weight=_SAME_PART / 2)
    for triple in sorted(graph.triples, key=lambda triple: triple not in graph.replaced):
        cost = _REPLACED if triple in graph.replaced else _STATED
        ways.add_edge(triple.source, triple.target, weight=cost, triple=triple)
    ways.remove_nodes_from({n for n in graph.names if graph.names.type(n) in _NOT_BRIDGES} - {start, end})
    try:
        stops = nx.shortest_path(ways, start, end, weight="weight")
    except nx.NetworkXNoPath:
        return []
    return [
        graph.edge(ways[a][b]["triple"]) if ways.has_edge(a, b) else _mentioned_together(graph, a, b)
        for a, b in itertools.pairwise(stop for stop in stops if isinstance(stop, int))
    ]


def _mentioned_together(graph: Graph, a: int, b: int) -> Edge:
    others = graph.mentioned_in[b]
    seqs, words = {part.seq for part in others}, ""
    for part in [part for part in graph.mentioned_in[a] if part in others][-1:]:
        spelled = {number: name for name, number in graph.mentions[part].items()}
        words = Claim(part, Relation(spelled[a], "", spelled[b])).quote
    memories = memories_of(part for part in graph.mentioned_in[a] if part.seq in seqs)
    return Edge(graph.names.name(a), "mentioned_with", graph.names.name(b), memories, words, "mentioned")
