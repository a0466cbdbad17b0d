"""The rules and decisions of a team or a project, and the later memories that may reverse them.

Whole exchanges are compared: a reversal seldom shares words with its decision, but the two replies name the
same files and things.
"""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphmem.graph import Vectors
from graphmem.models.embedders import Embedders
from graphmem.recall.splitter import PART_SIZE
from graphmem.recall.terms import terms
from graphmem.statements.conventions import CHANGE, DECISION, Judgement
from graphmem.statements.linking import LIFTS
from graphmem.stretches import CLOSES, Source, memory_id_of
from graphmem.values import Memory

MAY_REVERSE = 0.07
"""The least chance, of a rule, a decision or a change, with which a memory may reverse another."""
# The least cosine of a memory and its reversal, once wording, a shared file and rare terms have added to it.
_REVERSES, _BY_WORDING, _BY_FILE, _BY_TERMS = 0.58, 0.2, 0.15, 0.1
_BESIDE_THE_BEST = 0.12  # How far behind the likeliest reversal a second one may be.
_TRANSLATED = 40  # So many changes in the other model's language are embedded again, to be compared.
_FILE = re.compile(r"\b[\w-]{2,60}\.[a-z]{1,5}\b")


@dataclass(frozen=True, eq=False)
class Judged:
    """A version, with what it was found to say."""

    source: Source
    says: Judgement = field(default_factory=Judgement)
    may_stand: bool = False
    """False for a note in a shared scope, which may only reverse a rule."""
    vectors: dict[bool, Vectors] = field(default_factory=dict)
    """By whether the multilingual model made it. `source.multilingual` says which is its own."""

    @property
    def order(self) -> tuple[float, int]:
        return self.source.at, self.source.seq

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(self.source.memory.text[:PART_SIZE]))

    @cached_property
    def files(self) -> set[str]:
        return set(_FILE.findall(self.source.memory.text))


class Rules:
    """Of one scope, as one read sees them. A model may run."""

    def __init__(self, judged: Sequence[Judged], embedders: Embedders, baseline: float) -> None:
        self.judged, self._embedders, self._baseline = judged, embedders, baseline
        self.by_id = {each.source.memory.id: each for each in judged}
        self._rows = sorted((each for each in judged if each.says.best >= MAY_REVERSE), key=lambda j: j.order)
        self._signs = np.array([min(1, each.says.best / CHANGE) for each in self._rows])
        self._changes = np.array([each.says.change for each in self._rows])
        self._flags = np.array([each.source.multilingual for each in self._rows])
        self._rows_with: defaultdict[str, list[int]] = defaultdict(list)
        self._linked: defaultdict[Judged, list[Judged]] = defaultdict(list)
        self._alike: dict[Judged, list[Judged]] = {}
        closed = set()  # An LLM has found these replaced.
        for row, each in enumerate(self._rows):
            for word in each.terms | each.files:
                self._rows_with[word].append(row)
            stretches = each.source.reading.stretches if each.source.reading else ()
            for id, sure in (link for stretch in stretches for link in stretch.links):
                if sure >= LIFTS and (ended := self.by_id.get(memory_id_of(id))) and ended.order < each.order:
                    self._linked[ended].append(each)
                    closed |= {ended} if sure == CLOSES else set()
        self.lasting = [
            each
            for each in reversed(self._rows)
            if each.says.is_given or (each.may_stand and each.says.is_decision and each not in closed)
        ]
        """Pins, rules and decisions, the latest first."""

    def reversals(self, memory: Memory) -> list[Judged]:
        """What may reverse a memory, and what may reverse that in turn."""
        if not (judged := self.by_id.get(memory.id)) or not judged.may_stand:
            return []
        found = list(self._linked.get(judged, ()))
        while judged:
            if judged not in self._alike:
                self._alike[judged] = self._most_alike(judged)
            found += self._alike[judged]
            judged = next((each for each in self._alike[judged] if each.says.is_change), None)
        return found

    def cosines(self, some: Sequence[Judged], vector: Vectors, multilingual: bool) -> Vectors:
        return self._above_chance(self._vectors(some, [multilingual] * len(some)) @ vector)

    def _most_alike(self, judged: Judged) -> list[Judged]:
        start = bisect.bisect(self._rows, judged.order, key=lambda each: each.order)
        if start == len(self._rows):
            return []
        rarity, shares_file = np.zeros((2, len(self._rows)))
        for rows in filter(None, map(self._rows_with.get, judged.terms)):
            rarity[rows] += 1 / len(rows)
        for rows in filter(None, map(self._rows_with.get, judged.files)):
            shares_file[rows] = 1
        sure = _BY_WORDING * self._signs + _BY_FILE * shares_file + _BY_TERMS * rarity.clip(max=1)
        sure += self._cosines_to_rows(judged)
        ranked = start + np.argsort(-sure[start:])
        best = [row for row in ranked[:2] if sure[row] >= max(_REVERSES, sure[ranked[0]] - _BESIDE_THE_BEST)]
        if judged.says.stands and judged.says.change < DECISION and all(self._changes[best] < CHANGE):
            # No likeness shows that "we moved to bun" ends "always use pnpm", so the nearest change comes.
            best += list(ranked[self._changes[ranked] >= DECISION][:1])
        return [self._rows[row] for row in best]

    def _cosines_to_rows(self, judged: Judged) -> Vectors:
        """Two models' vectors cannot be compared, so across languages both texts get the multilingual one."""
        is_same = self._flags == (flag := judged.source.multilingual)
        cosines: Vectors = self._above_chance(self._matrix @ self._vectors([judged], [flag])[0]) * is_same
        if len(others := np.flatnonzero(~is_same)) and self._embedders.has_multilingual(download=False):
            rows = others[np.argsort(-self._changes[others])[:_TRANSLATED]]
            [vector] = self._vectors([judged], [True])
            cosines[rows] = self.cosines([self._rows[row] for row in rows], vector, True)
        return cosines

    @cached_property
    def _matrix(self) -> Vectors:
        return self._vectors(self._rows, self._flags.tolist())

    def _vectors(self, some: Sequence[Judged], flags: Sequence[bool]) -> Vectors:
        pairs = list(zip(some, flags, strict=True))
        if new := [(each, flag) for each, flag in pairs if flag not in each.vectors]:
            texts = [each.source.memory.text[:PART_SIZE] for each, _ in new]
            vectors = self._embedders.embed(texts, [flag for _, flag in new])
            for (each, flag), vector in zip(new, vectors, strict=True):
                each.vectors[flag] = vector
        return np.array([each.vectors[flag] for each, flag in pairs])

    def _above_chance(self, cosines: Vectors) -> Vectors:
        """Less what any two texts have under this embedder."""
        return (cosines - self._baseline) / (1 - self._baseline)
