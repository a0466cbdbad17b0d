"""The in-memory index of some scopes' parts. A search reads it through a `View`."""

from __future__ import annotations

import marshal
from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphmem.extraction.dates import CALENDAR_DATE
from graphmem.extraction.english import WEEKDAYS
from graphmem.recall.columns import NO_ROW, Column, Rows
from graphmem.recall.keys import hashed, index_keys
from graphmem.recall.names import entity_types, name_key
from graphmem.recall.part import Part, traits
from graphmem.recall.periods import Period, calendar_periods, relative_periods
from graphmem.recall.terms import terms
from graphmem.values import KINDS

NO_SPEAKER = hashed("")
_PART = [
    ("id", np.int64),
    ("version", np.int64),
    ("at", np.float64),
    ("speaker", np.int64),  # The hash of the name.
    ("thread", np.intp),  # The first row that was added to the thread.
    ("previous", np.intp),
    ("next", np.intp),
    ("opens_thread", np.bool_),
    ("length", np.float32),  # In terms.
    ("utc_offset", np.int32),
    ("kind", np.int8),  # The position in `KINDS`.
    ("traits", np.uint8),
]
_PERIOD = [("row", np.intp), ("start", np.float64), ("end", np.float64)]
# A text with none of these has no relative date, which spares most texts a slow pattern.
_TIME_TERMS = frozenset(
    terms("yesterday today tonight tomorrow last past next ago morning evening week weekend month year")
    + terms(" ".join([*WEEKDAYS, *"天日年月周週期"]))
)


class Corpus:
    """Append-only, with a row for each part in order of adding. It keeps no text and is not thread-safe."""

    def __init__(self) -> None:
        self.table = Column(np.dtype(_PART))
        self.vectors = Column(np.float32)
        self.periods = Column(np.dtype(_PERIOD))
        """Each period that a text mentions."""
        self.postings: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        """For each key, the rows that have it, in order, each as often as it has it."""
        self.speakers: set[str] = set()
        # Marshalled, which takes far less memory than objects. A search reads only a few.
        self.entities: list[bytes] = []
        self.links: list[bytes] = []
        self._threads: dict[tuple[int, str], int] = {}

    def __len__(self) -> int:
        return len(self.entities)

    def add(self, parts: Sequence[Part]) -> None:
        """Append parts, and put them in order among the other turns of their threads."""
        self.add_unlinked(parts)
        table = self.table.values
        changed = [self._threads[part.scope, part.thread] for part in parts if part.thread is not None]
        rows = np.isin(table["thread"], changed).nonzero()[0]
        rows = rows[np.lexsort([table[field][rows] for field in ("id", "version", "at", "thread")])]
        follows = np.diff(table["thread"][rows]) == 0
        table["opens_thread"][rows] = True
        self.link(rows[:-1][follows], rows[1:][follows])

    def add_unlinked(self, parts: Sequence[Part]) -> None:
        """Append parts whose neighbours in their threads may be missing."""
        records, periods = [], []
        for row, part in enumerate(parts, len(self)):
            speaker, thread = name_key(part.speaker or ""), NO_ROW
            if part.thread is not None:
                thread = self._threads.setdefault((part.scope, part.thread), row)
            place = (part.id, part.version, part.at, hashed(speaker), thread, NO_ROW, NO_ROW, False)
            records.append((*place, len(part.terms), part.utc_offset, KINDS.index(part.kind), traits(part)))
            periods += [(row, *period) for period in _periods_in(part)]
            for key in (*part.terms, *index_keys(part).difference(part.terms)):
                self.postings[key].append(row)
            self.speakers.add(speaker)
            self.entities.append(marshal.dumps(entity_types(part.graph)))
            self.links.append(marshal.dumps(part.graph.to_json()[1:]))
        self.table.extend(records)
        self.periods.extend(periods)
        self.vectors.extend([part.vector for part in parts])

    def link(self, earlier: Rows, later: Rows) -> None:
        """Record that each of `later` is the turn after its counterpart in `earlier`."""
        table = self.table.values
        table["next"][earlier], table["previous"][later] = later, earlier
        table["opens_thread"][later] = False

    def packed(self) -> tuple[Any, ...]:
        """All but the vectors, as values that `marshal` takes."""
        postings = {key: rows.tobytes() for key, rows in self.postings.items()}
        tables = self.table.values.tobytes(), self.periods.values.tobytes()
        return *tables, postings, self.speakers, self.entities, self.links, self._threads

    def unpack(self, packed: tuple[Any, ...]) -> None:
        table, periods, postings, self.speakers, self.entities, self.links, self._threads = packed
        self.table.extend(np.frombuffer(table, self.table.values.dtype))
        self.periods.extend(np.frombuffer(periods, self.periods.values.dtype))
        self.postings.update((key, array("i", rows)) for key, rows in postings.items())


def _periods_in(part: Part) -> set[Period]:
    local, periods = part.at + part.utc_offset, set()
    for name in (entity.name for entity in part.graph.entities if entity.type.lower() == "date"):
        # An extractor may take any four digits for a year.
        if not name.isdigit() or any(name in found[0] for found in CALENDAR_DATE.finditer(part.text)):
            periods.update(calendar_periods(name, local))
    if not _TIME_TERMS.isdisjoint(part.terms):
        periods.update(relative_periods(part.text, local))
    return periods
