"""A one-line progress bar for people. Programs pass `progress=` instead."""

from __future__ import annotations

import sys
import time

from graphmem.values import Progress

_LONG_BUILD = 50
_LONG_SECONDS = 3
_WIDTH = 24


class ProgressLine:
    """Shows in a terminal or a notebook, once a build has proved long. Elsewhere it is silent."""

    def __init__(self) -> None:
        in_notebook = "ipykernel" in sys.modules
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._watched = in_notebook or (self._stream is not None and self._stream.isatty())
        self._started = time.monotonic()
        self._shown = False

    def show(self, progress: Progress) -> None:
        slow = progress.done < progress.total and time.monotonic() - self._started > _LONG_SECONDS
        if self._watched and (self._shown or slow or progress.total >= _LONG_BUILD):
            bar = "#" * (_WIDTH * progress.done // progress.total)
            line = f"\rBuilding [{bar:-<{_WIDTH}}] {progress.done:,}/{progress.total:,} memories"
            print(line, end="", file=self._stream, flush=True)
            self._shown = True

    def __enter__(self) -> ProgressLine:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._shown:
            print(file=self._stream, flush=True)
