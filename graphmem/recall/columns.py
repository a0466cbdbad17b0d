"""Arrays with an entry for each row."""

from __future__ import annotations

from collections.abc import Sequence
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

    def __init__(self, dtype: type[_Item] | np.dtype[_Item]) -> None:
        self._room: NDArray[_Item] = np.empty(0, dtype)
        self.values = self._room

    def reserve(self, rows: int, width: int) -> NDArray[_Item]:
        """The values, made first if there are none, for the caller to fill."""
        if not len(self.values):
            self._room = np.empty((2 * rows, width), self._room.dtype)
            self.values = self._room[:rows]
        return self.values

    def extend(self, items: Sequence[Any] | NDArray[Any]) -> None:
        if not len(items):
            return
        new = np.asarray(items, self._room.dtype)
        start, end = len(self.values), len(self.values) + len(new)
        if end > len(self._room):
            self._room = np.empty((2 * end, *new.shape[1:]), new.dtype)
            if start:
                self._room[:start] = self.values
        self._room[start:end] = new
        self.values = self._room[:end]
