"""One user's messages and notes, in memory, with a row for each stretch."""

from __future__ import annotations

import bisect
import threading
import time
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from graphmem import validity, voices
from graphmem.graph import Vectors
from graphmem.recall.columns import Column, Mask, Scores
from graphmem.recall.splitter import PART_SIZE
from graphmem.recall.terms import terms
from graphmem.statements.leads import last_words
from graphmem.statements.subjects import unit
from graphmem.stretches import KINDS, Source, Stretch, is_pretending_after, mark, statement_id
from graphmem.values import Memory

USER = "user"
"""The entry of a turn's metadata that says which of its thread's authors is the user."""
_KEYWORDS = 0.35
_FEW = 60  # The mean of few rows is drawn toward zero, as if by so many more.


@dataclass
class Entry:
    source: Source
    rows: range = range(0)
    pretending: bool = False
    """The thread has announced words that are not the writer's own, and by this turn has not ended that."""


class Line(NamedTuple):
    """A stretch with its source."""

    entry: Entry
    stretch: Stretch

    @property
    def memory(self) -> Memory:
        return self.entry.source.memory

    @property
    def id(self) -> str:
        return statement_id(self.memory.id, self.stretch.name)

    @property
    def words(self) -> str:
        return self.stretch.words(self.memory.text)

    @property
    def wording(self) -> tuple[object, ...]:
        """Equal for the same words said again. A pinned statement is never taken for its repeat."""
        stretch = self.stretch
        return self.words.casefold().rstrip(".!。 "), stretch.lead, stretch.is_statement, stretch.pinned

    @property
    def at(self) -> datetime:
        return (
            datetime.fromtimestamp(self.stretch.at or self.entry.source.at, self.memory.at.tzinfo)
            if self.stretch.at or self.entry.source.is_said_again
            else self.memory.at
        )


