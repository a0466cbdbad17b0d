"""The updates stage: a newer claim goes just above the one that it seems to replace. Nothing is hidden."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW, Scores, best_rows
from graphmem.recall.names import name_key, name_terms
from graphmem.recall.query import Query
from graphmem.recall.stages import Match, zeros
from graphmem.recall.traits import Trait
from graphmem.recall.user_messages import JUST_ABOVE
from graphmem.recall.view import View


def updating(
    view: View, query: Query, matches: Sequence[Match], scores: Scores, similarity: Scores
) -> Scores:
    """The gain that puts each of the best claims above what it replaces."""
    gains, corpus = zeros(view), view.corpus
    rows = best_rows(np.where(view.visible, scores, -np.inf), min(view.total, weights.UPDATE_POOL))
    rows = rows[view.visible[rows]]
    rows = rows[np.lexsort((corpus.versions.values[rows], corpus.at.values[rows]))]
    claim, change, assisted, by_assistant, multilingual = (
        corpus.are(trait)[rows]
        for trait in (
            Trait.CLAIM,
            Trait.CHANGE,
            Trait.TO_OR_FROM_ASSISTANT,
            Trait.BY_ASSISTANT,
            Trait.MULTILINGUAL,
        )
    )
    if query.looks_back or query.asks_when or not claim.any():
        return gains
    # In each table, the row is the earlier part and the column is the claim that may replace it.
    at, speakers, vectors = corpus.at.values[rows], corpus.speakers.values[rows], corpus.vectors_of(rows)
    baseline = np.where(multilingual, weights.MULTILINGUAL_BASELINE, query.baseline)
    alike = (vectors @ vectors.T - baseline) / (1 - baseline) * (multilingual[:, None] == multilingual)
    has = np.array([np.isin(rows, match.rows) for match in matches], np.float32).reshape(-1, len(rows))
    lacks = has.T @ (1 - has)
    named = [_named(view, query, row) for row in rows]
    names = np.array([[match.term in each for each in named] for match in matches], np.float32)
    same_names = names.reshape(has.shape).T @ (1 - has) == 0
    behind = similarity[rows, None] - similarity[rows]
    restates = (
        (at[:, None] < at)
        & (lacks == 0)
        & has.any(axis=0)
        & (alike >= weights.RESTATES)
        & (behind <= weights.RESTATES_BEHIND)
    )
    announces = (
        np.triu(change & same_names, 1) & (alike >= weights.ANNOUNCES) & (behind <= weights.ANNOUNCES_BEHIND)
    )
    one_voice = (speakers[:, None] == speakers) | (speakers[:, None] == NO_ROW) | (speakers == NO_ROW)
    replaces = (restates & ~corpus.are(Trait.ASKS)[rows] | announces) & claim[:, None] & one_voice
    # An assistant that repeats a fact is never a better source than its user, whenever it spoke.
    echoes = assisted & ~claim & ~corpus.are(Trait.PREFERENCE)[rows] & (not query.asks_assistant)
    replaces |= (
        (echoes & (by_assistant | (speakers == NO_ROW)))[:, None] & (alike >= weights.ECHOES) & (lacks == 0)
    )
    replaces &= claim & (corpus.versions.values[rows, None] != corpus.versions.values[rows])
    lifted = scores[rows]
    for place in replaces.any(axis=0).nonzero()[0]:
        lifted[place] = max(lifted[place], lifted[replaces[:, place]].max() + JUST_ABOVE)
    gains[rows] = lifted - scores[rows]
    return gains


def _named(view: View, query: Query, row: int) -> set[str]:
    """The terms of the row's proper names that the query has too. News of someone else replaces nothing."""
    entities = view.corpus.entities(row).items()
    names = (name for name, kind in entities if kind != "phrase" and name_key(name) in query.spans)
    return {term for name in names for term in name_terms(name)}
