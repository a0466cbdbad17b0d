"""The updates stage: a newer claim goes just above the one that it seems to replace. Nothing is hidden."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from graphmem.recall import weights
from graphmem.recall.columns import Scores, best_rows
from graphmem.recall.corpus import NO_SPEAKER
from graphmem.recall.names import name_key, name_terms
from graphmem.recall.part import Trait
from graphmem.recall.query import Query
from graphmem.recall.stages import Match
from graphmem.recall.view import View


def updating(
    view: View, query: Query, matches: Sequence[Match], scores: Scores, similarity: Scores
) -> Scores:
    """The gain that puts each of the best claims above what it replaces."""
    gains = view.zeros()
    rows = best_rows(np.where(view.visible, scores, -np.inf), min(view.total, weights.UPDATE_POOL))
    rows = rows[view.visible[rows]]
    rows = rows[np.lexsort((view.versions[rows], view.at[rows]))]
    are = {trait: view.are(trait)[rows] for trait in Trait}
    claim, multilingual = are[Trait.CLAIM], are[Trait.MULTILINGUAL]
    if query.asks_when or not claim.any():
        return gains
    # In each table, the row is the earlier part and the column is the claim that may replace it.
    at, speakers, vectors = view.at[rows], view.speakers[rows], view.vectors(rows)
    baseline = np.where(multilingual, weights.MULTILINGUAL_BASELINE, query.baseline)
    alike = (vectors @ vectors.T - baseline) / (1 - baseline) * (multilingual[:, None] == multilingual)
    behind = similarity[rows, None] - similarity[rows]
    terms = [{match.term for match in matches if match.is_in(row)} for row in rows]
    names = [_named(view, query, row) & {match.term for match in matches} for row in rows]
    same_terms = np.array([[earlier <= later for later in terms] for earlier in terms])
    same_names = np.array([[earlier <= later for later in terms] for earlier in names])
    restates = (at[:, None] < at) & same_terms & np.array([*map(bool, terms)]) & ~are[Trait.ASKS]
    restates &= (alike >= weights.RESTATES) & (behind <= weights.RESTATES_BEHIND)
    announces = np.triu(are[Trait.CHANGE] & same_names, 1)
    announces &= (alike >= weights.ANNOUNCES) & (behind <= weights.ANNOUNCES_BEHIND)
    unnamed = speakers == NO_SPEAKER
    same_speaker = (speakers[:, None] == speakers) | unnamed[:, None] | unnamed
    replaces = (restates | announces) & claim[:, None] & same_speaker
    if not query.asks_assistant:
        # An assistant that repeats a fact is never a better source than its user, whenever it spoke.
        echoes = are[Trait.TO_OR_FROM_ASSISTANT] & (are[Trait.BY_ASSISTANT] | unnamed)
        echoes &= ~claim & ~are[Trait.PREFERENCE]
        replaces |= echoes[:, None] & (alike >= weights.ECHOES) & same_terms
    replaces &= claim & (view.versions[rows, None] != view.versions[rows])
    lifted = scores[rows]
    for place in replaces.any(axis=0).nonzero()[0]:
        lifted[place] = max(lifted[place], lifted[replaces[:, place]].max() + weights.JUST_ABOVE)
    gains[rows] = lifted - scores[rows]
    return gains


def _named(view: View, query: Query, row: int) -> set[str]:
    """The terms of the row's proper names that the query has too. News of someone else replaces nothing."""
    entities = view.entities(row).items()
    names = (name for name, kind in entities if kind != "phrase" and name_key(name) in query.spans)
    return {term for name in names for term in name_terms(name)}
