"""Ranks a few unbuilt memories, straight from the ledger. They have no graph yet."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Row

from graphmem.graph import Extraction
from graphmem.index.coverage import Unbuilt
from graphmem.index.request import Request
from graphmem.index.search import Index
from graphmem.recall.corpus import Corpus
from graphmem.recall.language import needs_multilingual
from graphmem.recall.part import Part
from graphmem.recall.ranking import rank
from graphmem.recall.splitter import split
from graphmem.recall.terms import terms
from graphmem.recall.view import View
from graphmem.scope import Scope
from graphmem.statements.matches import Matches
from graphmem.stretches import is_note
from graphmem.values import Hit

_CACHED_CORPORA = 128
_SPARE_VERSIONS = 10  # Those that have been built since stay in the corpus, hidden, up to about so many.


def unbuilt_hits(
    unbuilt: Unbuilt, index: Index, request: Request, users: Mapping[Scope, Matches]
) -> list[tuple[int, Hit]]:
    """The relevant ones with their versions, the best first. It may run a model."""
    if not unbuilt.current:
        return []
    query = index.query(request)
    # Taken out while in use, so that no other thread adds to it.
    corpus, parts, uids = index.unbuilt.pop(unbuilt.key, (Corpus(), [], set[str]()))
    if len(uids) > 2 * len(unbuilt.current) + _SPARE_VERSIONS:
        corpus, parts, uids = Corpus(), [], set()
    for row, _ in unbuilt.current.values():
        if row.uid not in uids:
            corpus.add(new := _parts(unbuilt, index, row, len(query.vector), len(parts)))
            parts += new
            uids.add(row.uid)
    if any(part.multilingual for part in parts):
        query = index.query(request, multilingual=True)
    view = View([corpus], np.isin(corpus.table.values["version"], list(unbuilt.current)))
    ranked = rank(view, query, request.limit, ["graph"], list(users.values()))
    index.unbuilt[unbuilt.key] = corpus, parts, uids
    for key in list(index.unbuilt)[:-_CACHED_CORPORA]:
        index.unbuilt.pop(key, None)
    hits, asked = [], set(terms(request.query))
    for each in ranked:
        part, (_, memory) = parts[each.part], unbuilt.current[each.version]
        if each.relevant or (not part.vector.any() and not asked.isdisjoint(part.terms)):
            hit = Hit(**vars(memory), score=each.score, via=each.via, excerpt=part.text)
            hits.append((each.version, hit))
    return hits


def _parts(unbuilt: Unbuilt, index: Index, row: Row[Any], dimensions: int, first_id: int) -> Sequence[Part]:
    """A user's talk is matched by keywords alone, to keep the turn short: its statements have vectors."""
    texts = split(row.text)
    flags, vectors = [False] * len(texts), np.zeros((len(texts), dimensions), np.float32)
    if not unbuilt.scopes[row.scope_id].private or is_note(unbuilt.current[row.seq][1]):
        flags = [needs_multilingual(t) and index.embedders.has_multilingual(download=False) for t in texts]
        vectors = index.embedders.embed(texts, flags)
    shared = {name: getattr(row, name) for name in ("at", "kind", "thread", "speaker", "utc_offset")}
    return [
        Part(n, row.seq, row.scope_id, text, terms(text), vector, Extraction(), multilingual=flag, **shared)
        for n, (text, vector, flag) in enumerate(zip(texts, vectors, flags, strict=True), first_id)
    ]


def in_turns(first: Sequence[tuple[int, Hit]], second: Sequence[tuple[int, Hit]]) -> list[tuple[int, Hit]]:
    """Two rankings of versions as one. Their scores cannot be compared."""
    return list(dict(each for pair in itertools.zip_longest(first, second) for each in pair if each).items())
