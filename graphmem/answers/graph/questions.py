"""`entity`, `entities`, `path` and `graph`. Each runs in one read transaction, behind the gate."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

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
    from sqlalchemy import Connection

Unbuilt: TypeAlias = dict[str, int]
_SPELLINGS = {"organization": "organisation", "location": "place"}


def entity(store: Store, look_up: LookUp, name: str, as_of: inputs.When | None) -> Node:
    name = inputs.label(name, "The entity's name")
    with store.database.read() as connection:
        source, unbuilt = _source(connection, look_up, as_of)
        if source.has_keys:
            near = Surroundings(source)
            graph = near.of_name(name)
            graph = near.of_entity(graph.names.name(_find(graph, name, unbuilt, source.names)))
        else:
            source.load_latest()
            graph = Graph(source)
    [node] = graph.nodes([_find(graph, name, unbuilt)])
    return replace(node, pending=unbuilt["pending"], failed=unbuilt["failed"])


def entities(store: Store, look_up: LookUp, type: str | None, as_of: inputs.When | None) -> Nodes:
    wanted = None if type is None else _spelled(inputs.label(type, "type"))
    graph, unbuilt = _read(store, look_up, as_of)
    types = {number: _spelled(graph.names.type(number)) for number in graph.names}
    numbers = [number for number in types if wanted in (None, types[number])]
    if wanted and not numbers and (near := difflib.get_close_matches(wanted, set(types.values()), 1, 0.7)):
        raise InvalidInputError(f"No entity has the type {type!r}. Did you mean {near[0]!r}?")
    return Nodes(sorted(graph.nodes(numbers), key=lambda n: (-len(n.memories), -len(n.relations))), **unbuilt)


def path(store: Store, look_up: LookUp, a: str, b: str, as_of: inputs.When | None) -> Steps:
    from graphmem.answers.graph import paths  # networkx takes a tenth of a second.

    names = [inputs.label(name, "The entity's name") for name in (a, b)]
    graph, unbuilt = _read(store, look_up, as_of)
    return Steps(paths.path(graph, *(_find(graph, name, unbuilt) for name in names)), **unbuilt)


def whole(store: Store, look_up: LookUp, as_of: inputs.When | None) -> nx.MultiDiGraph[str]:
    import networkx as nx

    nodes = entities(store, look_up, None, as_of)
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(pending=nodes.pending, failed=nodes.failed)
    for node in nodes:
        ids = [memory.id for memory in node.memories]
        graph.add_node(node.name, type=node.type, also=list(node.also), memories=ids)
    for edge in (edge for node in nodes for edge in node.relations if edge.source == node.name):
        facts = {name: getattr(edge, name) for name in ("label", "basis", "quote", "replaced")}
        facts |= {"memories": [m.id for m in edge.memories], "at": edge.memories[-1].at.isoformat()}
        facts["replaced_by"] = edge.replaced_by and edge.replaced_by.id
        graph.add_edge(edge.source, edge.target, **facts)
    return graph


def _source(connection: Connection, look_up: LookUp, as_of: inputs.When | None) -> tuple[GraphParts, Unbuilt]:
    moment = None if as_of is None else inputs.timestamp(as_of, "as_of", end_of_day=True)
    found = look_up(connection)
    return GraphParts(connection, found.scopes, moment), {"pending": found.pending, "failed": found.failed}


def _read(store: Store, look_up: LookUp, as_of: inputs.When | None) -> tuple[Graph, Unbuilt]:
    with store.database.read() as connection:
        source, unbuilt = _source(connection, look_up, as_of)
        source.load_latest()
    return Graph(source), unbuilt


def _spelled(type: str) -> str:
    return _SPELLINGS.get(type.strip().lower(), type.strip().lower())


def _find(graph: Graph, name: str, unbuilt: Unbuilt, other_names: Callable[[], Iterable[str]] = list) -> int:
    """`other_names` gives those that the graph may lack."""
    meant = graph.names.meanings(name)
    if len(meant) == 1:
        return meant[0]
    if meant:
        choices = listed([repr(graph.names.name(number)) for number in meant], 8)
        raise UnknownEntityError(f"{name!r} may be {choices}. Name one.")
    known = (each for n in graph.names for each in (graph.names.name(n), *graph.names.also[n]))
    near = " or ".join(map(repr, _nearest(name, [*other_names(), *known])))
    advice = f"Did you mean {near}?" if near else "List the entities to see their names."
    raise UnknownEntityError(" ".join([f"No entity is called {name!r}.", advice, *unbuilt_notes(**unbuilt)]))


def _nearest(name: str, names: Iterable[str]) -> list[str]:
    """By the whole name, or by one of its words: "Kestral" is near "Project Kestrel"."""
    by_key = {name_key(other): other for other in sorted(set(names), reverse=True)}
    by_key = {word: other for key, other in by_key.items() for word in key.split()} | by_key
    return list(dict.fromkeys(by_key[key] for key in difflib.get_close_matches(name_key(name), by_key)))
