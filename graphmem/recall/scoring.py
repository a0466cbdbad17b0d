"""Runs the stages in order, and keeps what each gave so that a hit can be explained."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from graphmem.errors import InvalidInputError
from graphmem.recall import conversation, stages, weights
from graphmem.recall.columns import Scores
from graphmem.recall.query import Query
from graphmem.recall.spreading import Hop, spread
from graphmem.recall.view import View

STAGES = (
    "keywords",
    "vectors",
    "names",
    "conversation",
    "speaker",
    "time",
    "topic",
    "feedback",
    "graph",
    "freshness",
)


@dataclass(frozen=True, slots=True)
class Scored:
    """Each row's total, and the evidence behind it. `shares` and `borrowed` are shares of the query."""

    total: Scores
    matches: Sequence[stages.Match]
    shares: Scores
    borrowed: Scores
    similarity: Scores
    named: Scores
    timely: Scores
    hops: dict[int, Hop]


def score(view: View, query: Query, without: frozenset[str] = frozenset()) -> Scored:
    """Score every row of a view that has at least one visible."""
    if unknown := without.difference(STAGES):
        raise InvalidInputError(f"There is no stage {min(unknown)!r}. The stages are {', '.join(STAGES)}.")
    nothing = stages.zeros(view)
    matches = [] if "keywords" in without else stages.match_terms(view, query)
    shares = stages.keywords(view, matches)
    scale = 1 / max(float(shares.max()), weights.FULL_MATCH)
    similarity = nothing if "vectors" in without else stages.vectors(view, query)
    direct = similarity + weights.KEYWORDS * scale * shares
    named = nothing if "names" in without else stages.names(view, query)
    total = direct + named

    borrowed = nothing
    if "conversation" not in without and len(view.corpus.threads):
        borrowed = conversation.borrowed_terms(view, matches)
        total += weights.BORROWED_TERMS * scale * borrowed
        # The lift halves what sets a turn apart in its thread, and its own words must count in full.
        total += weights.OWN_TERMS * scale * shares * conversation.turns(view)
        total += conversation.thread_lift(view, direct)
        total += conversation.replies(view, direct) + conversation.substance(view)
    if "speaker" not in without:
        total += conversation.other_speakers(view, query)

    timely = nothing
    if "time" not in without:
        timely = stages.timeliness(view, query)
        total += stages.in_period(timely, total) + stages.dated(view, query, total)

    if without.isdisjoint({"topic", "vectors"}) and len(view.corpus.threads):
        total += conversation.topic(view, query, total, similarity)
    if "feedback" not in without and len(view.corpus.threads):
        total += conversation.feedback(view, total)

    hops: dict[int, Hop] = {}
    if "graph" not in without:
        gains, hops = spread(view, query, matches, total, named)
        total += gains
    if "freshness" not in without:
        total += stages.freshness(view, query, total)
    return Scored(total, matches, shares, borrowed, similarity, named, timely, hops)
