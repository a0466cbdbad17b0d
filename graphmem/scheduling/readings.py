"""The part of a build that gives readings to built versions with none, as after a migration or a restore.

They stay searchable meanwhile: a process that needs one works it out in memory.
"""

from __future__ import annotations

import logging

from graphmem.errors import StorageError
from graphmem.index.coverage import Coverage
from graphmem.index.users import Users
from graphmem.ledger import readings, scopes
from graphmem.ledger.scopes import Scopes
from graphmem.ledger.store import Store
from graphmem.scheduling.runtime import Runtime

_log = logging.getLogger("graphmem")


async def store_once(runtime: Runtime, wanted: Scopes) -> None:
    """For a build that a read or a turn asks for. A process looks only once at each user."""
    named = scopes.listed(wanted) or ()
    if new := [scope for scope in named if scope.private and scope.node_set not in runtime.read_users]:
        await runtime.call(store_missing, runtime.index.users, new)
        runtime.read_users.update(scope.node_set for scope in new)


def store_missing(store: Store, users: Users, wanted: Scopes) -> None:
    with store.database.read() as connection:
        covered = Coverage.of(connection, scopes.every(connection, wanted), store.settings).scopes
        missing = {} if store.database.read_only else readings.missing(connection, covered)
    for stored in (stored for stored in covered if stored.id in missing):
        with users.history(store.database, stored) as history:
            sources = [history.entries[seq].source for seq in missing[stored.id] if seq in history.entries]
        try:
            with store.database.write(stored.scope) as connection:
                readings.store(connection, sources)
        except StorageError as error:  # As for a reader whose database role cannot write.
            _log.warning("A user's statements were not kept, so each process finds them anew. %s", error)
