"""Ranks the few memories that were just saved, straight from the ledger. They have no graph yet."""

from __future__ import annotations

import itertools
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Row

from graphmem.graph import Extraction
from graphmem.index.request import Request
from graphmem.index.search import Index
from graphmem.ledger import fresh
from graphmem.ledger.coverage import Coverage
from graphmem.ledger.reading import memory_fields
from graphmem.ledger.statements import source_of
from graphmem.recall.corpus import Corpus
from graphmem.recall.language import needs_multilingual
from graphmem.recall.part import Part
from graphmem.recall.ranking import rank
from graphmem.recall.splitter import split
from graphmem.recall.terms import terms
from graphmem.values import Hit, Memory

_CACHED_READERS = 128
_SPARE_VERSIONS = 10  # Those that have been built since stay in the corpus, hidden, up to about so many.


class Fresh:
    """Made within a read's transaction. Ask for `hits` after it, since that may run a model."""

    def __init__(self, found: Coverage, *, wanted: bool = True) -> None:
        self.rows = fresh.rows(found) if wanted else []
        self.backlog = found.pending - len(self.rows)
        """How many pending versions are left out."""
        self._scopes = {stored.id: stored.scope for stored in found.scopes}
        self._key = tuple((stored.id, stored.epoch) for stored in found.scopes)
        memories = ((row, Memory(**memory_fields(row, self._scopes[row.scope_id]))) for row in self.rows)
        self._current = {row.seq: (row, memory) for row, memory in memories if memory.state == "current"}

    @property
    def memories(self) -> list[Memory]:
        """The current ones, the latest first."""
        return [memory for _, memory in reversed(self._current.values())]

    def hits(self, index: Index, request: Request) -> list[Hit]:
        """Those that are relevant, the best first."""
        if not self._current or (vector := index.vector(request, False)) is None:
            return []
        # Taken out while in use, so that no other thread adds to it.
        corpus, parts, uids = index.fresh.pop(self._key, (Corpus(), [], set[str]()))
        if len(uids) > 2 * len(self._current) + _SPARE_VERSIONS:
            corpus, parts, uids = Corpus(), [], set()
        for row, _ in self._current.values():
            if row.uid not in uids:
                corpus.add(new := self._parts(index, row, len(vector)))
                parts += new
                uids.add(row.uid)
        ranked = rank(
            corpus,
            request.query,
            vector,
            visible=np.isin(corpus.versions.values, list(self._current)),
            limit=request.limit,
            now=time.time(),
            english_embedder=index.embedders.is_english,
            baseline=index.baseline,
            multilingual=index.vector(request, True) if any(part.multilingual for part in parts) else None,
        )
        by_place, asked = {(part.version, part.id): part for part in parts}, set(terms(request.query))
        index.fresh[self._key] = corpus, parts, uids
        for key in list(index.fresh)[:-_CACHED_READERS]:
            index.fresh.pop(key, None)
        return [
            Hit(**vars(self._current[each.version][1]), score=each.score, via=each.via, excerpt=part.text)
            for each in ranked
            for part in [by_place[each.version, each.part]]
            if each.relevant or (not part.vector.any() and not asked.isdisjoint(part.terms))
        ]

    def _parts(self, index: Index, row: Row[Any], dimensions: int) -> Sequence[Part]:
        """A user's talk is matched by keywords alone, to keep the turn short: its statements have vectors."""
        texts = split(row.text)
        flags, vectors = [False] * len(texts), np.zeros((len(texts), dimensions), np.float32)
        if not self._scopes[row.scope_id].private or source_of(row).is_note:
            flags = [
                needs_multilingual(t) and index.embedders.has_multilingual(download=False) for t in texts
            ]
            vectors = index.embedders.embed(texts, flags)
        shared = {name: getattr(row, name) for name in ("at", "kind", "thread", "speaker", "utc_offset")}
        return [
            Part(
                n, row.seq, row.scope_id, text, terms(text), vector, Extraction(), multilingual=flag, **shared
            )
            for n, (text, vector, flag) in enumerate(zip(texts, vectors, flags, strict=True))
        ]


def in_turns(first: Sequence[Hit], second: Sequence[Hit]) -> list[Hit]:
    """Two rankings as one. Their scores cannot be compared."""
    return [hit for pair in itertools.zip_longest(first, second) for hit in pair if hit]
