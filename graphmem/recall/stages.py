"""The stages that judge each part by itself. Each gives one score per row, zero for hidden rows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from graphmem.recall import weights
from graphmem.recall.columns import Rows, Scores
from graphmem.recall.keys import IMPLIED, MENTION, OPENING, TITLE
from graphmem.recall.names import name_terms
from graphmem.recall.part import Trait
from graphmem.recall.query import Query
from graphmem.recall.terms import is_latin
from graphmem.recall.view import View
from graphmem.values import KINDS

_MOST_TERMS = 48
_HALF_LIVES = np.array([weights.HALF_LIFE[kind] for kind in KINDS], np.float32)


@dataclass(frozen=True, slots=True)
class Match:
    """One term of the query: its share of the query, and how strongly each row has it."""

    term: str
    share: float
    rows: Rows
    strengths: Scores

    def is_in(self, row: int) -> bool:
        place = self.rows.searchsorted(row)
        return bool(place < len(self.rows) and self.rows[place] == row)


def term_shares(view: View, query: Query) -> dict[str, float]:
    """The rarest query terms that some part has, each with its share of the whole query's rarity."""
    emphasis = {term: 1.0 if term in query.focus else weights.PREAMBLE for term in query.terms}
    known = {
        term: each * view.rarity(count) for term, each in emphasis.items() if (count := view.count(term))
    }
    whole = sum(known.values()) + sum(
        each * (weights.UNKNOWN_PAIR if len(term) == 2 and not is_latin(term) else 1)
        for term, each in emphasis.items()
        if term not in known
    )
    return {term: known[term] / whole for term in sorted(known, key=lambda term: -known[term])[:_MOST_TERMS]}


def match_terms(view: View, query: Query) -> list[Match]:
    """Each term's BM25 strength in each row. One occurrence in a part of average length has strength 1."""
    matches = []
    for term, share in term_shares(view, query).items():
        rows, counts = view.frequencies(term)
        excess = view.lengths[rows] / max(1.0, view.mean_length) - 1
        damping = weights.SATURATION * (1 + weights.LENGTH_NORMALISATION * excess)
        strengths = counts * (weights.SATURATION + 1) / (counts + damping)
        matches.append(Match(term, share, rows, strengths.astype(np.float32)))
    return matches


def keywords(view: View, matches: Iterable[Match]) -> Scores:
    """BM25, as the share of the query that each row holds."""
    scores = view.zeros()
    for match in matches:
        scores[match.rows] += match.share * match.strengths
    return scores


def vectors(view: View, query: Query) -> Scores:
    """Cosine similarity to the query, on a scale where the embedder's baseline is 0."""
    cosines = view.cosines(query.vector)
    scaled = (cosines - query.baseline) * (query.similarity_weight / (1 - query.baseline))
    if (multilingual := view.are(Trait.MULTILINGUAL)).any():
        low = weights.MULTILINGUAL_BASELINE
        theirs = 0 if query.multilingual is None else (view.cosines(query.multilingual) - low) / (1 - low)
        scaled = np.where(multilingual, theirs, scaled)
    return np.asarray(scaled * view.visible, dtype=np.float32)


def names(view: View, query: Query) -> Scores:
    """A gain for parts whose title the query names, and a small one for those with an entity it names."""
    scores = view.zeros()
    for name, rows, _ in _named(view, query, TITLE):
        start, end = query.spans[name]
        in_longer_name = {start - 1, end} & query.capitalised - {0}
        in_lower_case = query.capitalised and query.capitalised.isdisjoint(range(start, end))
        rarity = min(1.0, sum(view.rarity(view.count(term)) for term in name_terms(name)))
        share = weights.PASSING_NAME if in_longer_name or in_lower_case else 1.0
        scores[rows] = np.maximum(scores[rows], weights.NAMED_TITLE * rarity * share)
    for name, rows, count in _named(view, query, OPENING):
        holders = max(len(view.rows(*name_terms(name))), count)
        scores[rows] = np.maximum(scores[rows], weights.NAMED_OPENING * view.rarity(holders) ** 2)
    for _, rows, count in _named(view, query, MENTION):
        scores[rows] += weights.NAMED_ENTITY * view.rarity(count)
    return scores


