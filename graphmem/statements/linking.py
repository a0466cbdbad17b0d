"""The one link for "this replaces that": how it is made as a message is read, and how it is followed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from graphmem import validity
from graphmem.recall.columns import Mask, Scores, best_rows
from graphmem.statements.history import Entry, History
from graphmem.statements.subjects import about_whom, may_lift, typical_allergy
from graphmem.stretches import CLOSES, LASTING, MAY_LAST, STANDING, Reading, Source, Stretch

LIFTS = 1.0
"""The link from the end of a constraint to that constraint. Other guesses are less."""
_LINKED = 0.5  # The least relevance, to which a sign of change adds.
_CHANGE = 0.45
_OTHER_PERSON = 0.2
_MOST_LINKS = 3
_LIFTED = 0.35
_SAME_CONSTRAINT = 0.1
_ALLERGY = 0.55


def linked(history: History, source: Source, reading: Reading) -> Reading:
    """The reading, with each stretch's links to what is known. Talk may be saved out of order."""
    among = history.live() & (history.seq.values != source.seq) & history.is_own.values
    among &= history.are(*LASTING) | (history.are("other") & (history.sure.values >= MAY_LAST))
    found = []
    for stretch, vector in zip(reading.stretches, reading.vectors, strict=True):
        guesses: dict[str, float] = {}
        if among.any() and stretch.may_last:
            words = stretch.words(source.memory.text)
            relevance = history.relevance(words, {reading.multilingual: vector}) * among
            told = replace(stretch, change=max(stretch.change, source.is_said_again))
            guesses = dict(_guesses(history, stretch.at or source.at, told, words, relevance))
        found.append(replace(stretch, links=tuple((guesses | dict(stretch.links)).items())))
    return replace(reading, stretches=found)


def _guesses(
    history: History, at: float, stretch: Stretch, words: str, relevance: Scores
) -> Iterator[tuple[str, float]]:
    is_later = history.at.values > at
    for side in (~is_later, is_later):
        for row in best_rows(relevance * side, _MOST_LINKS).tolist():
            change = float(history.change.values[row]) if is_later[row] else stretch.change
            if side[row] and relevance[row] and (sure := float(relevance[row]) + _CHANGE * change) >= _LINKED:
                sure -= _OTHER_PERSON * (about_whom(words) != about_whom(history.lines[row].words))
                yield history.lines[row].id, round(min(0.99, sure), 2)
    standing = relevance * history.are(*STANDING)
    near = (standing >= max(_LIFTED, standing.max() - _SAME_CONSTRAINT)).nonzero()[0].tolist()
    # A wrong link hides an allergy, while a missed one tells both. So mere likeness must leave no doubt.
    is_clear = len(set(history.seq.values[near].tolist())) == 1
    for row in near:
        other = history.lines[row]
        pair = [(stretch, words), (other.stretch, other.words)]
        (later, ending), (earlier, ended) = pair[::-1] if is_later[row] else pair
        allergy = history.vectors.values[row] @ typical_allergy(bool(history.multilingual.values[row]))
        if later.lifts and not earlier.lifts and may_lift(ending, ended, is_clear and allergy < _ALLERGY):
            yield other.id, LIFTS


class Timeline:
    """The rows that one read may see, and what their links make of them."""

    def __init__(self, history: History, unbuilt: Sequence[int] = ()) -> None:
        """`unbuilt` has the versions that are seen although they are not built."""
        self.history, self._unbuilt = history, unbuilt
        self.live: Mask = history.live() & (history.is_built.values | np.isin(history.seq.values, unbuilt))

    def sees(self, entry: Entry) -> bool:
        memory = entry.source.memory
        return validity.is_current(memory) and (memory.build == "ready" or entry.source.seq in self._unbuilt)

    def order(self, row: int) -> tuple[float, int, int]:
        history = self.history
        return float(history.at.values[row]), int(history.seq.values[row]), history.lines[row].stretch.start

    def later(self, row: int) -> list[tuple[float, int]]:
        """The live rows that may replace one, each with how sure that is."""
        history, line, place = self.history, self.history.lines[row], self.order(row)
        ours = [(history.row_of[id], sure) for id, sure in line.stretch.links if id in history.row_of]
        links = [*ours, *history.linked.get(line.id, ())]
        return [(sure, other) for other, sure in links if self.live[other] and self.order(other) > place]

    def is_pinned(self, row: int) -> bool:
        return self.history.lines[row].stretch.pinned or self.history.lines[row].memory.pinned

    def is_closed(self, row: int) -> bool:
        return not self.is_pinned(row) and any(sure == CLOSES for sure, _ in self.later(row))

    def stands(self, row: int) -> bool:
        """Whether every context must have it. Words that seem to lift nothing may be a constraint."""
        line = self.history.lines[row]
        links = [*line.stretch.links, *self.history.linked.get(line.id, ())] if line.stretch.lifts else []
        has_ended = any(sure >= LIFTS for _, sure in links) or any(s >= LIFTS for s, _ in self.later(row))
        return self.is_pinned(row) or (line.stretch.kind in STANDING and not has_ended)

    def successors(self, row: int, least: float = 0, most: int = 3) -> list[int]:
        """Those without which a row could mislead: the surest later ones, and what follows them in turn."""
        found: list[int] = []
        waiting = self.later(row)
        while len(found) < most and (
            waiting := [each for each in waiting if each[1] not in found and each[0] >= least]
        ):
            found.append(max(waiting)[1])
            waiting += self.later(found[-1])
        return found

    def statements(self, *kinds: str) -> list[int]:
        """The user's own, oldest first. Of the same words said several times, only the last."""
        history = self.history
        rows = (self.live & history.is_own.values & history.are(*kinds)).nonzero()[0].tolist()
        return sorted(set(map(self.last_said, rows)), key=self.order)

    def last_said(self, row: int) -> int:
        """Where the user last said the same words."""
        same, is_own = self.history.repeats[self.history.lines[row].wording], self.history.is_own.values
        return max(
            (r for r in same if self.live[r] and is_own[r] == is_own[row]), key=self.order, default=row
        )
