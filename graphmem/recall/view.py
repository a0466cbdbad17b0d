"""What one search may see of a corpus, and how rare things are there."""

from __future__ import annotations

import math

import numpy as np

from graphmem.recall.columns import Mask, Rows
from graphmem.recall.corpus import Corpus
from graphmem.recall.keys import Keys

_NO_ROWS: Rows = np.empty(0, dtype=np.intp)


class View:
    """A corpus's visible rows. Hidden rows are in no answer and no statistic."""

    def __init__(self, corpus: Corpus, visible: Mask) -> None:
        self.corpus = corpus
        self.visible = visible
        self.total = int(np.count_nonzero(visible))
        self.mean_length = float((corpus.lengths.values * visible).sum()) / max(1, self.total)
        self._found: dict[str, tuple[Rows, Rows]] = {}

    @property
    def utc_offset(self) -> int:
        """The latest part's, as the best guess at the asker's."""
        offsets = self.corpus.utc_offsets.values
        return (
            int(offsets[np.where(self.visible, self.corpus.at.values, -np.inf).argmax()])
            if offsets.any()
            else 0
        )

    def frequencies(self, key: str) -> tuple[Rows, Rows]:
        """The rows that have a key, and how often each has it."""
        if not self.corpus.has(key):
            return _NO_ROWS, _NO_ROWS
        if key not in self._found:
            rows = self.corpus.occurrences(key)
            rows = rows[self.visible[rows]]
            is_edge = np.empty(len(rows) + 1, dtype=np.bool_)
            is_edge[0] = is_edge[-1] = True
            is_edge[1:-1] = rows[1:] != rows[:-1]
            edges = is_edge.nonzero()[0]
            self._found[key] = rows[edges[:-1]], edges[1:] - edges[:-1]
        return self._found[key]

    def rows(self, keys: Keys) -> Rows:
        """The rows that have all these keys."""
        if len(keys) == 1:
            return self.frequencies(keys[0])[0]
        if not all(map(self.corpus.has, keys)):
            return _NO_ROWS
        rows, *others = sorted((self.frequencies(key)[0] for key in keys), key=len)
        for other in others:
            rows = rows[other.take(other.searchsorted(rows), mode="clip") == rows]
        return rows

    def count(self, key: str) -> int:
        """How many parts of the searched scopes have a key."""
        return len(self.frequencies(key)[0])

    def follow(self, keys: Keys) -> tuple[Rows, int]:
        """The rows that a link by these keys leads to, and how many the searched scopes have."""
        rows = self.rows(keys)
        return rows, len(rows)

    def rarity(self, count: int) -> float:
        """Inverse document frequency, scaled so that what a single part has is 1."""
        count = min(max(count, 1), self.total)
        return math.log((self.total + 1) / (count + 0.5)) / math.log((self.total + 1) / 1.5)
