"""Which statements a question gets, and which later ones must come with each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from graphmem.recall.columns import Mask, Scores
from graphmem.recall.terms import terms
from graphmem.statements.judge import Judged

SURELY_LASTING = 0.65
"""From here on a statement is in the profile. Below it, it needs to bear on the question, or spare room."""
STANDING = 0.4
RELEVANT = 0.35

# A statement's bearing on a question, and on another statement: cosine similarity, plus these.
KEYWORDS = 0.4
SUBJECT = 0.6
# What a statement is worth beside its bearing on the question.
LASTING = 0.4
CHANGE = 0.25
RECENT = 0.05
HEEDED = 0.5
BEARS_ON_STANDING = 0.3  # When not all constraints fit, what their bearing on the question counts for.
# A later statement is on an earlier one's subject from this bearing, to which a sign of change adds.
SAME_SUBJECT = 0.8
ANNOUNCES = 0.45
# A change can share no word with what it replaces. Where their subjects are alike, it gains this.
CHANGES_SUBJECT = 0.5
_FAINT_SUBJECT = 0.3  # Subjects fainter than this are not scaled up to be compared.
_KEEPS_LINKS = 500  # Of more statements than this, the links would take too much memory.


class Timeline:
    """One user's statements, oldest first, as arrays."""

    def __init__(self, statements: Sequence[Judged]) -> None:
        self._statements = statements
        self._vectors = np.array([each.vector for each in statements])
        self._subjects = np.array([each.subject for each in statements])
        strengths = np.linalg.norm(self._subjects, axis=-1, keepdims=True)
        self._directions = self._subjects / np.maximum(strengths, _FAINT_SUBJECT)
        self._multilingual = np.array([each.multilingual for each in statements])
        self.lasting, self.standing, self._change = (
            np.array([getattr(each, name) for each in statements], dtype=np.float32)
            for name in ("lasting", "standing", "change")
        )
        self._later: dict[tuple[int, bytes], list[int]] = {}
        self._all_links: dict[int, Scores] = {}
        self._rows: dict[str, list[int]] = {}
        for row, each in enumerate(statements):
            for term in each.terms:
                self._rows.setdefault(term, []).append(row)

    @property
    def in_profile(self) -> Mask:
        return self.lasting >= SURELY_LASTING

    @property
    def is_standing(self) -> Mask:
        return self.in_profile & (self.standing >= STANDING)

    def bearing(self, text: str, asked: Sequence[Judged]) -> Scores:
        """On one text, given also as each embedder in use read it."""
        return self._bearing(set(terms(text)), asked)

    def _bearing(self, its_terms: Iterable[str], asked: Sequence[Judged]) -> Scores:
        scores = self._keywords(its_terms) * KEYWORDS
        for each in asked:
            scores += SUBJECT / len(asked) * (self._subjects @ each.subject)
            scores += (self._vectors @ each.vector) * (self._multilingual == each.multilingual)
        return scores

    def bearing_of(self, other: Judged) -> Scores:
        return self._bearing(other.terms, [other])

    def worth(self, bearing: Scores) -> Scores:
        recency = np.linspace(0, RECENT, len(bearing), dtype=np.float32)
        heeded = HEEDED * self.standing * self.lasting
        return np.asarray(bearing + LASTING * self.lasting + CHANGE * self._change + recency + heeded)

    def later_ones(self, row: int, among: Mask) -> list[int]:
        """Those without which a statement could mislead: the last on its subject, and the closest."""
        if (key := (row, among.tobytes())) not in self._later:
            self._later[key] = self._find_later(row, among)
        return self._later[key]

    def _find_later(self, row: int, among: Mask) -> list[int]:
        alike = self._directions @ self._directions[row]
        links = self._links(row, among)
        likely = links + CHANGES_SUBJECT * alike * self._change * among * (np.arange(len(links)) > row)
        waiting = {*_last_linked(links), *([int(likely.argmax())] if likely.max() >= SAME_SUBJECT else [])}
        found: set[int] = set()
        while waiting:
            found.add(later := waiting.pop())
            waiting |= set(_last_linked(self._links(later, among))) - found
        return sorted(found)

    def _links(self, row: int, among: Mask) -> Scores:
        if (links := self._all_links.get(row)) is None:
            links = self.bearing_of(self._statements[row]) + ANNOUNCES * self._change
            links[: row + 1] = 0
            if len(links) <= _KEEPS_LINKS:
                self._all_links[row] = links
        return links * among

    def sharing(self, some_terms: Iterable[str]) -> set[int]:
        return {row for term in some_terms for row in self._rows.get(term, ())}

    def _keywords(self, its_terms: Iterable[str]) -> Scores:
        """The share of a text's terms that each statement has, rare terms counting most."""
        holders = [self._rows.get(term, ()) for term in its_terms]
        rarities = [len(rows) ** -0.5 if rows else 0.5 for rows in holders]
        scores = np.bincount(
            np.fromiter(chain.from_iterable(holders), np.intp),
            np.repeat(rarities, [len(rows) for rows in holders]),
            len(self._statements),
        )
        return (scores / max(sum(rarities), 1.0)).astype(np.float32)


def _last_linked(links: Scores) -> list[int]:
    return list(map(int, (links >= SAME_SUBJECT).nonzero()[0][-1:]))
