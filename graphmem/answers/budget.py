"""Fills a token budget, and lays out the context: what users said, in order of time, then shared memories."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from graphmem import prompt
from graphmem.errors import InvalidInputError
from graphmem.values import Memory

_HEADING = "From the user, oldest first. Where two differ, the later holds."
_RULES_HEADING = "Standing wishes of the user's team, oldest first. Where two differ, the later holds."
_SHARED_HEADING = "Shared knowledge:"
MOST_MISSES = 12
"""After so many offers have not fitted, a budget counts as full."""
_MOST_MONTHS = 8
_LONGEST_TIME = "00:00:00.000000+00:00"


@dataclass(frozen=True)
class Item:
    """Some of a memory's text: as a line under its month, or as an entry with its date and source."""

    key: Hashable
    memory: Memory
    text: str
    place: tuple[float, int, float] = (0, 0, 0)
    """Its order among what a user said."""
    is_line: bool = False
    with_day: bool = False
    follows: Hashable = None
    """The key of the words just before it in its message. If those are given, `rest` ends their line."""
    rest: str = ""
    is_rule: bool = False
    """It stands in a shared scope whatever is asked, or may replace what does."""


class Budget:
    def __init__(
        self,
        max_tokens: int,
        notes: list[str],
        count: Callable[[str], int],
        *,
        with_ids: bool,
        with_user: bool,
    ) -> None:
        self._max_tokens, self._notes, self._with_ids = max_tokens, notes, with_ids
        self._count = functools.cache(count)
        if max_tokens <= (least := count(prompt.frame([""], notes))):
            raise InvalidInputError(f"max_tokens={max_tokens} leaves no room: the frame alone takes {least}.")
        self.room = max_tokens - count(prompt.frame([""], notes, with_user=with_user))
        self.has_refused = False
        self._items: dict[Hashable, Item] = {}
        self._has_rules = False
        self._headings: set[str] = set()
        self._heading_length = len("2026-01")
        self._taken: list[list[Hashable]] = []

    def __contains__(self, key: Hashable) -> bool:
        return key in self._items

    def offer(self, items: Iterable[Item], *, keep: float = 0) -> bool:
        """Take all of these or none, leaving `keep` tokens free. One that is here already stays as it is."""
        new = {item.key: item for item in items if item.key not in self._items}
        if sum(len(item.text) for item in new.values()) > 20 * self.room:  # Hopeless, and slow to count.
            self.has_refused = True
            return False
        has_rules = any(item.is_rule for item in new.values())
        headings = {self._period(i) for i in new.values() if i.is_line and not i.is_rule} - self._headings
        cost = sum(
            self._cost(item, is_joined=item.follows in new or item.follows in self._items)
            for item in new.values()
        )
        cost += self._cost_of_headings(headings)
        if headings and not self._headings:
            cost += self._count(_HEADING + "\n")
        if has_rules and not self._has_rules:
            cost += self._count(f"{_RULES_HEADING}\n{_SHARED_HEADING}\n")
        if new and cost > self.room - keep:
            self.has_refused = True
            return False
        self.room -= cost
        self._items |= new
        self._headings |= headings
        self._has_rules |= has_rules
        self._taken.append(list(new))
        if len(self._headings) > _MOST_MONTHS and self._heading_length > 4:  # Years leave more room.
            years = {month[:4] for month in self._headings}
            self.room += self._cost_of_headings(self._headings) - self._cost_of_headings(years)
            self._headings, self._heading_length = years, 4
        return True

    def items(self) -> list[Item]:
        return list(self._items.values())

    def fits(self, item: Item, room: float) -> Callable[[str], bool]:
        """A test of whether the item, with some text, takes no more than the room."""
        return lambda text: self._cost(replace(item, text=text)) <= min(room, self.room)

    def restyle(self, item: Item) -> None:
        """Show an item more fully, if it is here and there is room."""
        if (
            item.key in self._items
            and (more := self._cost(item) - self._cost(self._items[item.key])) <= self.room
        ):
            self._items[item.key] = item
            self.room -= more

    def text(self) -> str:
        """A tokenizer may count the whole higher than its pieces. Then what was taken last goes."""
        while (excess := self._count(text := self._frame()) - self._max_tokens) > 0 and self._taken:
            while excess > 0 and self._taken:
                excess -= sum(self._cost(self._items.pop(key)) for key in self._taken.pop())
        return text

    def _frame(self) -> str:
        items = list(self._items.values())
        own = sorted(
            (i for i in items if i.memory.scope.private),
            key=lambda i: (i.memory.scope.node_set, i.place),
        )
        rules = sorted((item for item in items if item.is_rule), key=lambda item: item.place)
        shared = [item for item in items if not (item.memory.scope.private or item.is_rule)]
        lines = [
            line for _, some in groupby(own, lambda i: i.memory.scope) for line in self._timeline(list(some))
        ]
        lines += [_RULES_HEADING, *map(self._spelled, rules)] if rules else []
        if shared and (rules or any(item.is_line for item in own)):
            lines.append(_SHARED_HEADING)
        clock = prompt.times(item.memory for item in shared)
        lines += [self._spelled(item, clock.get(item.memory.at)) for item in shared]
        return prompt.frame(lines, self._notes, with_user=bool(own or rules))

    def _timeline(self, items: Sequence[Item]) -> list[str]:
        lines, month = [_HEADING] if len(items) > 1 or items[0].is_line else [], None
        for before, item in zip([None, *items], items, strict=False):
            is_next = before and before.key == item.follows and before.memory.at == item.memory.at
            if before and is_next and before.is_line and not self._with_ids:
                lines[-1] += prompt.as_data(re.sub(r"\s+", " ", item.rest))
                continue
            if item.is_line and month != self._period(item):
                lines.append(month := self._period(item))
            lines.append(self._spelled(item))
        return lines

    def _cost(self, item: Item, *, is_joined: bool = False) -> int:
        if is_joined and not self._with_ids:
            return self._count(item.rest)
        return self._count(self._spelled(item, None if item.memory.scope.private else _LONGEST_TIME) + "\n")

    def _cost_of_headings(self, headings: Iterable[str]) -> int:
        return sum(self._count(heading + "\n") for heading in headings)

    def _spelled(self, item: Item, time: str | None = None) -> str:
        if not item.is_line:
            return prompt.entry(item.memory, with_id=self._with_ids, time=time, part=item.text)
        labels = [
            item.memory.id if self._with_ids else "",
            item.memory.at.date().isoformat() if item.with_day else "",
            prompt.NOT_BUILT if item.memory.build == "pending" else "",
        ]
        label = f"({', '.join(filter(None, labels))}) " if any(labels) else ""
        return f"- {label}{prompt.as_data(' '.join(item.text.split()))}"

    def _period(self, item: Item) -> str:
        return item.memory.at.date().isoformat()[: self._heading_length]
