"""What one query finds among the stretches of one user's messages."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from graphmem.graph import Vectors
from graphmem.recall import weights
from graphmem.recall.columns import Rows, Scores, best_rows
from graphmem.recall.terms import terms
from graphmem.statements.history import History
from graphmem.statements.linking import Timeline
from graphmem.statements.subjects import needs
from graphmem.stretches import OWN, is_note

_OPENING = 400  # Characters of a version by whose words a hop is made.


class Matches(Timeline):
    """The ranker reads it as `SentenceMatches`."""

    def __init__(
        self, history: History, unbuilt: Sequence[int], query: str, vectors: dict[bool, Vectors]
    ) -> None:
        super().__init__(history, unbuilt)
        self._vectors, relevance = vectors, history.relevance(query, vectors)
        self.relevance, retired = relevance * self.live, relevance * ~self.live
        self._best_retired = best_rows(retired, weights.UPDATE_POOL).tolist()
        # A correction is found by the words that it replaced, too.
        for row in self._best_retired:
            old = history.lines[row].memory
            if old.state == "superseded" and old.id in history.latest and is_note(old):
                for now in (now for now in history.latest[old.id].rows[:1] if self.live[now]):
                    self.relevance[now] = max(self.relevance[now], weights.BY_OLD_WORDS * retired[row])
        self.versions = np.sort(history.versions.values)
        self._is_said = self.live & history.are(*OWN)
        places = self.versions.searchsorted(history.seq.values[self._is_said])
        self.best = np.full(len(self.versions), np.nan, np.float32)
        np.fmax.at(self.best, places, self.relevance[self._is_said])
        self.prior = np.zeros(len(self.versions), np.float32)
        lasts = history.sure.values * (weights.LASTING + weights.CHANGE * history.change.values)
        lasts *= history.is_own.values
        np.maximum.at(self.prior, places, lasts[self._is_said])

    def governing(self, rows: Rows) -> Scores:
        """How much each of these rows restricts what the query asks for."""
        found, history = np.zeros(len(rows), np.float32), self.history
        for flag, vector in self._vectors.items() if len(rows) else ():
            is_its = history.multilingual.values[rows] == flag
            found += history.vectors.values[rows] @ needs(vector, flag) * is_its
        return found

    def replaced(self) -> list[tuple[int, int]]:
        history, relevance = self.history, self.relevance * self._is_said
        best = [
            row
            for row in best_rows(relevance, weights.UPDATE_POOL).tolist()
            if relevance[row] >= weights.OUTDATED_FROM
        ]
        pairs = [
            (row, later)
            for row in sorted(best, key=self.order)
            for later in self.successors(row, weights.SURELY_LATER, 2)
            if relevance[later] >= weights.OUTDATED_FROM
            and (
                relevance[row] - relevance[later] <= weights.LATER_BEHIND
                or history.change.values[later] >= weights.CHANGES
            )
        ]
        # What a user has stated comes before their asking about it, and the assistant's answers.
        asking = [row for row in best if not any(map(self._states, history.lines[row].entry.rows))]
        answers = [row for row in best if self._states(row) and relevance[row] >= weights.ANSWERS_ITSELF][:1]
        pairs = [(row, answer) for answer in answers for row in asking] + pairs
        return [(int(history.seq.values[old]), int(history.seq.values[new])) for old, new in pairs]

    def _states(self, row: int) -> bool:
        line = self.history.lines[row]
        return line.stretch.is_statement and not line.words.endswith(("?", "？"))

    def repeats_corrected(self, said: str) -> bool:
        """Whether the assistant is saying back what a relevant memory said before it was corrected."""
        found = set(terms(said))
        return any(found & gone and 2 * len(found & old) >= len(old) for old, gone in self._corrected)

    @functools.cached_property
    def _corrected(self) -> list[tuple[set[str], set[str]]]:
        """The terms of each such statement, and those of them that the correction dropped."""
        history, found = self.history, []
        for row in self._best_retired:
            old = history.lines[row]
            if old.memory.state == "superseded" and old.stretch.is_statement:
                now = history.latest.get(old.memory.id, old.entry).source.memory.text
                found.append((set(terms(old.words)), set(terms(old.words)) - set(terms(now))))
        return found

    def terms_of(self, version: int) -> set[str]:
        entry = self.history.entries.get(version)
        return set(terms(entry.source.memory.text[:_OPENING])) if entry else set()
