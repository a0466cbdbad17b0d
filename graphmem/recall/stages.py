"""The stages that judge each part by itself. Each gives one score per row, zero for hidden rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from graphmem.recall import weights
from graphmem.recall.columns import Rows, Scores
from graphmem.recall.keys import implying, mentioning, opening, titled
from graphmem.recall.names import name_terms
from graphmem.recall.query import Query
from graphmem.recall.terms import is_latin
from graphmem.recall.traits import Trait
from graphmem.recall.view import View

_MOST_TERMS = 48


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


def zeros(view: View) -> Scores:
    return np.zeros(len(view.corpus), dtype=np.float32)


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
    """BM25's reading of each term. One occurrence in a part of average length has strength 1."""
    matches = []
    for term, share in term_shares(view, query).items():
        rows, counts = view.frequencies(term)
        excess = view.corpus.lengths.values[rows] / max(1.0, view.mean_length) - 1
        damping = weights.SATURATION * (1 + weights.LENGTH_NORMALISATION * excess)
        strengths = counts * (weights.SATURATION + 1) / (counts + damping)
        matches.append(Match(term, share, rows, strengths.astype(np.float32)))
    return matches


def keywords(view: View, matches: Iterable[Match]) -> Scores:
    """BM25, as the share of the query that each row holds."""
    scores = zeros(view)
    for match in matches:
        scores[match.rows] += match.share * match.strengths
    return scores


def vectors(view: View, query: Query) -> Scores:
    """Cosine similarity to the query, on a scale where the embedder's baseline is 0."""
    cosines = view.corpus.cosines(query.vector)
    scaled = (cosines - query.baseline) * (query.weight / (1 - query.baseline))
    if (multilingual := view.corpus.are(Trait.MULTILINGUAL)).any():
        low = weights.MULTILINGUAL_BASELINE
        theirs = (
            0 if query.multilingual is None else (view.corpus.cosines(query.multilingual) - low) / (1 - low)
        )
        scaled = np.where(multilingual, theirs, scaled)
    return np.asarray(scaled * view.visible, dtype=np.float32)


def names(view: View, query: Query) -> Scores:
    """A gain for parts whose title the query names, and a small one for those with an entity it names."""
    scores = zeros(view)
    for name in _longest(query, [name for name in query.spans if view.count(*titled(name))]):
        start, end = query.spans[name]
        in_longer_name = {start - 1, end} & query.capitalised - {0}
        in_lower_case = query.capitalised and query.capitalised.isdisjoint(range(start, end))
        rarity = min(1.0, sum(view.rarity(view.count(term)) for term in name_terms(name)))
        share = weights.PASSING_NAME if in_longer_name or in_lower_case else 1.0
        rows = view.rows(titled(name))
        scores[rows] = np.maximum(scores[rows], weights.NAMED_TITLE * rarity * share)
    for name in _longest(query, [name for name in query.spans if view.count(*opening(name))]):
        holders = max(len(view.rows(name_terms(name))), view.count(*opening(name)))
        rows = view.rows(opening(name))
        scores[rows] = np.maximum(scores[rows], weights.NAMED_OPENING * view.rarity(holders) ** 2)
    for name in _longest(query, [name for name in query.spans if view.count(*mentioning(name))]):
        scores[view.rows(mentioning(name))] += weights.NAMED_ENTITY * view.rarity(
            view.count(*mentioning(name))
        )
    return scores


def implied(view: View, query: Query) -> Scores:
    """A gain for parts that the ontology links to a term in the query. A broad term gives less."""
    scores = zeros(view)
    for name in _longest(query, [name for name in query.spans if view.count(*implying(name))]):
        rarity = view.rarity(view.count(*implying(name)))
        scores[view.rows(implying(name))] += weights.IMPLIED * (1 + rarity) / 2
    return scores


def _longest(query: Query, found: Sequence[str]) -> list[str]:
    """Drop the names that lie inside another: "York" in "New York"."""
    spans = [query.spans[name] for name in found]
    return [
        name
        for name, (start, end) in zip(found, spans, strict=True)
        if sum(first <= start and end <= last for first, last in set(spans)) == 1
    ]


def timeliness(view: View, query: Query) -> Scores:
    """1 for parts from a period that the query names; less for those soon after it or that mention it."""
    corpus, scores = view.corpus, zeros(view)
    if not query.periods:
        return scores
    starts, ends = np.array(query.periods).T
    ends = np.maximum.accumulate(ends)
    latest_begun = starts.searchsorted(corpus.period_ends.values) - 1
    overlaps = (latest_begun >= 0) & (corpus.period_starts.values < ends[latest_begun])
    scores[corpus.period_rows.values[overlaps]] = weights.MENTIONS_PERIOD
    is_day = corpus.period_ends.values - corpus.period_starts.values <= weights.DAY
    scores[corpus.period_rows.values[overlaps & is_day & (ends - starts <= weights.DAY)[latest_begun]]] = (
        weights.NAMES_THE_DAY
    )
    local = corpus.at.values + corpus.utc_offsets.values
    latest_begun = starts.searchsorted(local, side="right") - 1
    # People tell of an event in the days after it.
    delay = ((local - ends[latest_begun]) / weights.TOLD_WITHIN).clip(0, 50).astype(np.float32)
    told = np.exp(-delay) * np.where(delay > 0, weights.SOON_AFTER, 1).astype(np.float32)
    np.maximum(scores, told * (latest_begun >= 0), out=scores)
    scores *= view.visible
    return scores


def in_period(timely: Scores, scores: Scores) -> Scores:
    """A gain that grows with the score, so that "today" does not lift all of today's notes over an answer."""
    gains: Scores = timely * (weights.IN_PERIOD + weights.IN_PERIOD_SHARE * scores.clip(0, 1))
    return gains


def of_another_time(view: View, query: Query, timely: Scores, scores: Scores) -> Scores:
    """When the query names today or a day beside it, a loss for parts that speak of some other time."""
    losses = zeros(view)
    if len(query.periods) == 1 and all(abs(end - query.now) <= 2 * weights.DAY for end in query.periods[0]):
        rows = view.corpus.period_rows.values
        losses[rows] = (
            -weights.OTHER_TIME * np.maximum(0, scores[rows]) * (timely[rows] < weights.MENTIONS_PERIOD)
        )
    return losses


def dated(view: View, query: Query, scores: Scores) -> Scores:
    """When the query asks when, a gain in proportion to their score for parts that mention a time."""
    gains = zeros(view)
    if query.asks_when:
        rows = view.corpus.period_rows.values
        gains[rows] = weights.ANSWERS_WHEN * np.maximum(0, scores[rows])
    return gains


def freshness(view: View, query: Query, scores: Scores) -> Scores:
    """A loss that grows with age toward a small share of the score, unless the query names a time."""
    if query.periods:
        return zeros(view)
    half_lives = (query.now - view.corpus.at.values).astype(np.float32) / view.corpus.half_lives.values
    losses: Scores = weights.FRESHNESS * (np.exp2(-half_lives.clip(0, 50)) - 1) * np.maximum(0, scores)
    return losses
