"""An ontology's classes and individuals, by name, with the facts between them."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from graphmem.extraction.english import STOP_WORDS
from graphmem.graph import CLASS, IS_A, Implied, Relation
from graphmem.recall.names import name_key, spellings
from graphmem.recall.terms import words

HOPS = 2
"""How many relations are followed from a term, all in one direction. `is_a` is followed to the top."""
MOST_MEMBERS = 50
"""A term that more than this many point to does not lead back to them."""
MOST_REACHED = 100


@dataclass(frozen=True, slots=True, order=True)
class Term:
    name: str
    """No two terms have the same."""
    aliases: tuple[str, ...]
    is_class: bool


class Ontology:
    def __init__(self, terms: Iterable[Term], facts: Iterable[Relation]) -> None:
        self.terms = {term.name: term for term in sorted(terms)}
        ordered = sorted(set(facts), key=lambda fact: (fact.source, fact.label, fact.target))
        self.digest = hashlib.sha256(repr((self.terms, ordered)).encode()).hexdigest()[:32]
        self._from: defaultdict[str, list[Relation]] = defaultdict(list)
        self._to: defaultdict[str, list[Relation]] = defaultdict(list)
        for fact in ordered:
            self._from[fact.source].append(fact)
            self._to[fact.target].append(fact)
        bearers: defaultdict[str, set[Term]] = defaultdict(set)
        for term in self.terms.values():
            for key in spellings(term.aliases):
                bearers[key].add(term)
        self._by_key = {
            key: min(those)
            for key, those in bearers.items()
            if len(those) == 1 and len(key) > 1 and key not in STOP_WORDS
        }
        self._longest = max((key.count(" ") + 1 for key in self._by_key), default=0)

    def named(self, name: str) -> Term | None:
        """Only an exact name or its plural counts, and one that two terms share counts for neither."""
        return self._by_key.get(name_key(name))

    def mentioned_in(self, text: str) -> Iterator[Term]:
        found, start = words(text), 0
        while start < len(found):
            ends = range(min(len(found), start + self._longest), start, -1)
            end = next((end for end in ends if " ".join(found[start:end]) in self._by_key), None)
            if end:
                yield self._by_key[" ".join(found[start:end])]
            start = end or start + 1

    def above(self, term: Term) -> list[Relation]:
        """The facts that lead from a term up to each of its classes."""
        return self._walk([term.name], forward=True, classes=True, hops=MOST_REACHED)

    def around(self, term: Term) -> list[Relation]:
        """The facts that lead from a term to its classes, its relations and theirs, and its members."""
        above = self.above(term)
        facts = [
            *above,
            *self._walk([term.name], forward=True, classes=False, hops=HOPS),
            *self._walk([term.name], forward=False, classes=True, hops=MOST_REACHED),
            *self._walk([term.name], forward=False, classes=False, hops=HOPS),
            *self._walk([fact.target for fact in above], forward=True, classes=False, hops=1),
        ]
        return list(dict.fromkeys(facts))[:MOST_REACHED]

    def implied(self, name: str, fact: Relation | None) -> Implied:
        term = self.terms[name]
        classes = (fact.target for fact in self._from[name] if fact.label == IS_A)
        kind = CLASS if term.is_class else next(classes, "name")
        return Implied(name, kind.lower(), tuple(alias for alias in term.aliases if alias != name), fact)

    def _walk(self, starts: Sequence[str], *, forward: bool, classes: bool, hops: int) -> list[Relation]:
        seen, found = set(starts), list[Relation]()
        while starts and hops:
            steps = [
                (fact, fact.target if forward else fact.source)
                for name in starts
                for fact in (self._from if forward else self._to)[name]
                if (fact.label == IS_A) == classes
            ]
            if not forward and len(found) + len(steps) > MOST_MEMBERS:
                break
            new = {name: fact for fact, name in reversed(steps) if name not in seen}
            found += reversed(new.values())
            seen.update(new)
            starts, hops = list(reversed(new)), hops - 1
        return found
