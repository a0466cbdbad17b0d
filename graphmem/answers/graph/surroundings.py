"""On PostgreSQL: loads just the parts that decide what the whole graph would say of one entity."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from graphmem.answers.graph.assembly import Graph
from graphmem.answers.graph.names import Names, designated, singulars, undesignated
from graphmem.answers.graph.replacing import rival_labels
from graphmem.graph import USER
from graphmem.index.graph_parts import GraphParts, Wanted
from graphmem.recall import keys
from graphmem.recall.names import name_key, name_terms, spellings
from graphmem.recall.short_names import short_forms
from graphmem.stretches import memory_id_of

_MOST_BEARERS = 4
_USERS = ("user", "用 户", "human", "me")


class Surroundings:
    def __init__(self, source: GraphParts) -> None:
        self._source = source
        self._settled: set[str] = set()

    def of_name(self, name: str) -> Graph:
        """Enough to tell what the name means."""
        names = self._names()
        is_user = any(names.is_user(name, scope) for scope in self._source.scopes.values())
        self._settle([name_key(name), name_key(name).removesuffix("s"), *_USERS * is_user])
        return Graph(self._source)

    def of_entity(self, name: str) -> Graph:
        """Its mentions, what the names in its relations mean, and whatever may replace those relations."""
        source, key = self._source, name_key(name)
        aliases = [a for p in source.loaded for t in p.graph.implied if t.name == name for a in t.aliases]
        wanted = [*self._mentioning([name], aliases), Wanted((keys.IMPLIED + key,))]
        # A topic is also in the phrases that start with it.
        source.load_holding([*wanted, *[Wanted(name_terms(name))] * (" " not in name)])
        graph = self._graph()
        own = graph.names.meanings(name)
        rivals, said = defaultdict(list), []
        for triple, claims in graph.stated.items():
            if triple.source in own or triple.target in own:
                said += [(claim.part.memory.id, claim.stretch) for claim in claims if claim.stretch]
            for labels in rival_labels(triple.label) if triple.target in own else ():
                rivals[labels].append(graph.names.name(triple.source))
        for labels, sources in rivals.items():
            source.load_holding(self._mentioning(sources), labels=labels)
        source.load_linking({id for id, _ in said})
        source.load_memories({memory_id_of(id) for _, stretch in said for id, _ in stretch.links})
        return self._graph()

    def _mentioning(self, full_names: Iterable[str], aliases: Iterable[str] = ()) -> list[Wanted]:
        """Under each name that may stand for one of these."""
        full = {name_key(USER if name.startswith(f"{USER} (") else name) for name in full_names}
        shorts = {short for key in full for short in short_forms(key)}
        self._settle(shorts)
        names, scopes = self._names(), self._source.scopes.values()
        forms = {
            s for s in shorts if any(name_key(names.resolved(each, s, "")[0]) in full for each in scopes)
        }
        forms |= {form for key in map(undesignated, full) for form in (key, *designated(key))}
        forms |= spellings([*full, *aliases]) | set(_USERS * (name_key(USER) in full))
        return [Wanted((keys.MENTION + form,)) for form in forms]

    def _graph(self) -> Graph:
        relations = (relation for part in self._source.loaded for relation in part.graph.relations)
        self._settle([name_key(end) for each in relations for end in (each.source, each.target)])
        return Graph(self._source)

    def _settle(self, names: Iterable[str]) -> None:
        """One example of each thing that decides whom these `name_key`s stand for."""
        new = set(names) - self._settled
        self._settled |= new
        wanted = [prefix + key for key in new for prefix in (keys.NOT_SHORT, keys.IMPLIED)]
        for key in new:
            forms = (key, *singulars(key), undesignated(key), *designated(undesignated(key)))
            wanted += [keys.MENTION + form for form in forms]
        self._source.load_holding([Wanted((key,)) for key in wanted], most=1)
        for _ in range(_MOST_BEARERS if new else 0):
            names_so_far = self._names()
            known = {key: {name_key(full) for _, full in names_so_far.bearers(key)} for key in new}
            others = (
                Wanted((keys.SHORT + key,), tuple(keys.MENTION + name for name in known[key])) for key in new
            )
            if not self._source.load_holding(others, most=1):
                break

    def _names(self) -> Names:
        return Names(self._source.loaded, list(self._source.scopes.values()))
