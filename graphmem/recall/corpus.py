"""The confirmed parts of one or several scopes, held in memory in the shape that ranking reads."""

from __future__ import annotations

import marshal
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from graphmem.extraction.dates import CALENDAR_DATE
from graphmem.extraction.english import WEEKDAYS
from graphmem.graph import Extraction, Vectors
from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW, Column, Mask, Rows, Scores, Threads, pack_columns, unpack_columns
from graphmem.recall.keys import index_keys
from graphmem.recall.names import entity_types, name_key
from graphmem.recall.part import Part
from graphmem.recall.periods import Period, calendar_periods, relative_periods
from graphmem.recall.terms import terms
from graphmem.recall.traits import Trait, traits

# A text with none of these has no relative date, which spares most texts a slow pattern.
_TIME_TERMS = frozenset(
    terms("yesterday today tonight tomorrow last past next ago morning evening week weekend month year")
    + terms(" ".join([*WEEKDAYS, *"天日年月周週期"]))
)


class Corpus:
    """An append-only index. Rows are numbered in order of adding. It keeps no text and is not thread-safe."""

    def __init__(self) -> None:
        self.ids = Column(np.int64)
        self.versions = Column(np.int64)
        self.vectors = Column(np.float32)
        self.lengths = Column(np.float32)
        self.at = Column(np.float64)
        self.half_lives = Column(np.float32)
        self.utc_offsets = Column(np.int32)
        self.traits = Column(np.uint8)
        self.speakers = Column(np.intp)
        self.speaker_numbers: dict[str, int] = {}
        self.threads = Threads()
        # One entry for each period that a text mentions.
        self.period_rows = Column(np.intp)
        self.period_starts = Column(np.float64)
        self.period_ends = Column(np.float64)
        # Packed as bytes, which take far less memory than objects. A search unpacks only a few.
        self._entities: list[bytes] = []
        self._relations: list[bytes] = []
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))

    def __len__(self) -> int:
        return len(self._entities)

    def add(self, parts: Iterable[Part]) -> None:
        """Append parts, at a cost that does not depend on how many are here."""
        batch = list(parts)
        for row, part in enumerate(batch, self.add_unordered(batch)):
            if part.thread is not None:
                self.threads.place(row, (part.at, part.version, part.id))

    def add_unordered(self, parts: Sequence[Part]) -> int:
        """Append parts that may have gaps between them in their threads. Returns the first new row."""
        first = len(self)
        self.vectors.extend([part.vector for part in parts])
        self.ids.extend([part.id for part in parts])
        self.versions.extend([part.version for part in parts])
        self.lengths.extend([len(part.terms) for part in parts])
        self.at.extend([part.at for part in parts])
        self.half_lives.extend([weights.HALF_LIFE[part.kind] for part in parts])
        self.utc_offsets.extend([part.utc_offset for part in parts])
        self.traits.extend([traits(part) for part in parts])
        self.speakers.extend([self._speaker_number(part.speaker) for part in parts])
        self.threads.extend([None if part.thread is None else (part.scope, part.thread) for part in parts])
        periods = [(row, period) for row, part in enumerate(parts, first) for period in _periods_in(part)]
        self.period_rows.extend([row for row, _ in periods])
        self.period_starts.extend([period.start for _, period in periods])
        self.period_ends.extend([period.end for _, period in periods])
        for row, part in enumerate(parts, first):
            for key in (*part.terms, *index_keys(part).difference(part.terms)):
                self._postings[key].append(row)
            self._entities.append(marshal.dumps(entity_types(part.graph)))
            self._relations.append(marshal.dumps(part.graph.to_json()[1:]))
        return first

    def packed(self) -> tuple[Any, ...]:
        """All but the vectors, as values that `marshal` takes."""
        postings = {key: rows.tobytes() for key, rows in self._postings.items()}
        by_row = self._entities, self._relations
        return pack_columns(self, "vectors"), self.threads.packed(), self.speaker_numbers, postings, *by_row

    def unpack(self, packed: tuple[Any, ...]) -> None:
        stored, threads, self.speaker_numbers, postings, self._entities, self._relations = packed
        unpack_columns(self, stored)
        self.threads.unpack(threads)
        self._postings.update((key, array("i", rows)) for key, rows in postings.items())

    def cosines(self, vector: Vectors) -> Scores:
        # Not BLAS, whose threads gain little here and spin while a builder has the other cores.
        cosines: Scores = np.einsum("ij,j->i", self.vectors.values, vector)
        return cosines

    def vectors_of(self, rows: Rows) -> Vectors:
        return self.vectors.values[rows]

    def are(self, trait: Trait) -> Mask:
        return np.asarray(self.traits.values & trait.value, dtype=np.bool_)

    def has(self, key: str) -> bool:
        return key in self._postings

    def occurrences(self, key: str) -> Rows:
        """The rows that have a key, in order, each as often as it has it."""
        return np.array(self._postings.get(key, ()), dtype=np.intp)

    def entities(self, row: int) -> dict[str, str]:
        """A row's entities: each one's type by name."""
        types: dict[str, str] = marshal.loads(self._entities[row])
        return types

    def links(self, row: int) -> Extraction:
        """A row's graph, less its entities."""
        return Extraction.from_json([[], *marshal.loads(self._relations[row])])

    def _speaker_number(self, speaker: str | None) -> int:
        key = name_key(speaker or "")
        return self.speaker_numbers.setdefault(key, len(self.speaker_numbers)) if key else NO_ROW


def _periods_in(part: Part) -> set[Period]:
    dates = (entity.name for entity in part.graph.entities if entity.type.lower() == "date")
    # An extractor may take any four digits for a year.
    dates = (
        n
        for n in dates
        if not n.isdigit() or any(n in found[0] for found in CALENDAR_DATE.finditer(part.text))
    )
    local = part.at + part.utc_offset
    periods = {period for name in dates for period in calendar_periods(name, local)}
    if not _TIME_TERMS.isdisjoint(part.terms):
        periods.update(relative_periods(part.text, local))
    return periods
