"""From a request to hits."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, select

from graphmem.graph import Vectors
from graphmem.index import postgres
from graphmem.index.cache import Overtaken, ScopeCache
from graphmem.index.coverage import Coverage, LookUp, Unbuilt
from graphmem.index.request import Request
from graphmem.index.rules import RulesCache
from graphmem.index.users import User, Users
from graphmem.index.working_set import rank_on_server
from graphmem.ledger import queries
from graphmem.ledger.schema import parts, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.seen_exchanges import Heard
from graphmem.ledger.store import Store
from graphmem.models.embedders import Embedders
from graphmem.models.recipes import Recipe
from graphmem.recall.corpus import Corpus
from graphmem.recall.part import Part
from graphmem.recall.query import Query, embed_query
from graphmem.recall.ranking import Ranked, rank
from graphmem.recall.relevance import measure_baseline
from graphmem.recall.view import View
from graphmem.scope import Scope
from graphmem.settings import Settings
from graphmem.statements.history import History
from graphmem.statements.matches import Matches
from graphmem.statements.reader import Reader
from graphmem.statements.subjects import subjects
from graphmem.values import Hit, Hits

LOADED_PARTS = 2_000
"""On PostgreSQL, scopes with more parts than this between them are searched there, and never loaded."""

_RETRIES = 3  # A ledger that was put back from a copy is behind for good.
_PART = select(versions, parts.c.id.label("part"), parts.c.chunk_id, parts.c.text.label("excerpt")).join(
    parts
)
_BY_PART = _PART.where(parts.c.id.in_(bindparam("ids", expanding=True)))


class Findings(NamedTuple):
    coverage: Coverage
    hits: dict[int, Hit]
    """By version, the best first."""
    users: dict[Scope, Matches]
    """What the query finds in each user's own sentences."""
    unbuilt: Unbuilt


