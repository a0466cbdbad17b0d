"""What a scope's user has had forgotten or erased, as far as the ledger still knows."""

from __future__ import annotations

import time

from sqlalchemy import Connection, func, select

from graphmem.ledger import readings, scopes
from graphmem.ledger.schema import audit, versions
from graphmem.ledger.scopes import ScopeLike, StoredScope
from graphmem.ledger.store import Store

_RECENT = 3600


def forgotten(connection: Connection, stored: StoredScope) -> list[str]:
    """The words. What a person forgets is settled, unlike what an import retires."""
    settled = (versions.c.scope_id == stored.id, versions.c.settled.is_not(None))
    rows = select(*versions.c["memory_id", "text", "settled"]).where(*settled)
    found = {
        (row.memory_id, each.name): each.span.of(row.text)
        for row in connection.execute(rows.where(versions.c.state == "forgotten"))
        for each in readings.from_text(row.settled)
        if each.may_last
    }
    for row in connection.execute(rows.where(versions.c.state == "current")) if found else ():
        for each in readings.from_text(row.settled):
            found.pop((row.memory_id, each.name), None)
    return list(dict.fromkeys(found.values()))


def is_recent(store: Store, scope: ScopeLike) -> bool:
    """Whether something has just gone, and since the scope's last exchange was saved."""
    with store.database.read() as connection:
        if not (stored := scopes.find(connection, scope)):
            return False
        own = versions.c.scope_id == stored.id
        talked, forgot, erased = (
            connection.scalar(query) or 0
            for query in (
                select(func.max(versions.c.recorded_at)).where(own, versions.c.heard.is_not(None)),
                select(func.max(versions.c.closed_at)).where(own, versions.c.state == "forgotten"),
                select(func.max(audit.c.at)).filter_by(action="erase", scope_key=stored.scope.node_set),
            )
        )
    return max(forgot, erased) > max(talked, time.time() - _RECENT)
