"""How results are scored."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from statistics import fmean

from benchmarks.data import Corpus, Question

_STRETCH = 12  # Words.


def recall_at(k: int | None, questions: Sequence[Question], found: Iterable[Sequence[str]]) -> float:
    """The share of a question's evidence among the first `k` keys found, averaged over the questions."""
    return fmean(
        len(set(question.evidence).intersection(keys[:k])) / len(set(question.evidence))
        for question, keys in zip(questions, found, strict=True)
    )


def context_recall(corpus: Corpus, contexts: Sequence[str]) -> float:
    """The share of a question's evidence whose text is in its context, averaged over the questions."""
    texts = {row["key"]: row["text"] for row in corpus.memories}
    found = (
        [key for key in question.evidence if holds(context, texts[key])]
        for question, context in zip(corpus.questions, contexts, strict=True)
    )
    return recall_at(None, corpus.questions, found)


def holds(context: str, text: str) -> bool:
    """Whether at least half of the text is there word for word. Systems split long texts differently."""
    context, words = " ".join(context.split()), text.split()
    starts = range(0, max(1, len(words) - _STRETCH + 1), _STRETCH)
    return 2 * sum(" ".join(words[start : start + _STRETCH]) in context for start in starts) >= len(starts)
