"""The rules that need no LLM: the standing instructions that people gave, in their own words."""

from __future__ import annotations

from collections.abc import Iterator

from graphmem.consolidate.values import Rule
from graphmem.index import Index
from graphmem.ledger import scopes
from graphmem.ledger.scopes import Scopes, StoredScope
from graphmem.ledger.store import Store
from graphmem.statements.linking import Timeline


def quoted_rules(store: Store, wanted: Scopes, index: Index) -> tuple[Rule, ...]:
    """Those of the built conversations, each scope's oldest first."""
    with store.database.read() as connection:
        covered = list(scopes.every(connection, wanted))
    return tuple(rule for stored in covered for rule in _of_scope(store, stored, index))


def _of_scope(store: Store, stored: StoredScope, index: Index) -> Iterator[Rule]:
    if not stored.scope.private:
        said = sorted(index.rules.of(store.database, stored, ()).standing, key=lambda each: each.order)
        talk = (each for each in said if each.stands < 1)  # Not pins and procedural memories.
        yield from (Rule(each.text, stored.scope, (each.memory,), quoted=True) for each in talk)
        return
    with index.users.history(store.database, stored) as history:
        timeline = Timeline(history)
        for row in timeline.statements("instruction"):
            if timeline.stands(row) and not timeline.is_closed(row):
                yield Rule(history.text(row), stored.scope, (history.lines[row].memory,), quoted=True)
