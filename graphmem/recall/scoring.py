"""Runs the stages in order, and keeps what each gave so that a hit can be explained."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from graphmem.errors import InvalidInputError
from graphmem.recall import conversation, stages, weights
from graphmem.recall.columns import Scores
from graphmem.recall.query import Query
from graphmem.recall.spreading import Hop, spread
from graphmem.recall.updates import updating
from graphmem.recall.user_messages import Sentences, Told
from graphmem.recall.view import View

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
class Scored:
    """Each row's total, and the evidence behind it. `shares` and `borrowed` are shares of the query."""

    total: Scores
    said: Scores
    matches: Sequence[stages.Match]
    shares: Scores
    borrowed: Scores
    similarity: Scores
    named: Scores
    implied: Scores
    timely: Scores
    hops: dict[int, Hop]
    updates: Scores


def score(
    view: View, query: Query, without: frozenset[str] = frozenset(), told: Sequence[Told] = ()
) -> Scored:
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
    implied = nothing if "graph" in without else stages.implied(view, query)
    total = direct + named + implied

    borrowed, (people, assisted) = nothing, conversation.turns(view)
    sentences = Sentences(view, told if "sentences" not in without else ())
    sentences.leave_out(people)
    assisted &= ~sentences.is_users
    if "conversation" not in without and people.any():
        borrowed = conversation.borrowed_terms(view, matches) * people
        total += conversation.between_people(view, direct, scale * shares, scale * borrowed) * people
    if "conversation" not in without and assisted.any():
        total += conversation.with_assistant(view, query, direct) * assisted
    if "speaker" not in without:
        total += conversation.other_speakers(view, query)

    if "sentences" not in without and told:
        total += sentences.gains(query, direct)
    timely = nothing
    if "time" not in without:
        timely = stages.timeliness(view, query)
        total += stages.in_period(timely, total) + stages.dated(view, query, total)
        total += stages.of_another_time(view, query, timely, total)

    if without.isdisjoint({"topic", "vectors"}) and people.any():
        total += conversation.topic(view, query, people, total, similarity)

    if "freshness" not in without:
        total += stages.freshness(view, query, total)

    hops: dict[int, Hop] = {}
    if "graph" not in without:
        gains, hops = spread(view, query, matches, total, named)
        total += gains
        total += sentences.hops(total)
    updates = nothing if "updates" in without else updating(view, query, matches, total, similarity)
    updates = updates * ~sentences.is_users  # A user's memories have stored links instead.
    if "updates" not in without and not query.looks_back:
        updates = updates + sentences.updates(total + updates)
    return Scored(
        total + updates,
        sentences.best,
        matches,
        shares,
        borrowed,
        similarity,
        named,
        implied,
        timely,
        hops,
        updates,
    )
