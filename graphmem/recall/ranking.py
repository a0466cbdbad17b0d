"""Ranks a corpus against a query."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphmem.graph import Vectors
from graphmem.recall.corpus import Corpus
from graphmem.recall.terms import terms

STAGES = ("keywords", "vectors")


@dataclass(frozen=True, slots=True)
class Ranked:
    version: int
    part: int
    score: float
    via: tuple[str, ...]
    path: tuple[str, ...]
    relevant: bool


def rank(
    corpus: Corpus,
    query: str,
    vector: Vectors,
    *,
    visible: NDArray[np.bool_],
    limit: int,
    now: float,
    without: frozenset[str] = frozenset(),
) -> list[Ranked]:
    wanted = set(terms(query))
    hits = []
    for row in np.flatnonzero(visible):
        part = corpus.parts[row]
        shared = 0.0 if "keywords" in without else len(wanted.intersection(part.terms)) / (len(wanted) or 1)
        cosine = 0.0 if "vectors" in without else float(part.vector @ vector)
        via = ("keywords",) if shared else ("similar meaning",)
        hits.append(Ranked(part.version, part.id, shared + cosine, via, (), shared > 0 or cosine > 0.25))
    best: dict[int, Ranked] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        best.setdefault(hit.version, hit)
    return list(best.values())[:limit]
