"""Ranks scopes that are too large to load, on a working set drawn from a database's indexes.

A source stores, for each part:

- the fields of `Part`, with a vector index on `vector`;
- `index_keys(part)`, a set of strings, with an inverted index (a `text[]` with GIN in PostgreSQL);
- an index on `(scope, thread, at, version, id)` and one on `(scope, at)`.

For each scope it keeps the number of parts, the sum of `len(part.terms)`, and how many parts have
each key.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from graphmem.graph import Vectors
from graphmem.recall import stages, weights
from graphmem.recall.aliases import with_other_names
from graphmem.recall.columns import NO_ROW, Rows, best_rows
from graphmem.recall.corpus import Corpus
from graphmem.recall.keys import Keys, doubting, implying, index_keys, mentioning, opening, shortened, titled
from graphmem.recall.names import name_key, name_terms
from graphmem.recall.part import Part
from graphmem.recall.periods import Period
from graphmem.recall.query import Query
from graphmem.recall.ranking import Ranked, best_hits
from graphmem.recall.scoring import Scored, score
from graphmem.recall.short_names import short_forms
from graphmem.recall.spreading import TOO_COMMON
from graphmem.recall.user_messages import Told, candidates
from graphmem.recall.view import View

__all__ = ["CandidateSource", "Holders", "Statistics", "index_keys", "rank_candidates"]

_PER_INDEX = 80
_PER_LINK = 5
_TURNS_TO_SURROUND = 30
_ROUNDS = 3
_REACH = max(map(abs, weights.NEIGHBOURS)) + 1


@dataclass(frozen=True, slots=True)
class Statistics:
    """Of all the searched scopes together: the parts, their mean `len(terms)`, and parts per key."""

    parts: int
    mean_length: float
    counts: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Holders:
    """How many parts have some keys, and the ids of a few of them."""

    count: int
    ids: Sequence[int]


class CandidateSource(Protocol):
    """The parts that one search may see. Each method is one statement, and a search makes up to 18 calls.

    The source is bound to the search's scopes and filters, and never gives the id of a part that is
    hidden (forgotten, expired, superseded, filtered out). Counts may include hidden parts.
    """

    def statistics(self, keys: Sequence[str]) -> Statistics:
        """The scopes' totals, with a count for each of these keys. One that no part has may be left out."""

    def nearest(self, vector: Vectors, limit: int, during: Sequence[Period] = ()) -> Sequence[int]:
        """The ids of the parts nearest by cosine. With periods, only if `start <= at < end` in one."""

    def best_by_keys(self, shares: Mapping[str, float], limit: int) -> Sequence[int]:
        """The ids of the parts with the highest sum of `shares` over the keys that they have.

        A source may look only at parts that have one of the rarer keys, which have the larger shares.
        """

    def holders(self, groups: Sequence[Keys], vector: Vectors, limit: int, most: int) -> Sequence[Holders]:
        """For each group, in order: the parts that have all its keys (`keys @> group`).

        Counting may stop at `most`. Below that, `ids` has the `limit` nearest to the vector; at or above
        it, `ids` is not read. There may be several hundred groups, and many match nothing.
        """

    def surroundings(self, ids: Sequence[int], reach: int) -> Sequence[Sequence[int]]:
        """For each part, in order: the ids of up to `reach` parts before it in its thread, its own, and
        up to `reach` after it. A thread is one `(scope, thread)`, ordered by `(at, version, id)`.
        """

    def first_parts(self, versions: Sequence[int]) -> Sequence[int]:
        """The id of each of these versions' first part."""

    def fetch(self, ids: Sequence[int]) -> Iterable[Part]:
        """These parts, in any order. One that has gone since its id was given is left out."""


class _WorkingSet(View):
    """Some parts of the scopes, seen with the statistics of all. Notes links that it cannot follow yet."""

    def __init__(self, corpus: Corpus, statistics: Statistics, links: Mapping[Keys, int]) -> None:
        super().__init__(corpus, np.ones(len(corpus), dtype=np.bool_))
        self.total = max(statistics.parts, len(corpus), 1)
        self.mean_length = statistics.mean_length
        self.wanted: dict[Keys, None] = {}
        self._counts = statistics.counts
        self._links = links

    def count(self, key: str) -> int:
        return self._counts.get(key, 0)

    def follow(self, keys: Keys) -> tuple[Rows, int]:
        if keys not in self._links:
            self.wanted[keys] = None
        rows = self.rows(keys)
        # Until the source has counted, the link counts as rare, so that all its ways are asked for at once.
        return (rows, self._links[keys]) if keys in self._links else (rows[:0], 1)


