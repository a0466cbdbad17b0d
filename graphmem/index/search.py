"""From a request to hits."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from functools import cached_property

from sqlalchemy import Connection, bindparam, select

from graphmem.graph import Vectors
from graphmem.index import postgres
from graphmem.index.request import Request
from graphmem.index.view import View
from graphmem.ledger import meta, reading, scopes
from graphmem.ledger.schema import parts, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.models import Embedder, load_embedder
from graphmem.recall.baseline import measure_baseline
from graphmem.recall.candidates import rank_candidates
from graphmem.recall.ranking import Ranked, rank
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, Settings
from graphmem.store import Store
from graphmem.values import Hit, Hits

LOADED_PARTS = 2_000
"""On PostgreSQL, scopes with more parts than this between them are searched there, and never loaded."""

_CACHED_PARTS = 50_000
_CACHED_VIEWS = 256
_PART = select(versions, parts.c.id.label("part"), parts.c.chunk_id, parts.c.text.label("excerpt")).join(
    parts
)
_BY_PART = _PART.where(parts.c.id.in_(bindparam("ids", expanding=True)))


class Index:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._english_embedder = settings.embedder_name == DEFAULT_EMBEDDING_MODEL
        self._views: dict[tuple[int, ...], View] = {}
        self._lock = threading.Lock()

    @cached_property
    def embedder(self) -> Embedder:
        return load_embedder(self._settings)

    @cached_property
    def _baseline(self) -> float:
        return 0.0 if self._english_embedder else measure_baseline(self.embedder)

    def search(self, store: Store, request: Request) -> Hits:
        vector = self._embed(store, request.query)
        if self._settings.database_url and vector is not None:
            with store.database.read() as connection:
                covered = self._covered(connection, request)
                if postgres.totals(connection, covered)[0] > LOADED_PARTS:
                    return _hits(
                        connection, covered, self._rank_on_server(connection, covered, request, vector)
                    )
        # The lock comes first, so that no view is ever ahead of the transaction that uses it.
        with self._lock, store.database.read() as connection:
            covered = self._covered(connection, request)
            ranked = [] if vector is None or not covered else self._rank(connection, covered, request, vector)
            return _hits(connection, covered, ranked)

    def _covered(self, connection: Connection, request: Request) -> list[StoredScope]:
        meta.check_embedder(connection, self._settings.embedder_name)
        return scopes.to_read(connection, request.scopes)

    def _embed(self, store: Store, query: str) -> Vectors | None:
        """The query's vector; or None, with no model loaded, if the store has never built anything."""
        if "embedder" not in self.__dict__:
            with store.database.read() as connection:
                if not meta.check_embedder(connection, self._settings.embedder_name):
                    return None
        _ = self._baseline  # It may call a hosted model, so not under the lock.
        vector: Vectors = self.embedder.embed([query])[0]
        return vector

    def _rank(
        self, connection: Connection, covered: Sequence[StoredScope], request: Request, vector: Vectors
    ) -> list[Ranked]:
        view, now = self._view(connection, covered), time.time()
        if not len(view.corpus):
            return []
        return rank(
            view.corpus,
            request.query,
            vector,
            visible=view.visible(request, now),
            limit=request.limit,
            now=now if request.as_of is None else request.as_of,
            without=request.without,
            english_embedder=self._english_embedder,
            baseline=self._baseline,
        )

    def _rank_on_server(
        self, connection: Connection, covered: Sequence[StoredScope], request: Request, vector: Vectors
    ) -> list[Ranked]:
        now = time.time()
        return rank_candidates(
            postgres.PostgresSource(connection, covered, request, now),
            request.query,
            vector,
            limit=request.limit,
            now=now if request.as_of is None else request.as_of,
            without=request.without,
            english_embedder=self._english_embedder,
            baseline=self._baseline,
        )

    def _view(self, connection: Connection, covered: Sequence[StoredScope]) -> View:
        """The scopes' view, up to date. The views used longest ago make room."""
        key = tuple(sorted(stored.id for stored in covered))
        view = self._views.pop(key, None)
        if view is None or not view.can_reach(covered):
            view = View(covered)
        view.catch_up(connection, covered)
        room = _CACHED_PARTS - len(view.corpus)
        while self._views and (
            len(self._views) >= _CACHED_VIEWS or sum(len(v.corpus) for v in self._views.values()) > room
        ):
            del self._views[next(iter(self._views))]
        self._views[key] = view
        return view


def _hits(connection: Connection, covered: Sequence[StoredScope], ranked: Sequence[Ranked]) -> Hits:
    rows = {
        row.part: row
        for ids in reading.batches([found.part for found in ranked])
        for row in connection.execute(_BY_PART, {"ids": ids})
    }
    names = {stored.id: stored.scope for stored in covered}
    hits = (
        Hit(
            **reading.memory_fields(rows[found.part], names[rows[found.part].scope_id]),
            score=found.score,
            via=found.via,
            path=found.path,
            excerpt=rows[found.part].excerpt,
            relevant=found.relevant,
        )
        for found in ranked
    )
    unbuilt = reading.unbuilt(connection, covered)
    return Hits(hits, pending=unbuilt["pending"], failed=unbuilt["failed"])


def hits_of_chunks(store: Store, covered: Sequence[StoredScope], chunk_ids: Sequence[str], via: str) -> Hits:
    """The current memories behind Cognee's chunks, in the chunks' order."""
    names = {stored.id: stored.scope for stored in covered}
    with store.database.read() as connection:
        current = _PART.where(reading.within(covered), reading.is_current(time.time()))
        rows = {
            row.chunk_id: row
            for ids in reading.batches(chunk_ids)
            for row in connection.execute(current.where(parts.c.chunk_id.in_(ids)))
        }
        unbuilt = reading.unbuilt(connection, covered)
    hits: dict[int, Hit] = {}
    for row in (rows[id] for id in chunk_ids if id in rows):
        fields = reading.memory_fields(row, names[row.scope_id])
        hits.setdefault(row.seq, Hit(**fields, score=1 / (len(hits) + 1), via=(via,), excerpt=row.excerpt))
    return Hits(hits.values(), pending=unbuilt["pending"], failed=unbuilt["failed"])
