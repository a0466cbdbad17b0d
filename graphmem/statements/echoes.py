"""Finds the sentences in which an assistant gives away something that a user said."""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence

import numpy as np

from graphmem.errors import ModelError
from graphmem.extraction import lexicon, speech
from graphmem.recall.terms import fold, is_latin, terms, words
from graphmem.statements.reader import Reader
from graphmem.voices import Span

_TO_THE_USER = re.compile(r"\b(?:your?|tus?|sus?|du|dein\w*|ihre?|vous|votre|ton|ta)\b|[你您]", re.IGNORECASE)
_WITH_A_WORD = 0.33  # The cosine from which a sentence that shares a word is an echo.
_IN_OTHER_WORDS = 0.5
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
    def __init__(self, reader: Reader, gone: Sequence[str], kept: Sequence[str] = ()) -> None:
        """`kept` is what the user has said besides. A word that is there too gives nothing away."""
        self._reader, self.gone = reader, gone
        stems = _stems(" ".join(gone))
        self._kept = [text for text in kept if not stems.isdisjoint(_stems(text))][-_MOST_WITHOUT_A_WORD:]
        self._stems = stems.difference(*map(_stems, self._kept))
        rare = (w for w in words(" ".join(gone)) if is_latin(w) and len(w) > 2 and not lexicon.commonness(w))
        self._rare = self._stems & _stems(" ".join(word for word in rare if "'" not in word))
        self._common = _stems(" ".join(w for w in words(" ".join(gone)) if lexicon.commonness(w) > 2))

    def within(self, replies: Sequence[tuple[str, Span, bool]]) -> list[list[Span]]:
        """The echoes in each reply: a text, the assistant's part of it, and whether it answered the words."""
        found: list[list[Span]] = [[] for _ in replies]
        sharing, others = [], []
        for number, (text, side, answers) in enumerate(replies if self.gone else ()):
            folded = fold(side.of(text))
            may_share = any(stem[:4] in folded for stem in self._stems)
            for span in (
                speech.sentences(text, side) if may_share or answers or _TO_THE_USER.search(folded) else ()
            ):
                shared = self._stems & _stems(span.of(text)) if may_share else set()
                sentence = span.of(text)
                if shared & self._rare:
                    found[number].append(span)
                elif shared - self._common:
                    sharing.append((len(shared), number, span, sentence))
                elif shared or answers or _TO_THE_USER.search(sentence):
                    others.append((int(answers), number, span, sentence))
        sharing, others = sorted(sharing)[-_MOST_COMPARED:], sorted(others)[-_MOST_WITHOUT_A_WORD:]
        verdicts = self._are_echoes([each[3] for each in (*sharing, *others)], len(sharing))
        for (_, number, span, _), is_echo in zip([*sharing, *others], verdicts, strict=True):
            found[number] += [span] * is_echo
        return found

    def of(self, text: str) -> list[Span]:
        return self.within([(text, Span(0, len(text)), False)])[0]

    def is_prompted(self, echo: str, said: str) -> bool:
        """Whether it only goes on about what a message brought up, and tells nothing of its writer."""
        return not _TO_THE_USER.search(echo) and self._stems & _stems(echo) <= _stems(said)

    def _are_echoes(self, sentences: Sequence[str], sharing: int) -> list[bool]:
        """The first `sharing` have a word of what is gone. Without the embedder, that word decides."""
        if not sentences:
            return []
        shares = np.arange(len(sentences)) < sharing
        try:
            flag = self._reader.is_multilingual(" ".join(self.gone))
            said, gone, kept = (
                self._reader.subjects(some, flag) for some in (sentences, self.gone, self._kept)
            )
        except ModelError as error:
            _log.warning("The assistant's repetitions were found by their words alone. %s", error)
            return list(shares.tolist())
        alike, rival = (said @ gone.T).max(axis=1), (said @ kept.T).max(axis=1, initial=0)
        return list(
            np.where(
                shares, alike >= _WITH_A_WORD, alike >= np.maximum(_IN_OTHER_WORDS, rival + 0.05)
            ).tolist()
        )


def is_small_talk(text: str) -> bool:
    """Whether it only greets or leads in, and so cannot be what a reply is about. In doubt it is not."""
    return _SMALL_TALK.issuperset(re.findall(r"\w+|[?？]", text.casefold()))


def _stems(text: str) -> set[str]:
    return {term[:_STEM] for term in terms(text)}
