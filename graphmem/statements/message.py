"""One person's message, and the probable kind of each of its clauses."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.recall.terms import terms
from graphmem.statements import clauses
from graphmem.statements.leads import last_words, only_asks
from graphmem.statements.network import CHANGES, FOREIGN, FORGET, HEALTH, OTHER, SECRET, STATEMENT, network
from graphmem.statements.tuned_embedder import tuned, window
from graphmem.stretches import KINDS, LASTING
from graphmem.voices import Span

LASTS = INSTRUCTS = 0.55
"""The usual probability from which a clause counts as a statement."""
_TUNED_SHARE, _SURE_HEALTH = 0.6, 0.95
_WORTH_A_SECOND_LOOK, _MOST_WINDOWS, _MOST_EMBEDDED = 0.015, 8, 48
_SECRET, _NO_SECRET, _MAY_FORGET, _SURELY_ASKS, _MAY_TELL = 0.42, 0.1, 0.08, 0.6, 0.3
# How sure a request to forget must be of meaning "this" or "that": to cost its own message, and the last too.
_POINTS, _TAKES_BACK = 0.55, 0.8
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

    def off_the_record(self, labels: Vectors, is_known: bool = False) -> tuple[list[str], list[str]]:
        """If the writer asks not to be remembered, or `is_known` to: those words, and what else lasts."""
        secret, forget = labels[:, SECRET], labels[:, FORGET]
        unwanted = secret + forget
        points = (unwanted * (labels[:, CHANGES] >= _POINTS)).max() >= _SURELY_ASKS
        if not (secret.max() >= _SECRET or points or is_known):
            return [], []
        withheld, kept = [], []
        for sentence in speech.sentences(self.text, Span(0, len(self.text))):
            rows = [row for row, span in enumerate(self.spans) if span.overlaps(sentence)]
            is_clear = rows and unwanted[rows].max() < _NO_SECRET
            # What is to be forgotten may be told again before the request.
            follows = not is_known or (rows and unwanted[: rows[0]].max(initial=0) >= _MAY_FORGET)
            if is_clear and follows and labels[rows][:, STATEMENT].sum(axis=1).max() >= LASTS:
                kept.append(sentence.of(self.text))
            elif not is_clear:
                withheld.append(sentence.of(self.text))
        return withheld, kept

    def takes_back(self, labels: Vectors) -> bool:
        """Whether it asks to forget the writer's last message, and not something that it tells itself."""
        asks = labels[:, FORGET]
        tells = labels[:, STATEMENT].sum(axis=1).max() >= _MAY_TELL or any(
            len(terms(span.of(self.text))) > 2 and labels[row, OTHER] > 0.6
            for row, span in enumerate(self.spans[: int(asks.argmax())])
        )
        points = (asks * (labels[:, CHANGES] >= _TAKES_BACK)).max() >= _SURELY_ASKS
        return bool(points and not tells and labels[:, SECRET].max() < asks.max())

    def may_ask_to_forget(self, labels: Vectors) -> bool:
        """A false alarm only costs the tokens of the tools."""
        return bool(labels[:, [FORGET, SECRET]].sum(axis=1).max() >= _MAY_FORGET)
