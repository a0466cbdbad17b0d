"""Arrays that grow by appending, and the order of turns in threads."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Scores: TypeAlias = NDArray[np.float32]

NO_ROW = -1
_Item = TypeVar("_Item", bound=np.generic)


def best_rows(scores: Scores, count: int) -> Rows:
    """The rows with the highest scores, best first; of equals, the one added last."""
    lowest = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    rows = (scores >= lowest).nonzero()[0][::-1]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


class Column(Generic[_Item]):
    """A NumPy array with spare room at its end, so that appending rarely copies."""

    def __init__(self, dtype: type[_Item]) -> None:
        self._room: NDArray[_Item] = np.empty(0, dtype)
        self.values = self._room

    def adopt(self, values: NDArray[Any]) -> None:
        """Start again from these values. They are copied when the column first grows."""
        self._room = self.values = values

    def reserve(self, rows: int, width: int) -> NDArray[_Item]:
        """The values, made first if there are none, for the caller to fill."""
        if not len(self.values):
            self._room = np.empty((2 * rows, width), self._room.dtype)
            self.values = self._room[:rows]
        return self.values

    def extend(self, items: Sequence[Any]) -> None:
        if not items:
            return
        new = np.asarray(items, self._room.dtype)
        start, end = len(self.values), len(self.values) + len(new)
        if end > len(self._room):
            self._room = np.empty((2 * end, *new.shape[1:]), new.dtype)
            if start:
                self._room[:start] = self.values
        self._room[start:end] = new
        self.values = self._room[:end]


def columns_of(holder: object) -> dict[str, Column[Any]]:
    return {name: value for name, value in vars(holder).items() if isinstance(value, Column)}


def pack_columns(holder: object, but: str = "") -> dict[str, bytes]:
    return {name: column.values.tobytes() for name, column in columns_of(holder).items() if name != but}


def unpack_columns(holder: object, stored: Mapping[str, bytes]) -> None:
    for name, data in stored.items():
        column = getattr(holder, name)
        column.adopt(np.frombuffer(data, column.values.dtype).copy())


class Threads:
    """Each row's thread, and the rows before and after it there."""

    def __init__(self) -> None:
        self.number = Column(np.intp)
        self.previous = Column(np.intp)
        self.next = Column(np.intp)
        self.opens = Column(np.bool_)
        self._numbers: dict[Hashable, int] = {}
        self._turns: list[list[tuple[tuple[float, ...], int]]] = []

    def __len__(self) -> int:
        return len(self._numbers)

    def extend(self, threads: Sequence[Hashable | None]) -> None:
        """Add rows, as yet without neighbours. `None` is no thread."""
        numbers = self._numbers
        self.number.extend([NO_ROW if t is None else numbers.setdefault(t, len(numbers)) for t in threads])
        self._turns += [[] for _ in range(len(numbers) - len(self._turns))]
        self.previous.extend([NO_ROW] * len(threads))
        self.next.extend([NO_ROW] * len(threads))
        self.opens.extend([False] * len(threads))

    def packed(self) -> tuple[Any, ...]:
        return pack_columns(self), self._numbers, self._turns

    def unpack(self, packed: tuple[Any, ...]) -> None:
        stored, self._numbers, self._turns = packed
        unpack_columns(self, stored)

    def place(self, row: int, order: tuple[float, ...]) -> None:
        """Put a row among its thread's other placed rows."""
        turns = self._turns[self.number.values[row]]
        index = bisect.bisect(turns, (order, row))
        turns.insert(index, (order, row))
        self.join([row for _, row in turns[max(0, index - 1) : index + 2]])
        self.opens.values[turns[0][1]] = True

    def join(self, run: Sequence[int]) -> None:
        """Record that these rows follow one another."""
        for before, after in itertools.pairwise(run):
            self.next.values[before], self.previous.values[after] = after, before
            self.opens.values[after] = False

    def step(self, rows: Rows, distance: int) -> Rows:
        """The row so many turns after each of these, or `NO_ROW`."""
        links = (self.next if distance > 0 else self.previous).values
        for _ in range(abs(distance)):
            rows = np.where(rows == NO_ROW, NO_ROW, links[rows])
        return rows
