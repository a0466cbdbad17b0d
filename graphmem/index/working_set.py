"""Ranks scopes that are too large to load, on a few hundred parts drawn from PostgreSQL's indexes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from graphmem.index.postgres import PostgresSource
from graphmem.recall import stages, weights
from graphmem.recall.columns import NO_ROW, Rows, best_rows
from graphmem.recall.corpus import Corpus
from graphmem.recall.keys import IMPLIED, MENTION, NOT_SHORT, OPENING, SHORT, TITLE, Keys
from graphmem.recall.names import name_terms, people_among
from graphmem.recall.other_names import add_other_names
from graphmem.recall.periods import Period
from graphmem.recall.query import Query
from graphmem.recall.ranking import Ranked, best_hits
from graphmem.recall.scoring import Scored
from graphmem.recall.sentences import SentenceMatches, candidate_versions
from graphmem.recall.short_names import short_forms
from graphmem.recall.spreading import TOO_COMMON
from graphmem.recall.view import View

_PER_INDEX = 80
_PER_LINK = 5
_TURNS_TO_SURROUND = 30
_ROUNDS = 3
_REACH = max(map(abs, weights.NEIGHBOURS)) + 1


def rank_on_server(
    source: PostgresSource,
    query: Query,
    limit: int,
    without: Collection[str] = (),
    users: Sequence[SentenceMatches] = (),
) -> list[Ranked]:
    """As `rank`. It fetches the direct matches first, and then what their links and threads lead to."""
    working = _WorkingSet(source, query)
    working.fetch_matches(limit)
    working.fetch(source.first_parts(candidate_versions(users)) if users else ())
    if not len(working.corpus):
        return []
    query.read_periods(_PartialView(working).utc_offset)
    if "names" not in without and working.fetch_other_names():
        add_other_names(_PartialView(working), query)
    for rounds_left in range(_ROUNDS, -1, -1):
        scored = Scored(_PartialView(working), query, without, users)
        if not rounds_left or not working.fetch_missing(scored, max(limit, _TURNS_TO_SURROUND)):
            break
    return best_hits(scored, limit)


class _PartialView(View):
    """The working set, with the statistics of the whole scopes. It notes links that it cannot follow yet."""

    def __init__(self, working: _WorkingSet) -> None:
        super().__init__([working.corpus], np.ones(len(working.corpus), dtype=np.bool_))
        self.total = max(working.source.size, self.total, 1)
        self.mean_length = working.source.mean_length
        self._working = working

    def count(self, key: str) -> int:
        return self._working.counts.get(key, 0)

    def follow(self, keys: Keys) -> tuple[Rows, int]:
        if keys in self._working.links:
            return self.rows(*keys), self._working.links[keys]
        self._working.wanted[keys] = None
        # Until the source has counted, the link counts as rare, so that all its ways are asked for at once.
        return np.empty(0, np.intp), 1


class _WorkingSet:
    def __init__(self, source: PostgresSource, query: Query) -> None:
        self.source, self.corpus, self._query = source, Corpus(), query
        self._names = _keys_of(query.spans)
        self.counts = source.counts([*query.terms, *self._names])
        self.links: dict[Keys, int] = {}
        """How many parts of the scopes have each group of keys that was looked up."""
        self.wanted: dict[Keys, None] = {}
        # One model's vectors are no nearer to the other's than chance, so each finds its own parts.
        self._vectors = [vector for vector in (query.vector, query.multilingual) if vector is not None]
        self._rows: dict[int, int] = {}
        self._surrounded: set[int] = set()

    def fetch(self, ids: Iterable[int]) -> None:
        if new := sorted(set(ids).difference(self._rows)):
            parts = sorted(self.source.fetch(new), key=lambda part: part.id)
            self._rows.update((part.id, row) for row, part in enumerate(parts, len(self.corpus)))
            self.corpus.add_unlinked(parts)

    def fetch_matches(self, limit: int) -> None:
        source, count = self.source, max(_PER_INDEX, 2 * limit)
        ids = [id for vector in self._vectors for id in source.nearest(vector, count)]
        if shares := stages.term_shares(_PartialView(self), self._query):
            ids += source.best_by_keys(shares, count)
        periods = [
            Period(start - weights.DAY, end + weights.TOLD_WITHIN) for start, end in self._query.periods
        ]
        if periods:
            ids += [id for vector in self._vectors for id in source.nearest(vector, count, periods)]
        self.fetch(ids + self._holders([(key,) for key in self._names if self.counts[key]]))
        # One long memory may have taken every place.
        while len(np.unique(self.corpus.table.values["version"])) < limit and count < source.size:
            count *= 4
            self.fetch(source.nearest(self._vectors[-1], count))

    def fetch_other_names(self) -> bool:
        """Look up what the people in the query may also be called. False if it names none, as most do."""
        view = _PartialView(self)
        asked = {name for name in self._query.spans if view.count(SHORT + name) or view.count(MENTION + name)}
        people = {name for row in self._rows.values() if asked for name in people_among(view.entities(row))}
        meant = [{name, *short_forms(name)} for name in people if short_forms(name)]
        others = sorted({name for names in meant if names & asked for name in names})
        keys = _keys_of(others)
        self.counts |= self.source.counts([*keys, *(term for name in others for term in name_terms(name))])
        self.fetch(self._holders([(key,) for key in keys if self.counts[key]]))
        return bool(others)

    def fetch_missing(self, scored: Scored, turns: int) -> bool:
        """The links and the neighbours of the best turns that a scoring lacked. False if it lacked none."""
        best = best_rows(scored.total, turns)
        centres = scored.view.ids[best[scored.view.threads[best] != NO_ROW]].tolist()
        centres = [centre for centre in centres if centre not in self._surrounded]
        self._surrounded.update(centres)
        runs = self.source.surroundings(centres, _REACH) if centres else []
        wanted, self.wanted = list(self.wanted), {}
        self.fetch([*self._holders(wanted), *(part for run in runs for part in run)])
        for centre, run in zip(centres, runs, strict=True):
            rows = np.array([self._rows[part] for part in run if part in self._rows])
            self.corpus.link(rows[:-1], rows[1:])
            if centre in run[:_REACH]:
                self.corpus.table.values["opens_thread"][rows[0]] = True
        return bool(centres or wanted)

    def _holders(self, groups: Sequence[Keys]) -> list[int]:
        found = self.source.holders(groups, self._vectors[-1], _PER_LINK, TOO_COMMON) if groups else {}
        self.links |= {group: count for group, (count, _) in found.items()}
        return [part for count, ids in found.values() if count < TOO_COMMON for part in ids]


def _keys_of(names: Iterable[str]) -> list[str]:
    """Every key that could be made from these names. Openings and short names have at most six words."""
    keys = []
    for name in names:
        keys += [TITLE + name, MENTION + name, IMPLIED + name]
        if name.count(" ") < 6:
            keys += [OPENING + name, SHORT + name, NOT_SHORT + name]
    return keys
