"""From a request to hits."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, bindparam, select

from graphmem.index import postgres
from graphmem.index.loaded import LoadedScopes
from graphmem.index.request import Request
from graphmem.ledger import reading
from graphmem.ledger.coverage import Coverage, LookUp
from graphmem.ledger.schema import parts, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.store import Store
from graphmem.models import load_embedder
from graphmem.models.base import Embedder
from graphmem.recall.baseline import measure_baseline
from graphmem.recall.candidates import rank_candidates
from graphmem.recall.ranking import Ranked, rank
from graphmem.scope import Scope
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, Settings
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
        self._views: dict[tuple[int, ...], LoadedScopes] = {}
        self._on_server: set[frozenset[Scope]] = set()
        self._lock = threading.Lock()

    @cached_property
    def embedder(self) -> Embedder:
        return load_embedder(self._settings)

    @cached_property
    def _baseline(self) -> float:
        return 0.0 if self._english_embedder else measure_baseline(self.embedder)

    def search(self, store: Store, look_up: LookUp, request: Request) -> Hits:
        with self.searching(store, look_up, request) as (_, hits):
            return hits

    @contextmanager
    def searching(self, store: Store, look_up: LookUp, request: Request) -> Iterator[tuple[Coverage, Hits]]:
        """A search whose transaction stays open, for a caller that reads more in it."""
        if "embedder" not in self.__dict__:  # No model is loaded for a read that is refused or must be empty.
            with store.database.read() as connection:
                if not (found := look_up(connection)).has_built:
                    yield found, _hits(found, [])
                    return
        if not request.vectors:  # This may call a hosted model, so it holds no lock or transaction.
            request.vectors.append(self.embedder.embed([request.query])[0])
        options: dict[str, Any] = {
            "limit": request.limit,
            "without": request.without,
            "english_embedder": self._english_embedder,
            "baseline": self._baseline,
        }
        named, asked = frozenset(request.scopes or ()), (request.query, request.vectors[0])
        # The lock comes first, so that no view is ever ahead of the transaction that uses it.
        was_large = named in self._on_server
        with nullcontext() if was_large else self._lock, store.database.read() as connection:
            found, now = look_up(connection), time.time()
            options["now"] = now if request.as_of is None else request.as_of
            if self._is_large(found, named) or was_large:
                ranked = rank_candidates(
                    postgres.PostgresSource(connection, found.scopes, request, now), *asked, **options
                )
            else:
                view = self._view(connection, found.scopes)
                ranked = rank(view.corpus, *asked, visible=view.visible(request, now), **options)
            yield found, _hits(found, ranked)

    def _is_large(self, found: Coverage, named: frozenset[Scope]) -> bool:
        """Scopes that were large at their last search are searched on the server, which needs no lock."""
        large = (
            self._settings.database_url and postgres.totals(found.connection, found.scopes)[0] > LOADED_PARTS
        )
        (self._on_server.add if large else self._on_server.discard)(named)
        return bool(large)

    def _view(self, connection: Connection, covered: Sequence[StoredScope]) -> LoadedScopes:
        """The scopes' view, up to date. The views used longest ago make room."""
        key = tuple(sorted(stored.id for stored in covered))
        view = self._views.pop(key, None)
        if view is None or not view.can_reach(covered):
            view = LoadedScopes(covered)
        view.catch_up(connection, covered)
        room = _CACHED_PARTS - len(view.corpus)
        while self._views and (
            len(self._views) >= _CACHED_VIEWS or sum(len(v.corpus) for v in self._views.values()) > room
        ):
            del self._views[next(iter(self._views))]
        self._views[key] = view
        return view


def _hits(coverage: Coverage, ranked: Sequence[Ranked]) -> Hits:
    rows = {
        row.part: row
        for ids in reading.batches([found.part for found in ranked])
        for row in coverage.connection.execute(_BY_PART, {"ids": ids})
    }
    names = {stored.id: stored.scope for stored in coverage.scopes}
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
    return Hits(hits, pending=coverage.pending, failed=coverage.failed)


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
