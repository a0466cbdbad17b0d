"""What is known about a user, whatever is asked."""

from __future__ import annotations

from graphmem.errors import InvalidInputError
from graphmem.index import Index
from graphmem.index.coverage import LookUp
from graphmem.ledger.queries import statement_version
from graphmem.ledger.store import Store
from graphmem.scope import Scope
from graphmem.statements.linking import Timeline
from graphmem.stretches import LASTING
from graphmem.values import Profile, Statement


def user_of(scope: object) -> Scope:
    if not isinstance(scope, Scope) or not scope.private:
        raise InvalidInputError(
            "Only a user has a profile: pass Scope.user(id). For a shared scope, use list."
        )
    return scope


def profile(store: Store, look_up: LookUp, index: Index) -> Profile:
    with store.database.read() as connection:
        found = look_up(connection)
    listed = []
    for stored in found.scopes:
        with index.users.history(store.database, stored) as history:
            timeline = Timeline(history)
            listed += [_statement(timeline, row) for row in timeline.statements(*LASTING)]
    listed.sort(key=lambda each: (not each.current, not each.standing))
    return Profile(listed, pending=found.pending, failed=found.failed)


def _statement(timeline: Timeline, row: int) -> Statement:
    line = timeline.history.lines[row]
    memory, stretch = line.memory, line.stretch
    return Statement(
        timeline.history.text(row),
        line.at,
        memory.id,
        current=not timeline.is_closed(row),
        standing=timeline.stands(row),
        speaker=memory.speaker,
        quote=stretch.span.of(memory.text) if stretch.fact else None,
        id=line.id,
        pinned=timeline.is_pinned(row),
        version=statement_version(memory, stretch),
    )
