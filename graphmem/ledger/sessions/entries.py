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

    def applied_to(self, entries: Entries) -> Entries:
        at = stamp_after(latest(entries))
        changed = stamped(self.add, at) | entries | stamped(self.replace, at)
        return {name: entry for name, entry in changed.items() if name not in self.drop}


def stamp_after(last: int) -> int:
    """Now, unless another machine's clock ran ahead: entries keep the order in which they arrived."""
    return max(time.time_ns() // 1000, last + 1)


def stamped(values: Mapping[str, Any], at: int) -> Entries:
    return {name: Entry(at, value) for name, value in values.items()}


def latest(entries: Entries) -> int:
    return max((entry.at for entry in entries.values()), default=0)


def from_json(data: Mapping[str, Any]) -> Entries:
    return {name: Entry(*pair) for name, pair in data.items()}


def in_order(entries: Entries, prefix: str) -> list[tuple[str, Entry]]:
    """The entries of one sort, oldest first, each with the rest of its name."""
    found = [(name.removeprefix(prefix), entry) for name, entry in entries.items() if name.startswith(prefix)]
    return sorted(found, key=lambda pair: (pair[1].at, pair[0]))
