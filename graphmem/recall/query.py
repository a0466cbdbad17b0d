"""A query, read once into what the stages need."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np

from graphmem.extraction import speech
from graphmem.extraction.english import STOP_WORDS
from graphmem.graph import Vectors
from graphmem.recall import weights
from graphmem.recall.periods import asked_periods
from graphmem.recall.terms import is_latin, terms, words
from graphmem.voices import Span

_LONGEST_NAME = 12
_WORDS_READ_FOR_NAMES = 100
_MOST_PERIODS = 36
_ASKS_WHEN = re.compile(
    r"(?:^|[,.?] )when (?:did|do|does|is|are|was|were|will|has|have)\b|\bhow long\b"
    r"|\b(?:what|which) (?:year|month|day|date)\b|什么时候|何时|哪天|いつ",
    re.IGNORECASE,
)
_ASKS_PAST = re.compile(
    r"\b(?:before|previous(?:ly)?|former(?:ly)?|used? to|originally|at first|old|earlier)\b"
    r"|以前|之前|原来|原先|曾经",
    re.IGNORECASE,
)
_WANTS_ADVICE = re.compile(
    r"\b(?:recommend|suggest|advi[cs]e|tips|ideas|options|best|good|should i|how (?:can|do|could) i)\b"
    r"|推荐|建议|该[怎买选吃]",
    re.IGNORECASE,
)
# "Today" means another day in each memory, so it is a time and no keyword.
_RELATIVE_DAY = re.compile(r"\b(?:yesterday|today|tonight|tomorrow)\b|[昨今明]天", re.IGNORECASE)
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|had|have i|i've|summar\w+)\b", re.IGNORECASE)


class Query:
    """It serves one ranking, which adapts its periods and names to the scopes."""

    def __init__(
        self,
        text: str,
        vector: Vectors,
        now: float,
        *,
        english_embedder: bool = False,
        baseline: float = 0.0,
        multilingual: Vectors | None = None,
    ) -> None:
        """`baseline` is the embedder's `measure_baseline`, and `multilingual` the second model's vector."""
        self.vector, self.multilingual = np.asarray(vector, dtype=np.float32), multilingual
        self.now, self.baseline = now, baseline
        found: list[str] = []
        self.capitalised: set[int] = set()
        for written in text.split()[:_WORDS_READ_FOR_NAMES]:
            pieces = words(written)
            if written != written.lower() and pieces and pieces[0] not in STOP_WORDS:
                self.capitalised.add(len(found))
            found += pieces
        self.spans = _spans(found[:_WORDS_READ_FOR_NAMES])
        # To an English embedder, all texts in another script look much alike.
        is_unread = english_embedder and 2 * sum(map(is_latin, found)) < len(found)
        self.similarity_weight = weights.UNREAD_SCRIPT if is_unread else 1.0
        self.asks_when = bool(_ASKS_WHEN.search(text))
        self.asks_past = bool(_ASKS_PAST.search(text) or (self.asks_when and _LOOKS_BACK.search(text)))
        self.asks_assistant = bool(speech.ASKS_ASSISTANT.search(text))
        self.wants_advice = bool(_WANTS_ADVICE.search(text)) and not _LOOKS_BACK.search(text)
        self.terms = _written_terms(_RELATIVE_DAY.sub(" ", text)) or _written_terms(text)
        self._question = _focus(text)
        self.focus = set(
            terms(_WANTS_ADVICE.sub(" ", self._question) if self.wants_advice else self._question)
        )
        """The terms that count in full."""
        self.read_periods(0)

    def read_periods(self, utc_offset: int) -> None:
        """The offset says which day it is for the asker."""
        self.periods = asked_periods(self._question, self.now + utc_offset)[-_MOST_PERIODS:]


def embed_query(embed: Callable[[list[str]], Vectors], text: str) -> Vectors:
    """The query's vector. That of a long message lies halfway to its closing question's."""
    vector: Vectors = embed(list(dict.fromkeys([text, _focus(text)]))).sum(axis=0)
    return vector / np.linalg.norm(vector)


def _focus(text: str) -> str:
    """People chat, and then ask. The question that ends three or more sentences, or else the whole text."""
    found = speech.sentences(text, Span(0, len(text)))
    is_question = len(found) >= 3 and found[-1].of(text)[-1] in "?？" and len(terms(found[-1].of(text))) >= 2
    return found[-1].of(text) if is_question else text


def _written_terms(text: str) -> dict[str, str]:
    """Each term, with its word as written."""
    written = {}
    for word in text.split():
        found = terms(word)
        written.update({term: word.strip(".,;:!?\"'()") if len(found) == 1 else term for term in found})
    return written


def _spans(found: list[str]) -> dict[str, tuple[int, int]]:
    """Each run of words that could be a name, as a `name_key`, with its start and end."""
    return {
        " ".join(found[start:end]): (start, end)
        for start in range(len(found))
        for end in range(start + 1, min(len(found), start + _LONGEST_NAME) + 1)
        if not STOP_WORDS.issuperset(found[start:end])
    }
