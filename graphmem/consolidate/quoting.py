"""The rules that need no LLM: the standing instructions that people gave, in their own words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphmem.answers.rules import quotes
from graphmem.consolidate.values import Rule
from graphmem.index import Index
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.store import Store
from graphmem.statements.linking import Timeline


def quoted_rules(store: Store, covered: Sequence[StoredScope], index: Index) -> tuple[Rule, ...]:
    """Those of the built conversations, each scope's oldest first."""
    return tuple(rule for stored in covered for rule in _of_scope(store, stored, index))


def _of_scope(store: Store, stored: StoredScope, index: Index) -> Iterator[Rule]:
    if stored.scope.is_project or not stored.scope.private:
        for each in reversed(index.rules.of(store.database, stored, (), index.baseline).lasting):
            if each.says.stands and not each.says.is_given:
                yield from (
                    Rule(text, stored.scope, (each.source.memory,), quoted=True) for text in quotes(each)
                )
        return
    with index.users.history(store.database, stored) as history:
        timeline = Timeline(history)
        for row in timeline.statements("instruction"):
            if timeline.stands(row) and not timeline.is_closed(row):
                yield Rule(history.text(row), stored.scope, (history.lines[row].memory,), quoted=True)
