"""A relation as one memory states it, and where in that memory."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graphmem import voices
from graphmem.extraction.speech import sentences
from graphmem.graph import USER, Relation, entity_key
from graphmem.index.graph_parts import GraphPart
from graphmem.recall.names import name_terms
from graphmem.recall.terms import terms
from graphmem.stretches import Stretch, statement_id
from graphmem.voices import Span

_LONGEST_QUOTE = 300
_NOT_MEANT = ("foreign", "pretend", "forget")


class Triple(NamedTuple):
    """A relation between two entities, given by their numbers."""

    source: int
    label: str
    target: int


@dataclass(frozen=True, eq=False)
class Claim:
    part: GraphPart
    relation: Relation
    """With its ends spelled as the part spells them."""

    @functools.cached_property
    def quote(self) -> str:
        """The sentence that states it."""
        text = self.part.text
        spans = own_spans(self.part) or [Span(0, len(text))]
        said = [sentence.of(text) for span in spans for sentence in sentences(text, span)] or [text]
        words = " ".join(said[self._best(said) or 0].split())
        return words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 1] + "…"

    @functools.cached_property
    def stretch(self) -> Stretch | None:
        """Of a user's message, the span that states it."""
        place = self._best([each.span.of(self.part.memory.text) for each in self.part.stretches])
        return None if place is None else self.part.stretches[place]

    @property
    def statement_id(self) -> str:
        return statement_id(self.part.memory.id, self.stretch.name) if self.stretch else ""

    @property
    def order(self) -> tuple[float, int]:
        return (self.stretch and self.stretch.at) or self.part.at, self.part.seq

    def holds(self, as_of: float | None) -> bool:
        """Not so for the "I" of a pasted text or a role, nor before the correction that brought it in."""
        is_own = self.relation.source in (USER, self.part.memory.speaker)
        if is_own and self.stretch and self.stretch.kind in _NOT_MEANT:
            return False
        return as_of is None or self.order[0] <= as_of

    def _best(self, texts: Sequence[str]) -> int | None:
        """The index of the last text that has the most of the relation. None if none names an end of it."""
        source, target = entity_key(self.relation.source), entity_key(self.relation.target)
        scores = (4 * (target in text) + 2 * (source in text) for text in map(entity_key, texts))
        named = {place: score for place, score in enumerate(scores) if score}
        if len(named) < 2:
            return next(iter(named), None)
        label = set(name_terms(self.relation.label))
        return max(reversed(named), key=lambda n: named[n] + len(label.intersection(terms(texts[n]))))


def own_spans(part: GraphPart) -> list[Span]:
    """The part, less what an assistant says in it. The later parts of an exchange are its reply."""
    memory, length = part.memory, len(part.text)
    start = memory.text.find(part.text) if voices.LABEL.search(memory.text, 0, 200) or memory.speaker else -1
    if start < 0:
        return [Span(0, length)]
    sides = voices.sides(memory.text, memory.speaker, is_turn=memory.thread is not None)
    own = (side for role, side in sides if role != "assistant" and side.overlaps(Span(start, start + length)))
    return [Span(max(0, side.start - start), min(length, side.end - start)) for side in own]