def rank_candidates(
    source: CandidateSource,
    query: str,
    vector: Vectors,
    *,
    limit: int,
    now: float,
    without: frozenset[str] = frozenset(),
    english_embedder: bool = False,
    baseline: float = 0.0,
    multilingual: Vectors | None = None,
    told: Sequence[Told] = (),
) -> list[Ranked]:
    """As `rank`, with the same stages, reading a few hundred parts whatever the size of the scopes."""
    if limit < 1:
        return []
    asked = (query, vector, now, english_embedder, baseline, multilingual)
    gathering = _Gathering(source, Query.read(*asked))
    gathering.start(limit)
    gathering.load(source.first_parts(candidates(told)) if told else ())
    if not len(gathering.corpus):
        return []
    if utc_offset := gathering.view().utc_offset:
        gathering.query = Query.read(*asked, utc_offset)
    if "names" not in without:
        gathering.add_other_names()
    for rounds_left in range(_ROUNDS, -1, -1):
        view = gathering.view()
        scored = score(view, gathering.query, without, told)
        if not rounds_left or not gathering.widen(view, scored, max(limit, _TURNS_TO_SURROUND)):
            break
    return best_hits(view, gathering.query, scored, limit)


def _keys_of(names: Iterable[str]) -> list[str]:
    """Those under which the parts that bear on these names are found. Only a title or a term is long."""
    kinds = (titled, mentioning, implying, opening, shortened, doubting)
    return [key for name in names for kind in kinds[: 6 if name.count(" ") < 6 else 3] for key in kind(name)]


class _Gathering:
    """A working set as it grows: direct matches first, then what their links and threads lead to."""

    def __init__(self, source: CandidateSource, query: Query) -> None:
        self.source = source
        self.query = query
        # One model's vectors are no nearer to the other's than chance, so each finds its own parts.
        self._vectors = [vector for vector in (query.vector, query.multilingual) if vector is not None]
        self.corpus = Corpus()
        self._names = _keys_of(query.spans)
        self._statistics = source.statistics([*query.terms, *self._names])
        self._links: dict[Keys, int] = {}
        self._rows: dict[int, int] = {}
        self._surrounded: set[int] = set()

    def view(self) -> _WorkingSet:
        return _WorkingSet(self.corpus, self._statistics, self._links)

    def start(self, limit: int) -> None:
        view, vector, count = self.view(), self._vectors[-1], max(_PER_INDEX, 2 * limit)
        ids = [id for each in self._vectors for id in self.source.nearest(each, count)]
        if shares := stages.term_shares(view, self.query):
            ids += self.source.best_by_keys(shares, count)
        if periods := [
            Period(start - weights.DAY, end + weights.TOLD_WITHIN) for start, end in self.query.periods
        ]:
            ids += [id for each in self._vectors for id in self.source.nearest(each, count, periods)]
        self.load(ids + self._ask_holders([(key,) for key in self._names if view.count(key)]))
        # One long memory may have taken every place.
        while len(set(self.corpus.versions.values.tolist())) < limit and count < view.total:
            count *= 4
            self.load(self.source.nearest(vector, count))

    def add_other_names(self) -> None:
        """Look up what the people in the query may also be called. Most queries name none."""
        view, entities = self.view(), (self.corpus.entities(row) for row in range(len(self.corpus)))
        asked = {
            name for name in self.query.spans if view.count(*shortened(name)) or view.count(*mentioning(name))
        }
        people = {
            name_key(name) for row in entities if asked for name, kind in row.items() if kind == "person"
        }
        meant = [{name, *short_forms(name)} for name in people if short_forms(name)]
        if not (others := sorted({name for names in meant if names & asked for name in names})):
            return
        keys = [*_keys_of(others), *(term for name in others for term in name_terms(name))]
        self._statistics = replace(
            self._statistics, counts={**self._statistics.counts, **self.source.statistics(keys).counts}
        )
        self.load(self._ask_holders([(key,) for key in _keys_of(others) if self.view().count(key)]))
        self.query = with_other_names(self.view(), self.query)

    def widen(self, view: _WorkingSet, scored: Scored, turns: int) -> bool:
        """Fetch what the last scoring lacked. False if it lacked nothing."""
        threads = self.corpus.threads
        best = best_rows(scored.total, turns)
        centres = self.corpus.ids.values[best[threads.number.values[best] != NO_ROW]].tolist()
        centres = [centre for centre in centres if centre not in self._surrounded]
        self._surrounded.update(centres)
        runs = self.source.surroundings(centres, _REACH) if centres else []
        self.load([*self._ask_holders(list(view.wanted)), *(part for run in runs for part in run)])
        for centre, run in zip(centres, runs, strict=True):
            rows = [self._rows[part] for part in run if part in self._rows]
            threads.join(rows)
            if centre in run[:_REACH]:
                threads.opens.values[rows[0]] = True
        return bool(centres or view.wanted)

    def _ask_holders(self, groups: Sequence[Keys]) -> list[int]:
        found = self.source.holders(groups, self._vectors[-1], _PER_LINK, TOO_COMMON) if groups else []
        self._links.update((group, holders.count) for group, holders in zip(groups, found, strict=True))
        return [part for holders in found if holders.count < TOO_COMMON for part in holders.ids]

    def load(self, ids: Iterable[int]) -> None:
        if new := sorted(set(ids).difference(self._rows)):
            parts = sorted(self.source.fetch(new), key=lambda part: part.id)
            self._rows.update((part.id, row) for row, part in enumerate(parts, len(self.corpus)))
            self.corpus.add_unordered(parts)
