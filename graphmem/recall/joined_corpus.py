"""Several corpora read as one, so that all users' searches share one copy of the shared scopes."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Sequence

import numpy as np

from graphmem.graph import Extraction, Vectors
from graphmem.recall.columns import NO_ROW, Rows, Scores, Threads, columns_of
from graphmem.recall.corpus import Corpus


def join(corpora: Sequence[Corpus]) -> Corpus:
    """Their rows, one corpus after another. It holds for as long as none of them grows."""
    filled = [corpus for corpus in corpora if len(corpus)]
    return _Joined(filled) if len(filled) > 1 else next(iter(filled), Corpus())


class _Joined(Corpus):
    """It copies the narrow columns, and leaves vectors, keys and graphs where they are."""

    def __init__(self, corpora: Sequence[Corpus]) -> None:
        super().__init__()
        self._starts = [0, *itertools.accumulate(map(len, corpora))]
        self._placed = list(zip(corpora, self._starts, strict=False))
        self.threads = _JoinedThreads([corpus.threads for corpus in corpora], self._starts)
        for name, column in columns_of(self).items():
            if name not in ("vectors", "speakers", "period_rows"):
                column.adopt(np.concatenate([getattr(corpus, name).values for corpus in corpora]))
        self.period_rows.adopt(np.concatenate([c.period_rows.values + start for c, start in self._placed]))
        self.speakers.adopt(np.concatenate([self._renumbered_speakers(corpus) for corpus in corpora]))

    def __len__(self) -> int:
        return self._starts[-1]

    def cosines(self, vector: Vectors) -> Scores:
        return np.concatenate([corpus.cosines(vector) for corpus, _ in self._placed])

    def vectors_of(self, rows: Rows) -> Vectors:
        found = np.empty((len(rows), self._placed[0][0].vectors.values.shape[1]), np.float32)
        for corpus, start in self._placed:
            within = (rows >= start) & (rows < start + len(corpus))
            found[within] = corpus.vectors_of(rows[within] - start)
        return found

    def has(self, key: str) -> bool:
        return any(corpus.has(key) for corpus, _ in self._placed)

    def occurrences(self, key: str) -> Rows:
        return np.concatenate([corpus.occurrences(key) + start for corpus, start in self._placed])

    def entities(self, row: int) -> dict[str, str]:
        corpus, start = self._holder(row)
        return corpus.entities(row - start)

    def links(self, row: int) -> Extraction:
        corpus, start = self._holder(row)
        return corpus.links(row - start)

    def _holder(self, row: int) -> tuple[Corpus, int]:
        return self._placed[bisect.bisect(self._starts, row) - 1]

    def _renumbered_speakers(self, corpus: Corpus) -> Rows:
        ours = self.speaker_numbers
        numbers = [ours.setdefault(name, len(ours)) for name in corpus.speaker_numbers]
        return np.array([*numbers, NO_ROW], np.intp)[corpus.speakers.values]


class _JoinedThreads(Threads):
    def __init__(self, several: Sequence[Threads], first_rows: Sequence[int]) -> None:
        super().__init__()
        self._first_numbers = [0, *itertools.accumulate(map(len, several))]
        self.number.adopt(_shifted([each.number.values for each in several], self._first_numbers))
        self.previous.adopt(_shifted([each.previous.values for each in several], first_rows))
        self.next.adopt(_shifted([each.next.values for each in several], first_rows))
        self.opens.adopt(np.concatenate([each.opens.values for each in several]))

    def __len__(self) -> int:
        return self._first_numbers[-1]


def _shifted(columns: Sequence[Rows], starts: Sequence[int]) -> Rows:
    pairs = zip(columns, starts, strict=False)
    return np.concatenate([np.where(values == NO_ROW, NO_ROW, values + start) for values, start in pairs])
