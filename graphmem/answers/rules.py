"""What a question is told of the pins and rules of shared scopes."""

from __future__ import annotations

from collections.abc import Iterable

from graphmem.answers.draft import Draft, Item
from graphmem.index import Index
from graphmem.index.coverage import Coverage, Unbuilt
from graphmem.index.rules import Rules, Saying
from graphmem.ledger.store import Store
from graphmem.recall.terms import terms
from graphmem.values import Memory

_BEARING = 2  # How much the share of the query's terms counts, beside the chance of being a rule.
_MISSES = 12  # After so many have not fitted, the draft is full.


class StandingRules:
    """Offers them to a draft. None is offered without what may replace it."""

    def __init__(
        self, store: Store, index: Index, found: Coverage, unbuilt: Unbuilt, query: str = ""
    ) -> None:
        shared = (stored for stored in found.scopes if not stored.scope.private)
        scopes = (index.rules.of(store.database, stored, unbuilt.rows) for stored in shared)
        asked = set(terms(query))

        def worth(rule: Saying) -> tuple[bool, float, int]:
            bearing = len(asked & rule.terms) / max(1, len(asked))
            return rule.memory.pinned, rule.stands + rule.change + _BEARING * bearing, rule.seq

        self._rules = [(rule, rules) for rules in scopes for rule in rules.standing]
        self._rules.sort(key=lambda pair: worth(pair[0]), reverse=True)
        self._by_memory: dict[str, list[tuple[Saying, Rules]]] = {}
        for pair in self._rules:
            self._by_memory.setdefault(pair[0].memory.id, []).append(pair)

    def __bool__(self) -> bool:
        return bool(self._rules)

    def offer(self, draft: Draft, keep: float = 0, *, pinned: bool | None = None) -> None:
        """Pins, then changes and the surest and closest to the query. Words said again come once."""
        misses, said = 0, set[frozenset[str]]()
        for rule, rules in self._rules:
            if pinned in (None, rule.memory.pinned) and (rule.stands >= 1 or rule.terms not in said):
                said.add(rule.terms)
                misses += not draft.offer(_items(rules.with_later(rule)), keep=keep)
            if misses == _MISSES:
                return

    def after(self, memory: Memory) -> list[Item]:
        """What may replace the rules in a memory that a search has found."""
        own = self._by_memory.get(memory.id, ())
        return _items(later for rule, rules in own for later in rules.with_later(rule)[1:])


def _items(sayings: Iterable[Saying]) -> list[Item]:
    """A whole memory is an entry, with its date and source. What is cut from talk is a line."""
    return [
        Item(
            memory.id if is_whole else (memory.id, each.text),
            memory,
            each.text,
            (*each.order, memory.text.find(each.text)),
            is_line=not is_whole,
            is_rule=True,
        )
        for each in sayings
        for memory, is_whole in [(each.memory, each.text == each.memory.text)]
    ]
