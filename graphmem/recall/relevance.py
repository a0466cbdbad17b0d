"""Whether a hit is more than the least bad."""

from __future__ import annotations

import math

import numpy as np

from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW
from graphmem.recall.query import Query
from graphmem.recall.scoring import Scored
from graphmem.recall.view import View


def similar_enough(view: View) -> float:
    """The similarity that makes a row relevant by itself."""
    return weights.RELEVANT_AMONG_FEW if view.total <= weights.FEW_PARTS else weights.RELEVANT_SIMILARITY


def has_answer(view: View, query: Query, scored: Scored) -> bool:
    """Whether any row matches better than chance would, which does better the more rows it has."""
    size = math.log(view.total / weights.SMALL_SCOPE, weights.LARGE_SCOPE / weights.SMALL_SCOPE)
    strictness = min(1.0, max(0.0, size)) * query.weight
    return _any_matches(view, scored, slice(None), strictness) or _any_has_every_term(query, scored)


def is_relevant(view: View, scored: Scored, row: int, *, runner_up: bool) -> bool:
    """A row is relevant by itself, as the turn after one that is, or by a path from one.

    One of the first few needs less: the answer often stands there, in other words than the question's.
    """
    sources = [row, int(view.corpus.threads.previous.values[row])]
    if hop := scored.hops.get(row):
        sources.append(hop.trail[0].seed)
    if runner_up and scored.similarity[row] >= weights.RUNNER_UP_SIMILARITY:
        return True
    return _any_matches(view, scored, [source for source in sources if source != NO_ROW], 0.0)


def _any_has_every_term(query: Query, scored: Scored) -> bool:
    """An error code or a name is no chance match, however long and unlike it the part is."""
    if not query.terms or len(scored.matches) < len(query.terms):
        return False
    return bool(
        np.bincount(np.concatenate([m.rows for m in scored.matches]), minlength=1).max() == len(query.terms)
    )


def _any_matches(view: View, scored: Scored, rows: slice | list[int], strictness: float) -> bool:
    similarity = np.maximum(0, scored.similarity[rows])
    match = similarity + weights.KEYWORDS * (scored.shares[rows] + scored.borrowed[rows])
    return bool(
        similarity.max() >= similar_enough(view) + strictness * weights.CHANCE_SIMILARITY
        or match.max() >= weights.RELEVANT_MATCH + strictness * weights.CHANCE_MATCH
        or scored.said[rows].max() >= weights.RELEVANT_SENTENCE
        or scored.named[rows].max() >= weights.NAMED_TITLE
        or scored.implied[rows].max() > 0
        or scored.timely[rows].max() >= weights.MENTIONS_PERIOD
    )
