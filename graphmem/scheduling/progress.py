"""A progress bar for people. Programs pass `progress=` instead."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from graphmem.values import Progress

_LONG_BUILD = 50
_LONG_SECONDS = 3
_FORMAT = "Building {bar:24} {n:,}/{total:,} memories, {remaining} left"


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Shows in a terminal or a notebook, once a build has proved long. Elsewhere it is silent."""
    in_notebook, started, bar = "ipykernel" in sys.modules, time.monotonic(), None
    stream = sys.stdout if in_notebook else sys.stderr

    def show(progress: Progress) -> None:
        nonlocal bar
        slow = progress.done < progress.total and time.monotonic() - started > _LONG_SECONDS
        if (
            bar is None
            and (in_notebook or (stream and stream.isatty()))
            and (slow or progress.total >= _LONG_BUILD)
        ):
            from tqdm import tqdm

            bar = stack.enter_context(tqdm(total=progress.total, file=stream, bar_format=_FORMAT))
        if bar is not None:
            bar.update(progress.done - bar.n)

    with ExitStack() as stack:
        yield show
