"""The page's entities: one for each thing, however it is spelled, shortened or named in the ontology."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from graphmem.extraction import lexicon
from graphmem.graph import Extraction, Said, entity_key
from graphmem.recall import short_names
from graphmem.recall.names import entity_types, name_key, spellings

_VAGUE_TYPES = ("name", "phrase")
_PHRASE_WEIGHTS = (1.0, 1.0, 0.8, 0.4)  # By how common a word is: "pottery" says more than "family".


class Entities:
    """Numbers the entities, and settles each on its commonest spelling and most telling type."""

    def __init__(self, parts: Iterable[tuple[int, Said, Extraction]]) -> None:
        self._numbers: dict[str, int] = {}
        self._names: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._types: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._also: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._terms: dict[str, tuple[str, str]] = {}
        self._topics: set[str] = set()
        self._bearers: defaultdict[tuple[int, str], dict[str, str]] = defaultdict(dict)
        self._doubted: set[tuple[int, str]] = set()
        for scope, said, graph in parts:
            self._survey(scope, said, graph)

    def _survey(self, scope: int, said: Said, graph: Extraction) -> None:
        for name, kind in entity_types(graph).items():
            for short in short_names.short_forms(name_key(name)) if kind == "person" else ():
                self._bearers[scope, short][name_key(name)] = name
            if kind == "phrase" and " " not in name:
                self._topics.add(entity_key(name))
        self._doubted.update((scope, name) for name in short_names.doubted(said.part, said.speaker, graph))
        for term in graph.implied:
            if name_key(term.name) not in self._terms:
                self._terms |= dict.fromkeys(spellings((term.name, *term.aliases)), (term.name, term.type))

    def note(self, scope: int, name: str, kind: str) -> int:
        full, kind = self._resolved(scope, name, kind)
        number = self._numbers.setdefault(entity_key(full), len(self._numbers))
        self._names[number][full] += 1
        self._types[number][kind] += 1
        if name_key(full) != name_key(name) and kind == "person":
            self._also[number][name] += 1
        return number

    def number_of(self, scope: int, name: str) -> int | None:
        return self._numbers.get(entity_key(self._resolved(scope, name, "")[0]))

    def topics_in(self, phrase: str) -> list[str]:
        """A pottery class is also about pottery, if some memory has that as an entity of its own."""
        return [word for word in entity_key(phrase).split()[:-1] if word in self._topics]

    def _resolved(self, scope: int, name: str, kind: str) -> tuple[str, str]:
        key = name_key(name)
        if key in self._terms:
            return self._terms[key]
        if kind == "phrase" and lexicon.parts_of_speech(key)[:1] in ("p", "z"):
            return next((one for one in (key[:-1], key[:-3] + "y") if one in self._topics), name), kind
        bearers = self._bearers.get((scope, key), {}) if (scope, key) not in self._doubted else {}
        full = short_names.only_bearer(bearers) if kind in ("person", "name", "") else None
        return (bearers[full], "person") if full else (name, kind)

    def to_json(self) -> list[dict[str, Any]]:
        found = []
        for number, names in self._names.items():
            name, kind = names.most_common(1)[0][0], _most_telling(self._types[number])
            weight = _PHRASE_WEIGHTS[lexicon.commonness(name.lower())] if kind in _VAGUE_TYPES else 1.0
            found.append({"name": name, "type": kind, "weight": weight, "also": list(self._also[number])})
        return found


def _most_telling(types: Counter[str]) -> str:
    """A vague type wins only where it is three times as common as a precise one."""
    return max(types, key=lambda type: types[type] * (1 if type in _VAGUE_TYPES else 3))
