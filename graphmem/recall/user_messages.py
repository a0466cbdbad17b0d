"""The stages that read a user's own sentences, which a part's vector blurs with the reply."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW, Mask, Rows, Scores, best_rows
from graphmem.recall.conversation import thread_lift
from graphmem.recall.query import Query
from graphmem.recall.stages import zeros
from graphmem.recall.traits import Trait
from graphmem.recall.view import View

JUST_ABOVE = 1e-3


class Told(Protocol):
    """What a query finds in one user's sentences. Each array has an entry for each of `versions`."""

    versions: Rows
    """In rising order."""
    best: Scores
    """The relevance of its best sentence, or NaN if no person speaks in it."""
    prior: Scores
    """What it gains whatever is asked, for telling something that lasts."""

    def replaced(self) -> Sequence[tuple[int, int]]:
        """Relevant versions, each with a later one that seems to replace it."""

    def terms_of(self, version: int) -> set[str]: ...


class Sentences:
    """The same, for each row of a view."""

    def __init__(self, view: View, told: Sequence[Told]) -> None:
        self._view, self._told, versions = view, told, view.corpus.versions.values
        self.is_users: Mask = np.zeros(len(versions), np.bool_)
        self.best, self._prior = zeros(view), zeros(view)
        self._is_said = self.is_users.copy()
        for each in (each for each in told if len(each.versions)):
            places = each.versions.searchsorted(versions).clip(max=len(each.versions) - 1)
            is_its = (each.versions[places] == versions) & view.visible
            # A message opens its version. The later parts are mostly the reply.
            said = is_its & ~np.isnan(each.best[places]) & (versions != np.r_[NO_ROW, versions[:-1]])
            self.best[said], self._prior[said] = each.best[places[said]], each.prior[places[said]]
            self.is_users |= is_its
            self._is_said |= said

    def leave_out(self, rows: Mask) -> None:
        """Talk between people has stages of its own."""
        self.is_users &= ~rows
        self._is_said &= ~rows

    def gains(self, query: Query, direct: Scores) -> Scores:
        """Part of a message's score is its best sentence's. It also gains from its thread."""
        view, threads = self._view, self._view.corpus.threads
        mixed = direct + weights.SENTENCE * (self.best + weights.SENTENCE_OFFSET - direct) * self._is_said
        own = (np.maximum(mixed, direct) if query.asks_assistant else mixed).astype(np.float32)
        padded: Scores = np.append(own * view.visible, np.float32(0))
        before, after = padded[threads.previous.values], padded[threads.next.values]
        near = np.maximum(weights.FROM_BEFORE * (before - own), weights.FROM_AFTER * (after - own))
        scores = (
            own
            + np.maximum(near, weights.FROM_THREAD * thread_lift(view, own)).clip(0)
            + self._prior * (weights.FOR_ADVICE if query.wants_advice else 1)
        )
        is_reply = view.corpus.are(Trait.TO_OR_FROM_ASSISTANT) & ~self._is_said
        scores -= weights.REPLY_LOSS * is_reply * (not query.asks_assistant)
        return np.asarray((scores - direct) * self.is_users, np.float32)

    def hops(self, scores: Scores) -> Scores:
        """A gain for messages like the best ones, by meaning or by a rare word such as a name."""
        view, gains = self._view, zeros(self._view)
        seeds = [
            row
            for row in best_rows(scores * self._is_said, weights.HOP_SEEDS).tolist()
            if self._is_said[row] and scores[row] > 0
        ]
        multilingual, lengths = view.corpus.are(Trait.MULTILINGUAL), view.corpus.lengths.values
        pool = (
            best_rows(np.where(self._is_said, scores, -np.inf), weights.HOP_POOL)
            if seeds
            else np.zeros(0, np.intp)
        )
        vectors = view.corpus.vectors_of(pool)
        for seed in seeds:
            like, version = zeros(view), int(view.corpus.versions.values[seed])
            alike = np.einsum("ij,j->i", vectors, view.corpus.vectors_of(np.array([seed]))[0]) * (
                multilingual[pool] == multilingual[seed]
            )
            like[pool] = weights.HOP_MEANING * (alike - np.median(alike)).clip(0)
            holders = [view.frequencies(term)[0] for each in self._told for term in each.terms_of(version)]
            shared = zeros(view)
            for rows in (rows for rows in holders if 1 < len(rows) <= weights.HOP_COMMON):
                shared[rows] += view.rarity(len(rows)) ** 2
            like += weights.HOP_WORDS * shared / np.sqrt((4 + lengths) * (4 + lengths[seed]))
            # Nothing is lifted past what it was reached from.
            like = np.minimum(
                like * scores[seed] / scores[seeds[0]], (scores[seed] - scores - JUST_ABOVE).clip(0)
            )
            np.maximum(gains, like, out=gains)
        return np.asarray(gains * self._is_said, np.float32)

    def updates(self, scores: Scores) -> Scores:
        """The gain that puts each version just above what it replaces. Nothing is hidden."""
        lifted, versions = scores.copy(), self._view.corpus.versions.values
        for old, new in (pair for each in self._told for pair in each.replaced()):
            outdated, later = (((versions == each) & self._view.visible).nonzero()[0] for each in (old, new))
            if old != new and len(outdated) and len(later):
                lifted[later[0]] = max(lifted[later[0]], lifted[outdated].max() + JUST_ABOVE)
        return lifted - scores


def candidates(told: Sequence[Told]) -> list[int]:
    """The versions that a ranking on a working set must have."""
    best = (each.versions[best_rows(np.nan_to_num(each.best), weights.TOLD_POOL)].tolist() for each in told)
    return [*(v for some in best for v in some), *(new for each in told for _, new in each.replaced())]
