"""The relevance threshold: whether a hit matches better than chance would."""

from __future__ import annotations

import math

import numpy as np

from graphmem.models.base import Embedder
from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW
from graphmem.recall.scoring import Scored
from graphmem.recall.view import View

_QUESTIONS = (
    "Why do leaves turn red in autumn?",
    "cheapest way to send a parcel",
    "Who is giving the wedding speech?",
    "how to undo a commit",
)
_NOTES = (
    "The invoice was paid twice by mistake.",
    "Her brother plays the trumpet in a brass band.",
    "Soak the beans overnight before you boil them.",
    "The night train leaves from platform nine.",
)


def measure_baseline(for_queries: Embedder, for_notes: Embedder) -> float:
    """The cosine of a query and an unrelated note: near 0 for some models, over 0.7 for others.

    A scope cannot tell us this: its memories may all be on the query's topic.
    """
    cosines = for_queries.embed(_QUESTIONS) @ for_notes.embed(_NOTES).T
    # A low estimate, so that the floor errs toward showing a hit.
    return float(np.clip(np.quantile(cosines, 0.25), 0, 0.9))


def similar_enough(view: View) -> float:
    """The similarity that makes a row relevant by itself."""
    return weights.RELEVANT_AMONG_FEW if view.total <= weights.FEW_PARTS else weights.RELEVANT_SIMILARITY


def has_answer(scored: Scored) -> bool:
    """Whether any row matches better than chance would, which does better the more rows it has."""
    size = math.log(scored.view.total / weights.SMALL_SCOPE, weights.LARGE_SCOPE / weights.SMALL_SCOPE)
    strictness = min(1.0, max(0.0, size)) * scored.query.similarity_weight
    return _any_matches(scored, slice(None), strictness) or _any_has_every_term(scored)


def is_relevant(scored: Scored, row: int, *, runner_up: bool) -> bool:
    """A row is relevant by itself, as the turn after one that is, or by a path from one.

    One of the first few needs less: the answer often stands there, in other words than the question's.
    """
    sources = [row, int(scored.view.previous[row])]
    if trail := scored.trails.get(row):
        sources.append(trail[0].seed)
    if runner_up and scored.similarity[row] >= weights.RUNNER_UP_SIMILARITY:
        return True
    return _any_matches(scored, [source for source in sources if source != NO_ROW], 0.0)


def _any_has_every_term(scored: Scored) -> bool:
    """An error code or a name is no chance match, however long and unlike it the part is."""
    wanted = len(scored.query.terms)
    return 0 < wanted == len(scored.matches) and len(scored.view.rows(*scored.query.terms)) > 0


def _any_matches(scored: Scored, rows: slice | list[int], strictness: float) -> bool:
    similarity = np.maximum(0, scored.similarity[rows])
    match = similarity + weights.KEYWORDS * (scored.shares[rows] + scored.borrowed[rows])
    return bool(
        similarity.max() >= similar_enough(scored.view) + strictness * weights.CHANCE_SIMILARITY
        or match.max() >= weights.RELEVANT_MATCH + strictness * weights.CHANCE_MATCH
        or scored.best_sentence[rows].max() >= weights.RELEVANT_SENTENCE
        or scored.named[rows].max() >= weights.NAMED_TITLE
        or scored.implied[rows].max() > 0
        or scored.timely[rows].max() >= weights.MENTIONS_PERIOD
    )
