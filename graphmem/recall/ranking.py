"""Ranks a corpus against a query."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphmem.graph import Vectors
from graphmem.recall.aliases import with_other_names
from graphmem.recall.columns import Mask, Scores, best_rows
from graphmem.recall.corpus import Corpus
from graphmem.recall.explain import explain
from graphmem.recall.query import Query
from graphmem.recall.relevance import has_answer, is_relevant
from graphmem.recall.scoring import STAGES, Scored, score
from graphmem.recall.user_messages import Told
from graphmem.recall.view import View
from graphmem.recall.weights import RUNNERS_UP

__all__ = ["STAGES", "Ranked", "best_hits", "rank"]


@dataclass(frozen=True, slots=True)
class Ranked:
    """A memory version, found by its best part.

    `via` gives the reasons, and `path` the entities along which the graph reached it. `relevant` is
    false for a hit that is only the least bad. Scores compare within one search, not across searches.
    """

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
    visible: Mask,
    limit: int,
    now: float,
    without: frozenset[str] = frozenset(),
    english_embedder: bool = False,
    baseline: float = 0.0,
    multilingual: Vectors | None = None,
    told: Sequence[Told] = (),
) -> list[Ranked]:
    """The best `limit` visible memory versions, best first. `without` names `STAGES` to switch off.

    `english_embedder` says that the vectors are from a model that reads only the Latin script.
    `baseline` is what `measure_baseline` gives for that model. `multilingual` is the query's vector for
    the parts that the multilingual model embedded.
    """
    if limit < 1 or not visible.any():
        return []
    view = View(corpus, visible)
    read = Query.read(query, vector, now, english_embedder, baseline, multilingual, view.utc_offset)
    read = read if "names" in without else with_other_names(view, read)
    return best_hits(view, read, score(view, read, without, told), limit)


def best_hits(view: View, query: Query, scored: Scored, limit: int) -> list[Ranked]:
    is_answered = has_answer(view, query, scored)
    return [
        Ranked(
            version,
            int(view.corpus.ids.values[row]),
            float(scored.total[row]),
            *explain(view, query, scored, row),
            is_answered and is_relevant(view, scored, row, runner_up=place < RUNNERS_UP),
        )
        for place, (version, row) in enumerate(_best_parts(view, scored.total, limit))
    ]


def _best_parts(view: View, scores: Scores, limit: int) -> list[tuple[int, int]]:
    """The best versions, each with its best row."""
    rows = view.visible.nonzero()[0]
    count = 2 * limit
    while True:
        best = rows[best_rows(scores[rows], count)]
        versions = view.corpus.versions.values[best]
        firsts = np.sort(np.unique(versions, return_index=True)[1])[:limit]
        if len(firsts) == limit or count >= len(rows):
            return list(zip(versions[firsts].tolist(), best[firsts].tolist(), strict=True))
        count *= 8
