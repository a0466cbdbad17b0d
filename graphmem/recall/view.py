"""What one search sees of some corpora, and how rare each key is there."""

from __future__ import annotations

import bisect
import itertools
import marshal
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmem.graph import Extraction, Vectors
from graphmem.recall.columns import NO_ROW, Mask, Rows, Scores
from graphmem.recall.corpus import Corpus
from graphmem.recall.keys import Keys
from graphmem.recall.part import Trait

_NO_ROWS: Rows = np.empty(0, dtype=np.intp)


class View:
    """The corpora's rows, one corpus after another. Hidden rows are in no answer and no statistic.

    It copies only their narrow columns, so that all users' searches share one copy of the shared scopes.
    It is valid until one of the corpora grows.
    """

    def __init__(self, corpora: Sequence[Corpus], visible: Mask) -> None:
        corpora = [corpus for corpus in corpora if len(corpus)] or [Corpus()]
        self._starts = [0, *itertools.accumulate(map(len, corpora[:-1]))]
        self._placed = list(zip(corpora, self._starts, strict=True))
        self._found: dict[str, tuple[Rows, Rows]] = {}
        self.ids, self.versions, self.at = map(self._column, ("id", "version", "at"))
        self.lengths, self.kinds, self._traits = map(self._column, ("length", "kind", "traits"))
        self.speakers, self.utc_offsets = map(self._column, ("speaker", "utc_offset"))
        self.threads, self.previous, self.next = map(self._column_of_rows, ("thread", "previous", "next"))
        self.opens_thread = self._column("opens_thread")
        self.periods = np.concatenate([corpus.periods.values for corpus in corpora])
        self.periods["row"] += np.repeat(self._starts, [len(corpus.periods.values) for corpus in corpora])
        self.speaker_names = {name for corpus in corpora for name in corpus.speakers}
        self.visible = visible
        self.total = int(np.count_nonzero(visible))
        self.mean_length = float((self.lengths * visible).sum()) / max(1, self.total)

    def _column(self, field: str) -> NDArray[Any]:
        return np.concatenate([corpus.table.values[field] for corpus, _ in self._placed])

    def _column_of_rows(self, field: str) -> Rows:
        rows = self._column(field)
        for corpus, start in self._placed[1:]:
            own = rows[start : start + len(corpus)]
            own[own != NO_ROW] += start
        return rows

    @property
    def utc_offset(self) -> int:
        """The latest part's, as the best guess at the asker's."""
        return int(self.utc_offsets[np.where(self.visible, self.at, -np.inf).argmax()])

    def zeros(self) -> Scores:
        return np.zeros(len(self.visible), dtype=np.float32)

    def are(self, trait: Trait) -> Mask:
        return np.asarray(self._traits & trait.value, dtype=np.bool_)

    def step(self, rows: Rows, distance: int) -> Rows:
        """The row so many turns after each of these, or `NO_ROW`."""
        for _ in range(abs(distance)):
            rows = np.where(rows == NO_ROW, NO_ROW, (self.next if distance > 0 else self.previous)[rows])
        return rows

    def scores_at(self, rows: Rows, scores: Scores) -> Scores:
        """These rows' scores, with 0 for `NO_ROW` and for hidden rows."""
        padded: Scores = np.append(scores * self.visible, np.float32(0))
        return padded[rows]

    def cosines(self, vector: Vectors) -> Scores:
        # Not BLAS, whose threads gain little here and spin while a builder has the other cores.
        return np.concatenate([np.einsum("ij,j->i", each.vectors.values, vector) for each, _ in self._placed])

    def vectors(self, rows: Rows) -> Vectors:
        found = np.empty((len(rows), len(self._placed[0][0].vectors.values[0])), np.float32)
        for corpus, start in self._placed:
            within = (rows >= start) & (rows < start + len(corpus))
            found[within] = corpus.vectors.values[rows[within] - start]
        return found

    def entities(self, row: int) -> dict[str, str]:
        """A row's entities: each one's type by name."""
        corpus, start = self._placed[bisect.bisect(self._starts, row) - 1]
        types: dict[str, str] = marshal.loads(corpus.entities[row - start])
        return types

    def links(self, row: int) -> Extraction:
        """A row's graph, less its entities."""
        corpus, start = self._placed[bisect.bisect(self._starts, row) - 1]
        return Extraction.from_json([[], *marshal.loads(corpus.links[row - start])])

    def frequencies(self, key: str) -> tuple[Rows, Rows]:
        """The rows that have a key, and how often each has it."""
        if key not in self._found:
            held = [
                np.add(c.postings[key], start, dtype=np.intp)
                for c, start in self._placed
                if key in c.postings
            ]
            if not held:
                return _NO_ROWS, _NO_ROWS
            rows = np.concatenate(held)
            self._found[key] = np.unique(rows[self.visible[rows]], return_counts=True)
        return self._found[key]

    def rows(self, *keys: str) -> Rows:
        """The rows that have all these keys."""
        rows, *others = sorted((self.frequencies(key)[0] for key in keys), key=len)
        for other in others:
            rows = rows[other.take(other.searchsorted(rows), mode="clip") == rows]
        return rows

    def count(self, key: str) -> int:
        """How many parts of the searched scopes have a key."""
        return len(self.frequencies(key)[0])

    def follow(self, keys: Keys) -> tuple[Rows, int]:
        """The rows that a link by these keys leads to, and how many the searched scopes have."""
        rows = self.rows(*keys)
        return rows, len(rows)

    def rarity(self, count: int) -> float:
        """Inverse document frequency, scaled so that what a single part has is 1."""
        count = min(max(count, 1), self.total)
        return math.log((self.total + 1) / (count + 0.5)) / math.log((self.total + 1) / 1.5)
