"""One person's message, and the probable kind of each of its clauses."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphmem.graph import Vectors
from graphmem.statements import clauses
from graphmem.statements.leads import last_words, only_asks
from graphmem.statements.network import FOREIGN, HEALTH, OTHER, network
from graphmem.statements.tuned_embedder import tuned, window
from graphmem.stretches import KINDS, LASTING
from graphmem.voices import Span

LASTS = 0.55
"""The usual probability from which a clause counts as a statement."""
_TUNED_SHARE, _SURE_HEALTH = 0.6, 0.95
_WORTH_A_SECOND_LOOK, _MOST_WINDOWS, _MOST_EMBEDDED = 0.015, 8, 48
_WATCHED = (*LASTING, "pretend", "resume")


@dataclass(frozen=True)
class Message:
    """The part of a memory's text that one person wrote, with what came just before."""

    text: str
    spans: Sequence[Span]
    """Its clauses."""
    question: str = ""
    """The assistant's."""
    is_note: bool = False
    is_answer: bool = False
    """The assistant did little but ask."""
    has_tuned: bool = True
    """A built-in embedder reads it, so its tuned form is at hand."""

    @classmethod
    def of(cls, text: str, side: Span | None = None, reply: str = "", *, is_note: bool = False) -> Message:
        spans, question = clauses.clauses(text, side or Span(0, len(text))), last_words(reply)
        return cls(text, spans, question, is_note, is_answer=bool(question) and only_asks(reply))

    @functools.cached_property
    def said(self) -> str:
        return self.text[self.spans[0].start : self.spans[-1].end]

    @functools.cached_property
    def is_framed(self) -> bool:
        """Something in its layout may set another's words apart."""
        return any(mark in self.said for mark in '\n:："“<[')

    def to_embed(self) -> list[str]:
        """The question and each clause. Of a long message, only its ends and what may tell something."""
        texts = [clauses.to_embed(span.of(self.text)) for span in self.spans]
        if len(texts) > _MOST_EMBEDDED:
            labels = self.labels(np.zeros((len(texts) + 1, 384), np.float32), False, False)
            promise = 1 - labels[:, OTHER] - labels[:, FOREIGN]
            promise[:8] = promise[-8:] = 1
            kept = set(np.argsort(-promise, kind="stable")[:_MOST_EMBEDDED].tolist())
            texts = [text * (row in kept) for row, text in enumerate(texts)]
        return [clauses.to_embed(self.question), *texts]

    def labels(
        self, vectors: Vectors, multilingual: bool, pretending: bool, watched: Sequence[str] = _WATCHED
    ) -> Vectors:
        """A row for each clause. Where one may be of a `watched` kind, the tuned embedder labels it too."""
        described = clauses.describe(self.text, self.spans, self.question, pretending)
        first = network().label(described, vectors, multilingual)
        labels, doubt = first.copy(), first[:, [KINDS.index(kind) for kind in watched]].sum(axis=1)
        for _ in range(_MOST_WINDOWS if self.has_tuned and vectors.any() else 0):
            if doubt.max() < _WORTH_A_SECOND_LOOK:
                break
            rows = window(self.text, self.spans, int(doubt.argmax()))
            second = tuned(multilingual).label(self.text, self.spans, rows, self.question, pretending)
            # With nothing in the layout to make it another's, a sure health matter is hard to overrule.
            is_safety = (first[rows, HEALTH, None] >= _SURE_HEALTH) & (not self.is_framed)
            share = np.where(is_safety & (second[:, FOREIGN, None] > 0.5), 1 - _TUNED_SHARE, _TUNED_SHARE)
            labels[rows], doubt[rows] = first[rows] + share * (second - first[rows]), 0
        return labels
