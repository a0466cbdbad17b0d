"""A relation as one memory states it, and where in that memory."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from graphmem import voices
from graphmem.extraction.speech import sentences
from graphmem.graph import USER, Relation, entity_key
from graphmem.index.graph_parts import GraphPart
from graphmem.recall.names import name_terms
from graphmem.recall.terms import terms
from graphmem.stretches import Stretch
from graphmem.voices import Span

_LONGEST_QUOTE = 300
_NOT_MEANT = ("foreign", "pretend", "forget")


def own_spans(part: GraphPart) -> list[Span]:
    """The part, less what an assistant says in it. The later parts of an exchange are its reply."""
    memory = part.memory
    start = memory.text.find(part.text) if voices.LABEL.search(memory.text, 0, 200) or memory.speaker else -1
    if start < 0:
        return [Span(0, len(part.text))]
    sides = voices.sides(memory.text, memory.speaker, is_turn=memory.thread is not None)
    own = (
        Span(max(0, s.start - start), min(len(part.text), s.end - start))
        for r, s in sides
        if r != "assistant"
    )
    return [span for span in own if span.start < span.end]


def quote(part: GraphPart, relation: Relation) -> str:
    spans = [
        each for span in own_spans(part) or [Span(0, len(part.text))] for each in sentences(part.text, span)
    ]
    said = [span.of(part.text) for span in spans] or [part.text]
    words = " ".join(said[_best(said, relation) or 0].split())
    return words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 1] + "…"


@dataclass(frozen=True, eq=False)
class Claim:
    part: GraphPart
    relation: Relation
    """With its ends spelled as the part spells them."""

    @functools.cached_property
    def quote(self) -> str:
        return quote(self.part, self.relation)

    @functools.cached_property
    def stretch(self) -> Stretch | None:
        """Of a user's message, the one that states it."""
        stretches, text = self.part.stretches, self.part.memory.text
        place = _best([each.span.of(text) for each in stretches], self.relation) if stretches else None
        return None if place is None else stretches[place]

    @property
    def order(self) -> tuple[float, int]:
        return (self.stretch and self.stretch.at) or self.part.at, self.part.seq

    def holds(self, as_of: float | None) -> bool:
        """Not so for the "I" of a pasted text or a role, nor before the correction that brought it in."""
        is_own = self.relation.source in (USER, self.part.memory.speaker)
        if is_own and self.stretch and self.stretch.kind in _NOT_MEANT:
            return False
        return as_of is None or self.order[0] <= as_of


def _best(texts: Sequence[str], relation: Relation) -> int | None:
    """The place of the last text that has the most of a relation. None if none names an end of it."""
    ends = [(entity_key(name), worth) for name, worth in ((relation.target, 4), (relation.source, 2))]
    named = {
        place: score
        for place, text in enumerate(map(entity_key, texts))
        if (score := sum(worth for name, worth in ends if name in text))
    }
    if len(named) < 2:
        return next(iter(named), None)
    label = set(name_terms(relation.label))
    return max(reversed(named), key=lambda place: named[place] + len(label.intersection(terms(texts[place]))))
