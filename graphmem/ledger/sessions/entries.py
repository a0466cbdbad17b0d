"""A stored session is a set of named entries, each stamped with its time.

Appends have names of their own, so a retry adds nothing twice, and two parts of a session merge by union.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias


class Entry(NamedTuple):
    at: int
    """Microseconds since 1970."""
    value: Any


Entries: TypeAlias = dict[str, Entry]


@dataclass(frozen=True)
class Change:
    add: Mapping[str, Any] = field(default_factory=dict)
    """Stored unless the name is taken."""
    replace: Mapping[str, Any] = field(default_factory=dict)
    drop: tuple[str, ...] = ()

    def stamped(self, older: Entries, last: int = 0) -> tuple[int, Entries, Entries]:
        """Its time, the `older` entries with those to add, and those to replace."""
        # Another machine's clock may have run ahead, and entries must keep the order in which they arrived.
        at = max(time.time_ns() // 1000, last + 1, *(entry.at + 1 for entry in older.values()))
        added = {name: Entry(at, value) for name, value in self.add.items()} | older
        return at, added, {name: Entry(at, value) for name, value in self.replace.items()}

    def applied_to(self, entries: Entries) -> Entries:
        _, added, replaced = self.stamped(entries)
        return {name: entry for name, entry in (added | replaced).items() if name not in self.drop}


def from_json(data: Mapping[str, Any]) -> Entries:
    return {name: Entry(*pair) for name, pair in data.items()}