def implied(view: View, query: Query) -> Scores:
    """A gain for parts that the ontology links to a term in the query. A broad term gives less."""
    scores = view.zeros()
    for _, rows, count in _named(view, query, IMPLIED):
        scores[rows] += weights.IMPLIED * (1 + view.rarity(count)) / 2
    return scores


def _named(view: View, query: Query, prefix: str) -> list[tuple[str, Rows, int]]:
    """The query's longest names ("New York", not "York") with this prefix, and their rows and counts."""
    found = {name: span for name, span in query.spans.items() if view.count(prefix + name)}
    return [
        (name, view.rows(prefix + name), view.count(prefix + name))
        for name, (start, end) in found.items()
        if sum(first <= start and end <= last for first, last in set(found.values())) == 1
    ]


def timeliness(view: View, query: Query) -> Scores:
    """1 for parts from a period that the query names; less for those soon after it or that mention it."""
    scores, mentioned = view.zeros(), view.periods
    if not query.periods:
        return scores
    starts, ends = np.array(query.periods).T
    ends = np.maximum.accumulate(ends)
    latest_begun = starts.searchsorted(mentioned["end"]) - 1
    overlaps = (latest_begun >= 0) & (mentioned["start"] < ends[latest_begun])
    scores[mentioned["row"][overlaps]] = weights.MENTIONS_PERIOD
    both_days = (
        np.maximum(mentioned["end"] - mentioned["start"], (ends - starts)[latest_begun]) <= weights.DAY
    )
    scores[mentioned["row"][overlaps & both_days]] = weights.NAMES_THE_DAY
    local = view.at + view.utc_offsets
    latest_begun = starts.searchsorted(local, side="right") - 1
    # People tell of an event in the days after it.
    delay = ((local - ends[latest_begun]) / weights.TOLD_WITHIN).clip(0, 50).astype(np.float32)
    told = np.exp(-delay) * np.where(delay > 0, weights.SOON_AFTER, 1).astype(np.float32)
    np.maximum(scores, told * (latest_begun >= 0), out=scores)
    scores *= view.visible
    return scores


def time_gains(view: View, query: Query, timely: Scores, scores: Scores) -> Scores:
    """A gain that grows with the score, so that "today" does not lift all of today's notes over an answer."""
    gains: Scores = timely * (weights.IN_PERIOD + weights.IN_PERIOD_SHARE * scores.clip(0, 1))
    if query.asks_when:  # Then any time that a part mentions may be the answer.
        rows = view.periods["row"]
        gains[rows] += weights.ANSWERS_WHEN * np.maximum(0, scores[rows])
    return gains


def of_another_time(view: View, query: Query, timely: Scores, scores: Scores) -> Scores:
    """When the query names today or a day beside it, a loss for parts that speak of some other time."""
    losses = view.zeros()
    if len(query.periods) == 1 and all(abs(end - query.now) <= 2 * weights.DAY for end in query.periods[0]):
        rows = view.periods["row"]
        rows = rows[timely[rows] < weights.MENTIONS_PERIOD]
        losses[rows] = -weights.OTHER_TIME * np.maximum(0, scores[rows])
    return losses


def freshness(view: View, query: Query, scores: Scores) -> Scores:
    """A loss that grows with age toward a small share of the score."""
    half_lives = (query.now - view.at).astype(np.float32) / _HALF_LIVES[view.kinds]
    losses: Scores = weights.FRESHNESS * (np.exp2(-half_lives.clip(0, 50)) - 1) * np.maximum(0, scores)
    return losses
