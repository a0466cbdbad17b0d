"""A query, read once into what the stages need."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from graphmem.extraction.english import STOP_WORDS
from graphmem.graph import Vectors
from graphmem.recall import weights
from graphmem.recall.periods import Period, asked_periods
from graphmem.recall.terms import is_latin, terms, words

_LONGEST_NAME = 12
_WORDS_READ_FOR_NAMES = 100
_MOST_PERIODS = 36
_ASKS_WHEN = re.compile(
    r"(?:^|[,.?] )when (?:did|do|does|is|are|was|were|will|has|have)\b|\bhow long\b"
    r"|\b(?:what|which) (?:year|month|day|date)\b|什么时候|何时|哪天|いつ",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Query:
    """`weight` is what similarity counts for, and `terms` has each term with its word as written.

    `spans` has each run of words that could be a name, as a `name_key`, with its start and end.
    """

    vector: Vectors
    weight: float
    terms: dict[str, str]
    spans: dict[str, tuple[int, int]]
    capitalised: frozenset[int]
    periods: tuple[Period, ...]
    asks_when: bool
    baseline: float
    now: float

    @classmethod
    def read(
        cls, text: str, vector: Vectors, now: float, english_embedder: bool = False, baseline: float = 0.0
    ) -> Query:
        found: list[str] = []
        capitalised: set[int] = set()
        for written in text.split()[:_WORDS_READ_FOR_NAMES]:
            pieces = words(written)
            if written != written.lower() and pieces and pieces[0] not in STOP_WORDS:
                capitalised.add(len(found))
            found += pieces
        # To an English embedder, all texts in another script look much alike.
        is_unread = english_embedder and 2 * sum(map(is_latin, found)) < len(found)
        return cls(
            np.asarray(vector, dtype=np.float32),
            weights.UNREAD_SCRIPT if is_unread else 1.0,
            _written_terms(text),
            _spans(found[:_WORDS_READ_FOR_NAMES]),
            frozenset(capitalised),
            tuple(asked_periods(text, now)[-_MOST_PERIODS:]),
            bool(_ASKS_WHEN.search(text)),
            baseline,
            now,
        )


def _written_terms(text: str) -> dict[str, str]:
    written = {}
    for word in text.split():
        found = terms(word)
        written.update({term: word.strip(".,;:!?\"'()") if len(found) == 1 else term for term in found})
    return written


def _spans(found: list[str]) -> dict[str, tuple[int, int]]:
    return {
        " ".join(found[start:end]): (start, end)
        for start in range(len(found))
        for end in range(start + 1, min(len(found), start + _LONGEST_NAME) + 1)
        if not STOP_WORDS.issuperset(found[start:end])
    }
