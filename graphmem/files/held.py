"""What a scope holds when an import starts, against which files are compared."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from graphmem.ledger import inputs

Record: TypeAlias = Mapping[str, Any]
Identity: TypeAlias = tuple[str, str | None, str | None, float | None]


def is_live(record: Record) -> bool:
    """Whether a record is a memory's current version, and has not expired."""
    if record["type"] != "memory" or record["state"] != "current":
        return False
    return record["expires_at"] is None or seconds(record["expires_at"]) > time.time()


def seconds(at: object) -> float:
    return inputs.timestamp(at, "at")


def identity(memory: Record | inputs.Draft) -> Identity:
    """Equal for a record and a draft that the ledger takes for the same memory, their keys aside."""
    if isinstance(memory, inputs.Draft):
        return memory.text, memory.thread, memory.speaker, memory.at
    at = seconds(memory["at"]) if memory["dated"] else None
    return memory["text"], memory["thread"], memory["speaker"], at


class Held:
    def __init__(self, records: Iterable[Record]) -> None:
        self.versions: dict[str, list[Record]] = defaultdict(list)
        """By the memory's id."""
        self.id_of: dict[str, str] = {}
        """By version. An import into another scope of the same store gives new ids, but keeps versions."""
        self.from_file: dict[str, list[Record]] = defaultdict(list)
        """Current and merged memories, by origin."""
        self.keys: set[str] = set()
        self.typed_in: set[Identity] = set()
        """Current memories that came from no file."""
        for record in records:
            if record["type"] == "memory":
                self._index(record)

    def current(self, id: str) -> Record | None:
        return next((record for record in self.versions.get(id, ()) if record["state"] == "current"), None)

    def _index(self, record: Record) -> None:
        self.versions[record["id"]].append(record)
        self.id_of[record["version"]] = record["id"]
        if record["origin"] and record["state"] in ("current", "merged"):
            self.from_file[record["origin"]].append(record)
        if is_live(record):
            self.keys.add(record["key"])
            if not record["origin"] and record["key"] is None:
                self.typed_in.add(identity(record))
