"""What is known about a user, whatever is asked."""

from __future__ import annotations

from graphmem.errors import InvalidInputError
from graphmem.index import Index
from graphmem.ledger.coverage import LookUp
from graphmem.ledger.store import Store
from graphmem.scope import Scope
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
        reads = [index.statements.read(connection, stored) for stored in found.scopes]
    listed = []
    for known in (finish(store.database) for finish in reads):
        live, current = known.live(), known.current()
        shown = known.in_profile & (known.without_repeats(current) | (live & ~current))
        for row in shown.nonzero()[0]:
            each = known.statements[row]
            standing = bool(known.is_standing[row]) or each.memory.pinned
            listed.append(
                Statement(
                    each.judged.text,
                    each.memory.at,
                    each.memory.id,
                    bool(current[row]),
                    standing,
                    each.memory.speaker,
                    each.fact.quote if each.fact else None,
                )
            )
    listed.sort(key=lambda each: (not each.current, not each.standing))
    return Profile(listed, pending=found.pending, failed=found.failed)
