"""Append-only files of events. Each is one write, so it outlives a kill -9 of its author."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import Any, TypeAlias

Event: TypeAlias = dict[str, Any]


def record(folder: Path, author: str, event: str, **details: Any) -> None:
    """The monotonic clock is the machine's, so times compare across processes."""
    line = json.dumps({"author": author, "event": event, "time": time.monotonic(), **details})
    with (folder / "journals" / author).open("ab", buffering=0) as file:
        file.write(f"{line}\n".encode())


class Follower:
    """Reads the journals whose names match, as they grow."""

    def __init__(self, folder: Path, pattern: str = "*") -> None:
        self._folder, self._pattern = folder / "journals", pattern
        self._offsets: dict[Path, int] = {}

    def news(self) -> list[Event]:
        events: list[Event] = []
        for path in self._folder.glob(self._pattern):
            with path.open("rb") as file:
                file.seek(offset := self._offsets.get(path, 0))
                lines, end, _being_written = file.read().rpartition(b"\n")
            self._offsets[path] = offset + len(lines + end)
            events += map(json.loads, lines.splitlines())
        return sorted(events, key=lambda event: event["time"])
