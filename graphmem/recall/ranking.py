"""Ranks the memories in a view against a query."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from graphmem.recall.columns import Rows, best_rows
from graphmem.recall.explain import explain
from graphmem.recall.other_names import add_other_names
from graphmem.recall.query import Query
from graphmem.recall.relevance import has_answer, is_relevant
from graphmem.recall.scoring import Scored
from graphmem.recall.sentences import SentenceMatches
from graphmem.recall.view import View
from graphmem.recall.weights import RUNNERS_UP

STAGES = (
    "keywords",
    "vectors",
    "names",
    "conversation",
    "speaker",
    "time",
    "topic",
    "sentences",
    "freshness",
    "graph",
    "updates",
)
"""The names that `without` takes."""


@dataclass(frozen=True, slots=True)
class Ranked:
    """A memory version, found by its best part. The other fields are those of `Hit`."""

    version: int
    part: int
    score: float
    via: tuple[str, ...]
    path: tuple[str, ...]
    relevant: bool


def rank(
    view: View, query: Query, limit: int, without: Collection[str] = (), users: Sequence[SentenceMatches] = ()
) -> list[Ranked]:
    """The best `limit` visible versions, best first. `without` names `STAGES` to switch off."""
    if not view.total:
        return []
    query.read_periods(view.utc_offset)
    if "names" not in without:
        add_other_names(view, query)
    return best_hits(Scored(view, query, without, users), limit)


def best_hits(scored: Scored, limit: int) -> list[Ranked]:
    is_answered = has_answer(scored)
    return [
        Ranked(
            int(scored.view.versions[row]),
            int(scored.view.ids[row]),
            float(scored.total[row]),
            *explain(scored, row),
            is_answered and is_relevant(scored, row, runner_up=place < RUNNERS_UP),
        )
        for place, row in enumerate(_best_parts(scored, limit).tolist())
    ]


def _best_parts(scored: Scored, limit: int) -> Rows:
    """The best row of each of the best versions."""
    rows = scored.view.visible.nonzero()[0]
    count = 2 * limit
    while True:
        best = rows[best_rows(scored.total[rows], count)]
        firsts = np.sort(np.unique(scored.view.versions[best], return_index=True)[1])[:limit]
        if len(firsts) == limit or count >= len(rows):
            return best[firsts]
        count *= 8
