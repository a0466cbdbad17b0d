"""Finds echoes: the sentences in which an assistant repeats something that a user has had removed."""

from __future__ import annotations

import logging
import re
from collections.abc import Container, Sequence
from itertools import compress

import numpy as np

from graphmem.errors import ModelError
from graphmem.extraction import lexicon, speech
from graphmem.recall.columns import Mask
from graphmem.recall.terms import fold, is_latin, terms, words
from graphmem.statements.reader import Reader
from graphmem.voices import Span

_TO_THE_USER = re.compile(r"\b(?:your?|tus?|sus?|du|dein\w*|ihre?|vous|votre|ton|ta)\b|[你您]", re.IGNORECASE)
_WITH_A_WORD = 0.33  # The cosine from which a sentence that shares a word is an echo.
_IN_OTHER_WORDS = 0.5  # And one that shares none.
_MOST_WITHOUT_A_WORD = 200
_MOST_COMPARED = 600
_SMALL_TALK = frozenset(
    "hi hello hey there good morning evening thanks thank you oh ok okay well so also and but anyway "  # noqa: SIM905
    "actually by the way btw fyi just to let know guess what i have some big bad news please note remember "
    "that 你好 对了 另外 谢谢".split()
)
_STEM = 6  # So that "pregnant" is found in "pregnancy".
_log = logging.getLogger("graphmem")


class Echoes:
    def __init__(self, reader: Reader, removed: Sequence[str], kept: Sequence[str] = ()) -> None:
        """`kept` is what the user has said besides. A word that is there too gives nothing away."""
        self._reader, self._removed = reader, removed
        stems, said = _stems(*removed), words(" ".join(removed))
        self._kept = [text for text in kept if stems & _stems(text)][-_MOST_WITHOUT_A_WORD:]
        self._stems = stems - _stems(*self._kept)
        unknown = (word for word in said if is_latin(word) and not lexicon.commonness(word))
        self._rare = _stems(*(word for word in unknown if len(word) > 2 and "'" not in word))
        self._common = _stems(*(word for word in said if lexicon.commonness(word) > 2))

    def within(self, replies: Sequence[str], answers: Container[int] = ()) -> list[list[Span]]:
        """The echoes in each reply. `answers` has the places of those that answered the removed words."""
        found: list[list[Span]] = [[] for _ in replies]
        sharing, others = [], []
        for number, text in enumerate(replies if self._removed else ()):
            folded, is_answer = fold(text), number in answers
            may_share = any(stem[:4] in folded for stem in self._stems)
            if not (may_share or is_answer or _TO_THE_USER.search(folded)):
                continue
            for span in speech.sentences(text, Span(0, len(text))):
                shared = self._stems & _stems(span.of(text)) if may_share else set()
                if shared & self._rare:
                    found[number].append(span)
                elif shared - self._common:
                    sharing.append((len(shared), number, span))
                elif shared or is_answer or _TO_THE_USER.search(span.of(text)):
                    others.append((int(is_answer), number, span))
        sharing, others = sorted(sharing)[-_MOST_COMPARED:], sorted(others)[-_MOST_WITHOUT_A_WORD:]
        if doubtful := sharing + others:
            verdicts = self._are_echoes([span.of(replies[n]) for _, n, span in doubtful], len(sharing))
            for _, number, span in compress(doubtful, verdicts):
                found[number].append(span)
        return found

    def of(self, text: str) -> list[Span]:
        return self.within([text])[0]

    def is_prompted(self, echo: str, said: str) -> bool:
        """Whether it only goes on about what a message brought up, and tells nothing of its writer."""
        return not _TO_THE_USER.search(echo) and self._stems & _stems(echo) <= _stems(said)

    def _are_echoes(self, sentences: Sequence[str], sharing: int) -> Mask:
        """The first `sharing` have one of the removed words. Without the embedder, that word decides."""
        shares = np.arange(len(sentences)) < sharing
        try:
            multilingual = self._reader.is_multilingual(" ".join(self._removed))
            texts = sentences, self._removed, self._kept
            said, removed, kept = (self._reader.subjects(some, multilingual) for some in texts)
        except ModelError as error:
            _log.warning("The assistant's repetitions were found by their words alone. %s", error)
            return shares
        alike, rival = (said @ removed.T).max(axis=1), (said @ kept.T).max(axis=1, initial=0)
        return np.asarray(alike >= np.where(shares, _WITH_A_WORD, np.maximum(_IN_OTHER_WORDS, rival + 0.05)))


def is_small_talk(text: str) -> bool:
    """Whether it only greets or leads in, and so cannot be what a reply is about. In doubt it is not."""
    return _SMALL_TALK.issuperset(re.findall(r"\w+|[?？]", text.casefold()))


def _stems(*texts: str) -> set[str]:
    return {term[:_STEM] for text in texts for term in terms(text)}
