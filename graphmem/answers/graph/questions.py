"""`entity`, `entities`, `path` and `graph`. Each runs in one read transaction, behind the gate."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from graphmem.answers.graph.assembly import Graph
from graphmem.answers.graph.surroundings import Surroundings
from graphmem.answers.graph.values import Node, Nodes, Steps
from graphmem.display import listed
from graphmem.errors import InvalidInputError, UnknownEntityError
from graphmem.index.coverage import LookUp
from graphmem.index.graph_parts import GraphParts
from graphmem.ledger import inputs
from graphmem.ledger.store import Store
from graphmem.recall.names import name_key
from graphmem.values import unbuilt_notes

if TYPE_CHECKING:
    import networkx as nx

Unbuilt: TypeAlias = dict[str, int]
_SUGGESTED = 3
_SPELLINGS = {"organization": "organisation", "location": "place"}


def entity(store: Store, look_up: LookUp, name: str, as_of: inputs.When | None) -> Node:
    name = inputs.label(name, "The entity's name")
    with _reading(store, look_up, as_of) as (source, unbuilt):
        if source.has_keys:
            near = Surroundings(source)
            graph = near.of_name(name)
            number = _find(graph, name, unbuilt, source.names)
            graph = near.of_entity(graph.names.name(number))
        else:
            graph = _whole(source)
    node = graph.nodes([_find(graph, name, unbuilt)])[0]
    return replace(node, pending=unbuilt["pending"], failed=unbuilt["failed"])


def entities(store: Store, look_up: LookUp, type: str | None, as_of: inputs.When | None) -> Nodes:
    wanted = None if type is None else _spelled(inputs.label(type, "type"))
    with _reading(store, look_up, as_of) as (source, unbuilt):
        graph = _whole(source)
    numbers = [n for n in range(len(graph.names)) if wanted in (None, _spelled(graph.names.type(n)))]
    types = {_spelled(graph.names.type(number)) for number in range(len(graph.names))}
    if wanted and not numbers and (near := difflib.get_close_matches(wanted, types, 1, 0.7)):
        raise InvalidInputError(f"No entity has the type {type!r}. Did you mean {near[0]!r}?")
    return Nodes(sorted(graph.nodes(numbers), key=lambda n: (-len(n.memories), -len(n.relations))), **unbuilt)


def path(store: Store, look_up: LookUp, a: str, b: str, as_of: inputs.When | None) -> Steps:
    from graphmem.answers.graph import paths  # networkx takes a tenth of a second.

    names = [inputs.label(name, "The entity's name") for name in (a, b)]
    with _reading(store, look_up, as_of) as (source, unbuilt):
        graph = _whole(source)
    return Steps(paths.path(graph, *(_find(graph, name, unbuilt) for name in names)), **unbuilt)


def whole(store: Store, look_up: LookUp, as_of: inputs.When | None) -> nx.MultiDiGraph[str]:
    import networkx as nx

    nodes = entities(store, look_up, None, as_of)
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(pending=nodes.pending, failed=nodes.failed)
    for node in nodes:
        graph.add_node(
            node.name, type=node.type, also=list(node.also), memories=[m.id for m in node.memories]
        )
    for edge in (edge for node in nodes for edge in node.relations if edge.source == node.name):
        facts: dict[str, Any] = {
            name: getattr(edge, name) for name in ("label", "basis", "quote", "replaced")
        }
        facts |= {"memories": [m.id for m in edge.memories], "at": edge.memories[-1].at.isoformat()}
        graph.add_edge(
            edge.source, edge.target, **facts, replaced_by=edge.replaced_by and edge.replaced_by.id
        )
    return graph


@contextmanager
def _reading(
    store: Store, look_up: LookUp, as_of: inputs.When | None
) -> Iterator[tuple[GraphParts, Unbuilt]]:
    moment = None if as_of is None else inputs.timestamp(as_of, "as_of", end_of_day=True)
    with store.database.read() as connection:
        found = look_up(connection)
        yield GraphParts(connection, found.scopes, moment), {"pending": found.pending, "failed": found.failed}


def _whole(source: GraphParts) -> Graph:
    source.load_latest()
    return Graph(source)


def _spelled(type: str) -> str:
    return _SPELLINGS.get(type.strip().lower(), type.strip().lower())


def _find(graph: Graph, name: str, unbuilt: Unbuilt, other_names: Callable[[], Iterable[str]] = list) -> int:
    """`other_names` gives those that the graph may lack."""
    meant = graph.names.meanings(name)
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise UnknownEntityError(
            f"{name!r} may be {listed([repr(graph.names.name(n)) for n in meant], 8)}. Name one."
        )
    known = [graph.names.name(number) for number in range(len(graph.names))]
    known += [also for names in graph.names.also.values() for also in names]
    near = _nearest(name, [*other_names(), *known])
    advice = (
        f"Did you mean {' or '.join(map(repr, near))}?" if near else "List the entities to see their names."
    )
    raise UnknownEntityError(" ".join([f"No entity is called {name!r}.", advice, *unbuilt_notes(**unbuilt)]))


def _nearest(name: str, names: Iterable[str]) -> list[str]:
    """By the whole name, or nearly as well by one of its words: "Kestral" is near "Project Kestrel"."""
    matcher, scores = difflib.SequenceMatcher(b=name_key(name)), dict[str, float]()
    for key, other in {name_key(other): other for other in sorted(set(names), reverse=True)}.items():
        for piece, worth in [(key, 1.0), *((word, 0.9) for word in key.split())]:
            matcher.set_seq1(piece)
            if matcher.real_quick_ratio() >= 0.6 and matcher.quick_ratio() >= 0.6 and matcher.ratio() >= 0.6:
                scores[other] = max(scores.get(other, 0.0), worth * matcher.ratio())
    best = sorted(scores, key=lambda other: (-scores[other], other))[:_SUGGESTED]
    return [other for other in best if scores[other] >= scores[best[0]] - 0.1]
