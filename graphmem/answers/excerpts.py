"""The few sentences of a long memory, or of a message, that bear on a question."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from graphmem import voices
from graphmem.extraction import speech
from graphmem.recall.splitter import weight
from graphmem.recall.terms import terms
from graphmem.values import Hit
from graphmem.voices import Role, Span

_LABELS = {"user": "User: ", "assistant": "Assistant: ", None: ""}
_LONGEST = 400


class Sentence(NamedTuple):
    role: Role | None
    span: Span


def sentences_of(hit: Hit, only: Role | None = None) -> list[Sentence]:
    """Those of the part that matched, or of `only` one side. A user's first one is the lead-in."""
    # A later part repeats the memory's first line as its title.
    body = hit.excerpt if hit.excerpt in hit.text else hit.excerpt.partition("\n")[2]
    start, found = max(0, hit.text.find(body)), []
    for role, side in voices.sides(hit.text, hit.speaker, is_turn=hit.thread is not None):
        if only and (role == "assistant") != (only == "assistant"):
            continue
        within = Span(max(start, side.start), min(start + len(body), side.end))
        opening = Span(side.start, min(side.end, side.start + 2 * _LONGEST))
        spans = speech.sentences(hit.text, within if within.start < within.end or not only else opening)
        if only == "user" and within.start > side.start:
            spans = sorted({*speech.sentences(hit.text, opening)[:1], *spans})
        pieces = (speech.pieces(hit.text, span, lambda piece: weight(piece) <= _LONGEST) for span in spans)
        found += [Sentence(role, span) for some in pieces for span in some]
    return found


def best_excerpt(
    hit: Hit, sentences: list[Sentence], asked: Collection[str], fits: Callable[[str], bool]
) -> str:
    """The sentence with most of the question's terms, grown by its neighbours while it fits."""
    if not sentences or fits(whole := _joined(hit.text, sentences)):
        return whole if sentences else ""
    matched = [len(set(terms(each.span.of(hit.text))).intersection(asked)) for each in sentences]
    best, chosen = matched.index(max(matched)), [0] * (sentences[0].role == "user")
    for n in sorted(range(len(sentences)), key=lambda n: 2 * (best - n) if n < best else n - best):
        if not fits(_joined(hit.text, [sentences[m] for m in sorted({*chosen, n})])):
            break
        chosen.append(n)
    return _joined(hit.text, [sentences[n] for n in sorted(set(chosen))]) if best in chosen else ""


def _joined(text: str, sentences: list[Sentence]) -> str:
    joined, before = "", None
    for each in sentences:
        said = each.span.of(text)
        if before is None or before.role != each.role:
            joined += ("\n" if before else "") + _LABELS[each.role]
        elif any(map(str.isalnum, between := text[before.span.end : each.span.start])):
            joined += " … "
        else:
            joined += " " if voices.LABEL.match(said) else between
        joined, before = joined + said, each
    return joined
