"""The audit log: who did what, with no content."""

from __future__ import annotations

import time

from sqlalchemy import Connection, select

from graphmem.access import acting
from graphmem.ledger.inputs import moment
from graphmem.ledger.schema import audit
from graphmem.scope import Scope
from graphmem.values import AuditEntry


def log(
    connection: Connection, action: str, scope: Scope | None, memories: int, subject: str | None = None
) -> None:
    erases_self = scope and (action, subject) == ("erase", None) and acting().may_be(scope)
    entry = audit.insert().values(at=time.time(), action=action, memories=memories, subject=subject)
    author = {} if erases_self else acting()._asdict()
    connection.execute(entry.values(scope_key=scope and scope.node_set, **author))


def entries(connection: Connection) -> list[AuditEntry]:
    rows = connection.execute(select(audit).order_by(audit.c.id))
    return [AuditEntry(moment(r.at), r.action, r.scope_key, r.memories, r.subject, r.author) for r in rows]


def unmerged(connection: Connection, scope: Scope) -> set[str]:
    """The ids of the memories whose merge was undone."""
    query = select(audit.c.subject).filter_by(action="unmerge", scope_key=scope.node_set)
    return set(connection.scalars(query))
