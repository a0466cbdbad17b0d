"""Runs the stages in order, and keeps what each gave so that a hit can be explained."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from graphmem.recall import conversation, stages, weights
from graphmem.recall.query import Query
from graphmem.recall.sentences import SentenceMatches, Sentences
from graphmem.recall.spreading import Trail, spread
from graphmem.recall.updates import updating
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


class Scored:
    """The `total` for each row of a view that has some visible, and the evidence behind it."""

    def __init__(
        self, view: View, query: Query, without: Collection[str], users: Sequence[SentenceMatches]
    ) -> None:
        self.view, self.query = view, query
        on, nothing = set(STAGES).difference(without), view.zeros()
        self.matches = stages.match_terms(view, query) if "keywords" in on else []
        self.shares = stages.keywords(view, self.matches)  # Of the query, as are those `borrowed`.
        self.similarity = stages.vectors(view, query) if "vectors" in on else nothing
        self.named = stages.names(view, query) if "names" in on else nothing
        self.implied = stages.implied(view, query) if "graph" in on else nothing
        self.timely = stages.timeliness(view, query) if "time" in on else nothing
        self.borrowed = self.updates = nothing
        self.trails: dict[int, Trail] = {}
        scale = 1 / max(float(self.shares.max()), weights.FULL_MATCH)
        direct = self.similarity + weights.KEYWORDS * scale * self.shares
        total = direct + self.named + self.implied

        people, assisted = conversation.turns(view)
        sentences = Sentences(view, users if "sentences" in on else (), excluded=people)
        self.best_sentence = sentences.best
        assisted &= ~sentences.is_users
        if "conversation" in on and people.any():
            self.borrowed = conversation.borrowed_terms(view, self.matches) * people
            total += (
                conversation.between_people(view, direct, scale * self.shares, scale * self.borrowed) * people
            )
        if "conversation" in on and assisted.any():
            total += conversation.with_assistant(view, query, direct) * assisted
        if "speaker" in on:
            total += conversation.other_speakers(view, query)
        if sentences.is_users.any():
            total += sentences.gains(query, direct)
        if "time" in on:
            total += stages.time_gains(view, query, self.timely, total)
            total += stages.of_another_time(view, query, self.timely, total)
        if on >= {"topic", "vectors"} and people.any():
            total += conversation.topic(view, query, people, total, self.similarity)
        if "freshness" in on and not query.periods:
            total += stages.freshness(view, query, total)
        if "graph" in on:
            gains, self.trails = spread(view, query, self.matches, total, self.named)
            total += gains
            total += sentences.hops(total)
        if "updates" in on and not (query.periods or query.asks_past):
            # A user's memories have stored links instead.
            guessed = updating(view, query, self.matches, total, self.similarity) * ~sentences.is_users
            self.updates = guessed + sentences.updates(total + guessed)
        self.total = total + self.updates