class Index:
    def __init__(self, settings: Settings, recipe: Callable[[], Recipe] | None = None) -> None:
        self._settings = settings
        self.embedders = Embedders(settings, recipe)
        self._baselines: dict[str, float] = {}
        self.reader = Reader(self.embedders)
        self.users = Users(self.reader)
        self.rules = RulesCache(self.reader)
        self.unbuilt: dict[tuple[tuple[int, int], ...], tuple[Corpus, list[Part], set[str]]] = {}
        """For some scopes, the versions that await their build: their corpus, parts and `uid`s."""
        self.heard: dict[int, Heard] = {}
        """The digests of exchanges, by the hash of each as it was sent."""
        self._cache = ScopeCache()
        # The names of the scopes that an earlier search found to need the multilingual model.
        self._multilingual: set[frozenset[Scope]] = set()
        self._has_searched = False

    @property
    def baseline(self) -> float:
        if self.embedders.is_english:
            return 0.0
        if (name := self.embedders.name(False)) not in self._baselines:
            self._baselines[name] = measure_baseline(
                self.embedders.get(False, for_queries=True), self.embedders.configured
            )
        return self._baselines[name]

    def query(self, request: Request, *, multilingual: bool = False) -> Query:
        """With `multilingual`, that model's vector too if it can be had. Hold no transaction: models run."""
        return Query(
            request.query,
            self._vector(request, False),
            time.time() if request.as_of is None else request.as_of,
            english_embedder=self.embedders.is_english,
            baseline=self.baseline,
            multilingual=self._vector(request, True)
            if multilingual and self.embedders.has_multilingual()
            else None,
        )

    def _vector(self, request: Request, multilingual: bool) -> Vectors:
        if multilingual not in request.vectors:
            embed = self.embedders.get(multilingual, for_queries=True).embed
            request.vectors[multilingual] = embed_query(embed, request.query)
        return request.vectors[multilingual]

    def drop(self, erased: StoredScope) -> None:
        """After an erasure, this process holds none of the words either."""
        self.users.drop(erased.scope.node_set)
        self.rules.drop(erased)
        self._cache.drop(erased.id)
        self.heard.clear()
        for key in [key for key in list(self.unbuilt) if erased.id in dict(key)]:
            self.unbuilt.pop(key, None)

    def search(self, store: Store, look_up: LookUp, request: Request) -> Hits:
        with self.searching(store, look_up, request) as (found, hits, _, _):
            return Hits(hits.values(), pending=found.pending, failed=found.failed)

    @contextmanager
    def searching(self, store: Store, look_up: LookUp, request: Request) -> Iterator[Findings]:
        """It takes one transaction, unless a model has to run on what that shows."""
        if not self._has_searched:  # No model is loaded for a read that is refused or must be empty.
            with store.database.read() as connection:
                found = look_up(connection)
            if not (found.has_built or found.unbuilt):
                yield Findings(found, {}, {}, Unbuilt(found))
                return
        self._vector(request, False)  # A hosted model is asked before any user's lock is taken.
        self._has_searched = True
        with self.users.locked(request.scopes or ()) as users:
            yield self._find(store, look_up, request, users)

    def _find(self, store: Store, look_up: LookUp, request: Request, users: Mapping[Scope, User]) -> Findings:
        """Each `continue` leaves the transaction, to run a model or to see a later state of the ledger."""
        named, overtaken = frozenset(request.scopes or ()), 0
        unbuilt: Unbuilt | None = None
        while True:
            for user in users.values():
                user.finish()
            multilingual = named in self._multilingual
            query = self.query(request, multilingual=multilingual)
            asked = self._subjects(request) if users else {}
            with store.database.read() as connection:
                found = look_up(connection)
                if unbuilt is None:
                    unbuilt, private = Unbuilt(found), [each for each in found.scopes if each.scope.private]
                    if False in [users[s.scope].catch_up(connection, s, found.unbuilt) for s in private]:
                        continue
                histories = {stored.scope: users[stored.scope].history for stored in private}
                if not multilingual and self._needs_multilingual(found, histories.values()):
                    self._multilingual.add(named)
                    continue
                seqs, matches = [row.seq for row in unbuilt.rows], {}
                for scope, history in histories.items():
                    vectors = {flag: asked[flag] for flag in asked if flag in history.multilingual.values}
                    matches[scope] = Matches(history, seqs, request.query, vectors)
                try:
                    ranked = self._rank(
                        found, request, query, [*matches.values()], insist=overtaken == _RETRIES
                    )
                except Overtaken:
                    overtaken += 1
                    continue
                return Findings(found, _hits(found, ranked), matches, unbuilt)

    def _needs_multilingual(self, found: Coverage, histories: Iterable[History]) -> bool:
        return any(stored.multilingual for stored in found.scopes) or (
            self.embedders.is_english and any(history.multilingual.values.any() for history in histories)
        )

    def _subjects(self, request: Request) -> dict[bool, Vectors]:
        """The query as statements are embedded. A chosen embedder's count as the multilingual model's."""
        vectors = request.vectors if self.embedders.is_english else {True: request.vectors[False]}
        return {flag: subjects(self.reader.translated(each[None]), flag)[0] for flag, each in vectors.items()}

    def _rank(
        self, found: Coverage, request: Request, query: Query, users: Sequence[Matches], *, insist: bool
    ) -> list[Ranked]:
        passing = queries.passing(found.connection, found.scopes, request.only) if request.only else None
        if self._settings.database_url and postgres.totals(found.connection, found.scopes)[0] > LOADED_PARTS:
            source = postgres.PostgresSource(found.connection, found.scopes, request, query.now, passing)
            return rank_on_server(source, query, request.limit, request.without, users)
        with self._cache.of(found.connection, found.scopes, insist=insist) as groups:
            visible = [group.visible(request, query.now, passing) for group in groups]
            view = View([group.corpus for group in groups], np.concatenate([np.zeros(0, np.bool_), *visible]))
            return rank(view, query, request.limit, request.without, users)


def _hits(coverage: Coverage, ranked: Sequence[Ranked]) -> dict[int, Hit]:
    rows = {
        row.part: row
        for ids in queries.batches([found.part for found in ranked])
        for row in coverage.connection.execute(_BY_PART, {"ids": ids})
    }
    names = {stored.id: stored.scope for stored in coverage.scopes}
    return {
        found.version: Hit(
            **queries.memory_fields(rows[found.part], names[rows[found.part].scope_id]),
            score=found.score,
            via=found.via,
            path=found.path,
            excerpt=rows[found.part].excerpt,
            relevant=found.relevant,
        )
        for found in ranked
    }


def hits_of_chunks(store: Store, covered: Sequence[StoredScope], chunk_ids: Sequence[str], via: str) -> Hits:
    """The current memories behind Cognee's chunks, in the chunks' order."""
    names = {stored.id: stored.scope for stored in covered}
    with store.database.read() as connection:
        current = _PART.where(queries.within(covered), queries.is_current(time.time()))
        rows = {
            row.chunk_id: row
            for ids in queries.batches(chunk_ids)
            for row in connection.execute(current.where(parts.c.chunk_id.in_(ids)))
        }
        unbuilt = queries.unbuilt(connection, covered)
    hits: dict[int, Hit] = {}
    for row in (rows[id] for id in chunk_ids if id in rows):
        fields = queries.memory_fields(row, names[row.scope_id])
        hits.setdefault(row.seq, Hit(**fields, score=1 / (len(hits) + 1), via=(via,), excerpt=row.excerpt))
    return Hits(hits.values(), pending=unbuilt["pending"], failed=unbuilt["failed"])
