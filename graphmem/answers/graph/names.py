"""One entity for each thing, however it is spelled, shortened or named in the ontology."""

from __future__ import annotations

import functools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from graphmem import voices
from graphmem.extraction import lexicon
from graphmem.graph import USER, entity_key
from graphmem.index.graph_parts import GraphPart
from graphmem.recall import short_names
from graphmem.recall.names import entity_types, name_key, spellings
from graphmem.scope import Scope

VAGUE_TYPES = ("name", "phrase")
_DESIGNATIONS = (
    *(f"{kind} {{}}" for kind in ("project", "team", "operation")),
    *("the {}", "{} project", "{} 项 目", "{} 公 司", "{} 集 团"),
    *(f"{{}} {form}" for form in ("inc", "ltd", "corp", "corporation", "llc", "plc", "gmbh")),
)
_ONESELF = ("user", "the user", "i", "me", "myself", "我", "用 户")


def designated(key: str) -> list[str]:
    """The longer `name_key`s that mean the same thing: Kestrel is Project Kestrel, and Acme is Acme Ltd."""
    return [pattern.format(key) for pattern in _DESIGNATIONS]


@functools.lru_cache(maxsize=20_000)
def undesignated(key: str) -> str:
    for before, _, after in (pattern.partition("{}") for pattern in _DESIGNATIONS if " " in key):
        if key.startswith(before) and key.endswith(after):
            return key.removeprefix(before).removesuffix(after)
    return key


def singulars(key: str) -> tuple[str, ...]:
    return (key[:-1], key[:-3] + "y") if lexicon.parts_of_speech(key)[:1] in ("p", "z") else ()


class Names:
    """Numbers the entities, and settles each on its commonest spelling and most telling type."""

    def __init__(self, parts: Iterable[GraphPart], scopes: Collection[Scope]) -> None:
        self._scopes = scopes
        self._users = [scope for scope in scopes if scope.private]
        self._numbers: dict[str, int] = {}
        self._names: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._types: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.also: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._terms: dict[str, tuple[str, str]] = {}
        self._topics: set[str] = set()
        self._bearers: defaultdict[tuple[Scope, str], dict[str, str]] = defaultdict(dict)
        """By a scope and a short name's key, the people whom it fits."""
        self._designated: dict[tuple[Scope, str], tuple[str, str]] = {}
        self._doubted: set[tuple[Scope, str]] = set()
        for part in parts:
            self._learn_names(part)

    def __iter__(self) -> Iterator[int]:
        return iter(self._names)

    def _learn_names(self, part: GraphPart) -> None:
        scope = part.memory.scope
        for name, kind in entity_types(part.graph).items():
            key = name_key(name)
            for short in short_names.short_forms(key) if kind == "person" else ():
                self._bearers[scope, short][key] = name
            if kind == "phrase" and " " not in name:
                self._topics.add(entity_key(name))
            if not name.islower() and undesignated(key) != key:
                self._designated.setdefault((scope, undesignated(key)), (name, kind))
        doubted = short_names.doubted(part.text, part.memory.speaker, part.graph)
        self._doubted.update((scope, name) for name in doubted)
        for term in part.graph.implied:
            if name_key(term.name) not in self._terms:
                self._terms |= dict.fromkeys(spellings((term.name, *term.aliases)), (term.name, term.type))

    def count(self, scope: Scope, name: str, kind: str) -> int:
        """Count a mention, and return its entity."""
        full, kind = self.resolved(scope, name, kind)
        number = self._numbers.setdefault(entity_key(full), len(self._numbers))
        self._names[number][full] += 1
        self._types[number][kind] += 1
        if name_key(full) != name_key(name) and kind != "phrase" and name != USER:
            self.also[number][name] += 1
        return number

    def name(self, number: int) -> str:
        return self._names[number].most_common(1)[0][0]

    def type(self, number: int) -> str:
        """A vague type wins only where it is three times as common as a precise one."""
        types = self._types[number]
        if "animal" in types:  # A pet has a person's name in every memory but the one that introduces it.
            return "animal"
        return max(types, key=lambda kind: types[kind] * (1 if kind in VAGUE_TYPES else 3))

    def number_of(self, scope: Scope, name: str) -> int | None:
        return self._numbers.get(entity_key(self.resolved(scope, name, "")[0]))

    def meanings(self, name: str) -> list[int]:
        """The entities that a person may mean by a name."""
        key = name_key(name)
        ways: list[Iterable[str]] = [
            [name],
            (self.resolved(scope, name, kind)[0] for scope in self._scopes for kind in ("", "phrase")),
            (self.resolved(scope, full, "")[0] for scope, full in self.bearers(key)),
            (self._user_of(scope) for scope in self._scopes if self.is_user(name, scope)),
            (other for other in self._numbers if key and name_key(other) in (key, undesignated(key))),
            (other for other in self._numbers if key in spellings([other])),
        ]
        for names in ways:
            if found := {self._numbers[each] for each in map(entity_key, names) if each in self._numbers}:
                return sorted(found)
        return []

    def bearers(self, short: str) -> list[tuple[Scope, str]]:
        """The people whom a short name's key fits."""
        return [(s, full) for s in self._scopes for full in self._bearers.get((s, short), {}).values()]

    def is_user(self, name: str, scope: Scope) -> bool:
        """Whether it is a way to say the scope's "I"."""
        if name_key(name) in _ONESELF:
            return scope.private or not self._users
        own = (self._user_of(scope), *[scope.name] * scope.private)
        return name_key(name) in map(name_key, own)

    def topics_in(self, phrase: str) -> list[str]:
        """A pottery class is also about pottery, if some memory has that as an entity of its own."""
        return [word for word in entity_key(phrase).split()[:-1] if word in self._topics]

    def resolved(self, scope: Scope, name: str, kind: str) -> tuple[str, str]:
        """The full name and the type. `kind` is empty where it is not known."""
        key = name_key(name)
        if voices.role_of(name) == "user" and kind in ("person", ""):
            return self._user_of(scope), "person"
        if key in self._terms:
            return self._terms[key]
        bearers = {} if (scope, key) in self._doubted else self._bearers.get((scope, key), {})
        if kind in ("person", "name", "") and (full := short_names.only_bearer(bearers)):
            return bearers[full], "person"
        longer = self._designated.get((scope, undesignated(key)))
        if longer and kind not in ("person", "place", "date"):
            is_common_noun = kind and name.islower() and lexicon.commonness(name) > 1
            return (name, kind) if is_common_noun else longer
        if kind == "phrase":
            return next((one for one in singulars(key) if one in self._topics), name), kind
        return name, kind

    def _user_of(self, scope: Scope) -> str:
        """A user's "I" is no other scope's."""
        return USER if self._users in ([], [scope]) else f"{USER} ({scope})"
