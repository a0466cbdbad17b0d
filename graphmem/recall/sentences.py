"""The sentences stage: it scores a user's own sentences, which a part's vector blurs with the reply."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW, Mask, Rows, Scores, best_rows
from graphmem.recall.conversation import thread_lift
from graphmem.recall.part import Trait
from graphmem.recall.query import Query
from graphmem.recall.view import View


class SentenceMatches(Protocol):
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
    """Users' `SentenceMatches`, laid out by the rows of a view. The `excluded` rows gain nothing."""

    def __init__(self, view: View, users: Sequence[SentenceMatches], excluded: Mask) -> None:
        self._view, self._users, versions = view, users, view.versions
        self.best, self._prior = view.zeros(), view.zeros()
        self.is_users: Mask = np.zeros(len(versions), np.bool_)
        self._is_said = self.is_users.copy()
        for user in (user for user in users if len(user.versions)):
            places = user.versions.searchsorted(versions).clip(max=len(user.versions) - 1)
            is_theirs = (user.versions[places] == versions) & view.visible
            # A message opens its version. The later parts are mostly the reply.
            said = is_theirs & ~np.isnan(user.best[places]) & (versions != np.r_[NO_ROW, versions[:-1]])
            self.best[said], self._prior[said] = user.best[places[said]], user.prior[places[said]]
            self.is_users |= is_theirs & ~excluded
            self._is_said |= said & ~excluded

    def gains(self, query: Query, direct: Scores) -> Scores:
        """Part of a message's score is its best sentence's. It also gains from its thread."""
        view = self._view
        mixed = direct + weights.SENTENCE * (self.best + weights.SENTENCE_OFFSET - direct) * self._is_said
        own = (np.maximum(mixed, direct) if query.asks_assistant else mixed).astype(np.float32)
        before, after = view.scores_at(view.previous, own), view.scores_at(view.next, own)
        near = np.maximum(weights.FROM_BEFORE * (before - own), weights.FROM_AFTER * (after - own))
        scores = own + np.maximum(near, weights.FROM_THREAD * thread_lift(view, own)).clip(0)
        scores += self._prior * (weights.FOR_ADVICE if query.wants_advice else 1)
        is_reply = view.are(Trait.TO_OR_FROM_ASSISTANT) & ~self._is_said
        scores -= weights.REPLY_LOSS * is_reply * (not query.asks_assistant)
        return np.asarray((scores - direct) * self.is_users, np.float32)

    def hops(self, scores: Scores) -> Scores:
        """A gain for messages like the best ones, by meaning or by a rare word such as a name."""
        view, gains = self._view, self._view.zeros()
        if not self._is_said.any():
            return gains
        pool = best_rows(np.where(self._is_said, scores, -np.inf), weights.HOP_POOL)
        vectors, multilingual = view.vectors(pool), view.are(Trait.MULTILINGUAL)[pool]
        for place, seed in enumerate(pool[: weights.HOP_SEEDS]):
            if not self._is_said[seed] or scores[seed] <= 0:
                break
            like, version = view.zeros(), int(view.versions[seed])
            alike = np.einsum("ij,j->i", vectors, vectors[place]) * (multilingual == multilingual[place])
            like[pool] = weights.HOP_MEANING * (alike - np.median(alike)).clip(0)
            holders = [view.rows(term) for user in self._users for term in user.terms_of(version)]
            shared = view.zeros()
            for rows in (rows for rows in holders if 1 < len(rows) <= weights.HOP_COMMON):
                shared[rows] += view.rarity(len(rows)) ** 2
            like += weights.HOP_WORDS * shared / np.sqrt((4 + view.lengths) * (4 + view.lengths[seed]))
            # Nothing is lifted past what it was reached from.
            room = (scores[seed] - scores - weights.JUST_ABOVE).clip(0)
            np.maximum(gains, np.minimum(like * scores[seed] / scores[pool[0]], room), out=gains)
        return np.asarray(gains * self._is_said, np.float32)

    def updates(self, scores: Scores) -> Scores:
        """The gain that puts each version just above what it replaces. Nothing is hidden."""
        lifted, versions = scores.copy(), self._view.versions
        for old, new in (pair for user in self._users for pair in user.replaced()):
            outdated, later = (((versions == each) & self._view.visible).nonzero()[0] for each in (old, new))
            if old != new and len(outdated) and len(later):
                lifted[later[0]] = max(lifted[later[0]], lifted[outdated].max() + weights.JUST_ABOVE)
        return lifted - scores


def candidate_versions(users: Sequence[SentenceMatches]) -> list[int]:
    """The versions that a working set must have for this stage."""
    versions = []
    for user in users:
        versions += user.versions[best_rows(np.nan_to_num(user.best), weights.SENTENCE_POOL)].tolist()
        versions += [new for _, new in user.replaced()]
    return versions
