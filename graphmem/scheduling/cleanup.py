"""What a deletion leaves to do: datasets to drop, files to scrub, Redis keys to delete.

The deletion's own transaction records it, so if the process dies first, the next build does it.
"""

from __future__ import annotations

from graphmem.ledger import builds, meta
from graphmem.ledger.sessions.rows import SessionRows, sweep_or_warn
from graphmem.ledger.store import Store
from graphmem.scheduling.delegation import done_by_workers
from graphmem.scheduling.runtime import Runtime


async def finish_deleting(runtime: Runtime, *, redis: bool = True) -> None:
    condemned, scrub_due, tombstones = await runtime.call(due)
    if tombstones and redis:
        await runtime.call(sweep_or_warn)
    # Datasets that are condemned later are others' concern.
    if condemned and not await done_by_workers(runtime, lambda c: len({*condemned} & {*builds.condemned(c)})):
        await runtime.builder.run("sweep")
    if scrub_due:
        await runtime.call(_scrub, scrub_due)


def due(store: Store) -> tuple[list[str], str | None, list[str]]:
    """The datasets still to drop, the token of a scrub still to do, and the Redis keys still to delete."""
    with store.database.read() as connection:
        tombstones = SessionRows(store, connection).tombstones()
        return builds.condemned(connection), meta.get(connection, "scrub_due"), tombstones


def _scrub(store: Store, token: str) -> None:
    store.database.scrub()
    with store.database.write() as connection:
        if meta.get(connection, "scrub_due") == token:  # Else a later erasure owes its own.
            meta.put(connection, "scrub_due", None)