class History:
    """Rows are only added, and those of a retired version are masked. Hold `lock` to use it."""

    def __init__(self, epoch: int) -> None:
        self.epoch, self.revision, self.lock = epoch, -1, threading.RLock()
        self.entries: dict[int, Entry] = {}
        self.latest: dict[str, Entry] = {}
        """By a memory's id, its last version that was current."""
        self.lines: list[Line] = []
        self.row_of: dict[str, int] = {}
        self.linked: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        """By a statement's id, the rows that have a link to it."""
        self.repeats: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
        self.pinned: set[int] = set()
        """The versions that are pinned, or have a pinned statement."""
        self.versions = Column(np.intp)
        self.vectors, self.sure, self.change = (Column(np.float32) for _ in range(3))
        self.at, self.seq, self.kind = Column(np.float64), Column(np.int64), Column(np.int8)
        self.is_own, self.is_built, self.multilingual, self._has_vector = (Column(np.bool_) for _ in range(4))
        self.until = Column(np.float64)
        """When the row expires. It is past for a retired one."""
        self._sums = np.zeros((2, 384), np.float32)
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._threads: defaultdict[str | None, list[tuple[datetime, int]]] = defaultdict(list)
        self._voices: defaultdict[str | None, set[str]] = defaultdict(set)

    def add(self, source: Source) -> None:
        """Take in a version as it now is. One with no reading only has its place in its thread."""
        entry, reading, memory = self.entries.get(source.seq), source.reading, source.memory
        if reading and source.is_note and not (reading.stretches or memory.pinned):
            source = replace(source, memory=replace(memory, text=memory.text[: PART_SIZE + 1]))
        if entry is None:
            entry = self.entries[source.seq] = Entry(source)
            self.versions.extend([source.seq])
            self._place(source)
        if memory.state == "current":
            self.latest[memory.id] = entry
        before, entry.source = entry.source.reading, source
        old, new = (each and (each.stretches, each.multilingual) for each in (before, reading))
        if not (entry.rows and old and old == new):
            self.until.values[entry.rows] = 0
            self._add_rows(entry)
        entry.pretending = is_pretending_after(
            [self.lines[row].stretch for row in entry.rows], self.is_pretending(source)
        )
        is_pinned = memory.pinned or any(self.lines[row].stretch.pinned for row in entry.rows)
        (self.pinned.add if is_pinned else self.pinned.discard)(source.seq)
        self.until.values[entry.rows] = validity.current_until(memory)
        self.at.values[entry.rows] = [self.lines[row].stretch.at or source.at for row in entry.rows]
        self.change.values[entry.rows] = [
            max(self.lines[r].stretch.change, source.is_said_again) for r in entry.rows
        ]
        self.is_built.values[entry.rows] = memory.build == "ready"
        self.is_own.values[entry.rows] = self.is_the_users(memory)

    def _add_rows(self, entry: Entry) -> None:
        reading = entry.source.reading
        entry.rows = range(len(self.lines), len(self.lines) + len(reading.stretches if reading else ()))
        if not reading or not entry.rows:
            return
        self.lines += [Line(entry, stretch) for stretch in reading.stretches]
        self.vectors.extend(list(reading.vectors))
        self._has_vector.extend([vector.any() for vector in reading.vectors])
        self._sums[int(reading.multilingual)] += reading.vectors.sum(axis=0)
        self.sure.extend([each.sure for each in reading.stretches])
        self.kind.extend([KINDS.index(each.kind) for each in reading.stretches])
        self.seq.extend([entry.source.seq] * len(entry.rows))
        self.multilingual.extend([reading.multilingual] * len(entry.rows))
        for column in (self.at, self.change, self.until, self.is_own, self.is_built):
            column.extend([0] * len(entry.rows))
        for row in entry.rows:
            if entry.source.memory.state == "current":
                self.row_of[self.lines[row].id] = row
            self.repeats[self.lines[row].wording].append(row)
            for term in set(terms(self.text(row)[:PART_SIZE])):
                self._postings[term].append(row)
            for id, sure in self.lines[row].stretch.links:
                self.linked[id].append((row, sure))

    def _place(self, source: Source) -> None:
        if source.is_note:
            return
        thread = source.memory.thread
        bisect.insort(self._threads[thread], (source.memory.at, source.seq))
        if source.said_by(assistant=False) and (voice := _voice(source.memory)) not in self._voices[thread]:
            self._voices[thread].add(voice)
            for entry in (
                self.entries[seq] for _, seq in self._threads[thread] if len(self._voices[thread]) == 2
            ):
                self.is_own.values[entry.rows] = self.is_the_users(entry.source.memory)

    def is_the_users(self, memory: Memory) -> bool:
        """A named author is the user if the caller or the scope's name says so, or if no one else spoke."""
        if not (voice := _voice(memory)):
            return True
        if isinstance(named := memory.metadata.get(USER), str):
            return voice == named.casefold()
        return (
            memory.scope.name.casefold() in (voice, voice.split()[0]) or len(self._voices[memory.thread]) < 2
        )

    def before(self, source: Source) -> Iterator[Entry]:
        """The current turns before one in its thread, the nearest first."""
        turns = self._threads[source.memory.thread] if source.memory.thread is not None else []
        for place in reversed(range(bisect.bisect_left(turns, (source.memory.at, source.seq)))):
            if (entry := self.entries[turns[place][1]]).source.memory.state == "current":
                yield entry

    def after(self, source: Source) -> Entry | None:
        """The next turn in its thread."""
        turns = self._threads[source.memory.thread] if source.memory.thread is not None else []
        place = bisect.bisect_right(turns, (source.memory.at, source.seq))
        return self.entries[turns[place][1]] if place < len(turns) else None

    def is_pretending(self, source: Source) -> bool:
        return next((entry.pretending for entry in self.before(source)), False)

    def replies(self, source: Source) -> list[str]:
        """For each message of a person in a version, what the assistant said just before it."""
        last, found = next(self.before(source), None), []
        for each in (*([last.source] if last else []), source):
            found += [(role, span.of(each.memory.text), each) for role, span in each.sides()]
        return [
            found[n - 1][1] if n and found[n - 1][0] == "assistant" else ""
            for n, (role, _, each) in enumerate(found)
            if each is source and role != "assistant"
        ]

    def earlier(self, source: Source) -> list[Line]:
        """The stretches of the same writer's last message, if that is at most two turns back."""
        near = (entry for entry, _ in zip(self.before(source), range(2), strict=False))
        last = next((h for h in near if h.rows and _voice(h.source.memory) == _voice(source.memory)), None)
        return [self.lines[row] for row in last.rows] if last else []

    def lead(self, row: int) -> str:
        """The sentence that a stretch leans on, unless that has been cut or forgotten since."""
        entry, stretch = self.lines[row]
        if not stretch.lead or stretch.fact:
            return ""
        near = [*(self.lines[other] for other in entry.rows), *self.earlier(entry.source)]
        said = {mark(each): each for each in map(last_words, self.replies(entry.source))}
        for before, line in zip([None, *near], near, strict=False):
            # As in "Ana, my aunt".
            is_apposed = before and before.words.endswith(",") and before.entry is line.entry
            said[line.stretch.name] = f"{before.words} {line.words}" if before and is_apposed else line.words
        return said.get(stretch.lead, "")

    def text(self, row: int) -> str:
        return f"({lead}) {self.lines[row].words}" if (lead := self.lead(row)) else self.lines[row].words

    def live(self) -> Mask:
        return self.until.values > time.time()

    def are(self, *kinds: str) -> Mask:
        return np.array([kind in kinds for kind in KINDS])[self.kind.values]

    def relevance(self, text: str, vectors: dict[bool, Vectors]) -> Scores:
        """Of each row to a text: their cosine, plus the share of its terms, of which rare ones count most."""
        scores = np.zeros(len(self.lines), np.float32)
        if not self.lines:
            return scores
        for flag, vector in vectors.items():
            # What all of a person's sentences share, such as their language, says nothing of a subject.
            is_its = self.multilingual.values == flag
            mean = self._sums[int(flag)] / (np.count_nonzero(is_its) + _FEW)
            own = unit(vector - mean) * vector.any() / np.sqrt(1 - mean @ mean)
            cosines = np.einsum("ij,j->i", self.vectors.values, own) - mean @ own
            scores += cosines * is_its * self._has_vector.values
        holders = [np.array(self._postings.get(term, ()), np.intp) for term in set(terms(text))]
        rarities = [len(rows) ** -0.5 if len(rows) else 0.3 for rows in holders]
        for rows, rarity in zip(holders, rarities, strict=True):
            scores[rows] += _KEYWORDS * rarity / max(1.0, sum(rarities))
        return scores


def _voice(memory: Memory) -> str:
    return "" if voices.role_of(memory.speaker) else (memory.speaker or "").casefold()
