"""What a context is told of the pins and rules of shared scopes."""

from __future__ import annotations

from collections.abc import Iterable

from graphmem.answers.budget import MOST_MISSES, Budget, Item
from graphmem.index import Index
from graphmem.index.coverage import Coverage, Unbuilt
from graphmem.ledger.store import Store
from graphmem.recall.splitter import PART_SIZE
from graphmem.recall.terms import terms
from graphmem.statements.reversals import MAY_REVERSE, Judged
from graphmem.values import Memory

_RELEVANCE = 2  # How much the share of the query's terms counts, beside the chance of being a rule.
_SHORT = 240  # Characters of a message that is quoted whole.


class StandingRules:
    """Offers them to a budget. None is offered without what may reverse it."""

    def __init__(
        self, store: Store, index: Index, found: Coverage, unbuilt: Unbuilt, query: str = ""
    ) -> None:
        shared = (stored for stored in found.scopes if not stored.scope.private)
        self._scopes = {
            stored.scope: index.rules.of(store.database, stored, unbuilt.rows, index.baseline)
            for stored in shared
        }
        asked = set(terms(query))

        def worth(rule: Judged) -> tuple[bool, float, int]:
            relevance = _RELEVANCE * len(asked & rule.terms) / max(1, len(asked))
            return rule.source.memory.pinned, rule.says.best + rule.says.change + relevance, rule.source.seq

        standing = (each for rules in self._scopes.values() for each in rules.lasting if each.says.stands)
        self._standing = sorted(standing, key=worth, reverse=True)

    def __bool__(self) -> bool:
        return any(rules.judged for rules in self._scopes.values())

    def offer(self, budget: Budget, keep: float = 0, *, pinned: bool | None = None) -> None:
        """Pins, then changes and the surest and closest to the query. Words said again come once."""
        misses, said = 0, set[frozenset[str]]()
        for rule in (each for each in self._standing if pinned in (None, each.source.memory.pinned)):
            words = frozenset(terms(" ".join(quotes(rule))))
            if rule.says.is_given or words not in said:
                said.add(words)
                misses += not budget.offer([*_items([rule]), *self.after(rule.source.memory)], keep=keep)
            if misses == MOST_MISSES:
                return

    def after(self, memory: Memory) -> list[Item]:
        """What may reverse a memory. It comes among the standing wishes, so it must not be a mere task."""
        rules = self._scopes.get(memory.scope)
        later = rules.reversals(memory) if rules else []
        return _items(each for each in later if each.says.is_decision or each.says.change >= MAY_REVERSE)


def quotes(judged: Judged) -> list[str]:
    """All of a pin, a note or a short message. Of a longer one, the sentences that last."""
    source, text = judged.source, judged.source.memory.text
    if judged.says.is_given or source.is_note:
        return [text]
    said = "\n".join(span.of(text).strip() for span in source.said_by(assistant=False))
    if judged.says.spans and (len(said) > _SHORT or "\n" in said):
        return [span.of(text) for span in judged.says.spans]
    return [said[:PART_SIZE]]


def _items(some: Iterable[Judged]) -> list[Item]:
    """A whole memory is an entry, with its date and source. What is cut from talk is a line."""
    return [
        Item(
            memory.id if quote == memory.text else (memory.id, quote),
            memory,
            quote,
            (*each.order, memory.text.find(quote)),
            is_line=quote != memory.text,
            is_rule=True,
        )
        for each in some
        for memory in [each.source.memory]
        for quote in quotes(each)
    ]
