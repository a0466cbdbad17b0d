"""Runs the stages in order, and keeps what each gave so that a hit can be explained."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from graphmem.recall import conversation, stages, weights
from graphmem.recall.query import Query
from graphmem.recall.sentences import SentenceMatches, Sentences
from graphmem.recall.spreading import Trail, spread
from graphmem.recall.updates import updating
from graphmem.recall.view import View


class Scored:
    """The `total` for each row of a view that has some visible, and the evidence behind it."""

    def __init__(
        self, view: View, query: Query, without: Collection[str], users: Sequence[SentenceMatches]
    ) -> None:
        self.view, self.query = view, query
        nothing = view.zeros()
        self.matches = [] if "keywords" in without else stages.match_terms(view, query)
        self.shares = stages.keywords(view, self.matches)  # Of the query, as are those `borrowed`.
        self.similarity = nothing if "vectors" in without else stages.vectors(view, query)
        self.named = nothing if "names" in without else stages.names(view, query)
        self.implied = nothing if "graph" in without else stages.implied(view, query)
        self.timely = nothing if "time" in without else stages.timeliness(view, query)
        self.borrowed = self.updates = nothing
        self.trails: dict[int, Trail] = {}
        scale = 1 / max(float(self.shares.max()), weights.FULL_MATCH)
        direct = self.similarity + weights.KEYWORDS * scale * self.shares
        total = direct + self.named + self.implied

        people, assisted = conversation.turns(view)
        sentences = Sentences(view, () if "sentences" in without else users, excluded=people)
        self.best_sentence = sentences.best
        assisted &= ~sentences.is_users
        if "conversation" not in without and people.any():
            self.borrowed = conversation.borrowed_terms(view, self.matches) * people
            total += (
                conversation.between_people(view, direct, scale * self.shares, scale * self.borrowed) * people
            )
        if "conversation" not in without and assisted.any():
            total += conversation.with_assistant(view, query, direct) * assisted
        if "speaker" not in without:
            total += conversation.other_speakers(view, query)
        if sentences.is_users.any():
            total += sentences.gains(query, direct)
        if "time" not in without:
            total += stages.time_gains(view, query, self.timely, total)
            total += stages.of_another_time(view, query, self.timely, total)
        if {"topic", "vectors"}.isdisjoint(without) and people.any():
            total += conversation.topic(view, query, people, total, self.similarity)
        if "freshness" not in without and not query.periods:
            total += stages.freshness(view, query, total)
        if "graph" not in without:
            gains, self.trails = spread(view, query, self.matches, total, self.named)
            total += gains
            total += sentences.hops(total)
        if "updates" not in without and not (query.periods or query.asks_past):
            # A user's memories have stored links instead.
            guessed = updating(view, query, self.matches, total, self.similarity) * ~sentences.is_users
            self.updates = guessed + sentences.updates(total + guessed)
        self.total = total + self.updates
