"""The few sentences of a long memory, or of a conversation, that bear on a question."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from graphmem.extraction import speech
from graphmem.extraction.speech import Span
from graphmem.recall.splitter import weight
from graphmem.recall.terms import terms
from graphmem.statements.finding import LONGEST, Source
from graphmem.values import Hit

_LABELS = {"user": "User: ", "assistant": "Assistant: ", None: ""}


class Sentence(NamedTuple):
    role: speech.Role | None
    span: Span
    text: str


@dataclass(frozen=True)
class Excerpt:
    text: str
    end: int
    share: float
    """Of the question's terms, in its best sentence."""


def sentences_of(hit: Hit) -> list[Sentence]:
    """Those of the part that matched."""
    # A later part repeats the memory's first line as its title.
    body = hit.excerpt if hit.excerpt in hit.text else hit.excerpt.partition("\n")[2]
    start = max(0, hit.text.find(body))
    found = []
    for role, side in Source(hit.text, hit.speaker, hit.thread is not None).sides():
        within = Span(max(start, side.start), min(start + len(body), side.end))
        for sentence in speech.sentences(hit.text, within) if within.start < within.end else ():
            for span in speech.pieces(hit.text, sentence, lambda piece: weight(piece) <= LONGEST):
                found.append(Sentence(role, span, span.of(hit.text)))
    return found


def share_of(asked: Collection[str], text: str) -> float:
    return len(set(terms(text)).intersection(asked)) / max(1, len(asked))


def best_excerpt(
    hit: Hit, sentences: list[Sentence], asked: Collection[str], fits: Callable[[str], bool]
) -> Excerpt | None:
    """The sentence with most of the question's terms, grown by its neighbours while it fits."""
    # A request answers nothing, but its reply does.
    answers = [
        n for n, each in enumerate(sentences) if each.role != "user" or speech.telling(hit.text, each.span)
    ]
    if not answers:
        return None
    shares = [share_of(asked, each.text) for each in sentences]
    best = max(answers, key=shares.__getitem__)
    requests = [n for n in range(best) if sentences[n].role == "user" != sentences[best].role]
    chosen: list[int] = []
    for n in [
        best,
        *requests[-1:],
        *sorted(range(len(sentences)), key=lambda n: 2 * (best - n) if n < best else n - best),
    ]:
        if n in chosen:
            continue
        if fits(_joined(hit.text, [sentences[m] for m in sorted([*chosen, n])])):
            chosen.append(n)
        elif n not in requests[-1:]:
            break
    kept = [sentences[n] for n in sorted(chosen)]
    return Excerpt(_joined(hit.text, kept), kept[-1].span.end, shares[best]) if best in chosen else None


def _joined(text: str, sentences: list[Sentence]) -> str:
    joined, before = "", None
    for each in sentences:
        if before is None or before.role != each.role:
            joined += ("\n" if before else "") + _LABELS[each.role]
        else:
            between = text[before.span.end : each.span.start]
            joined += (
                " … " if any(map(str.isalnum, between)) else " " if speech.LABEL.match(each.text) else between
            )
        joined, before = joined + each.text, each
    return joined
