"""The third guard: no search finds a memory until Cognee's build of it is confirmed.

Only an agent's turn also reads the latest small saves, marked as not yet built.
The index holds only what was confirmed. The gate decides what a read does about the rest.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar, get_args

from sqlalchemy import Connection

from graphmem.errors import NotReadyError
from graphmem.guards import key
from graphmem.ledger import inputs, unbuilt
from graphmem.ledger.coverage import Coverage, LookUp
from graphmem.ledger.scopes import Scopes
from graphmem.ledger.store import Store
from graphmem.scheduling.backlog import Backlog, work_off
from graphmem.scheduling.runtime import Runtime
from graphmem.values import OnPending

P = ParamSpec("P")
T = TypeVar("T")


class _Unbuilt(Exception):
    def __init__(self, backlog: Backlog) -> None:
        self.backlog = backlog


async def read(
    runtime: Runtime,
    wanted: Scopes,
    on_pending: OnPending,
    work: Callable[Concatenate[Store, LookUp, P], T],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    """Run a read of these scopes. The check is the read's own look-up, so it costs nothing more."""
    look_up = key.look_up(runtime.settings, wanted)

    def all_built(connection: Connection) -> Coverage:
        if (found := look_up(connection)).pending:
            raise _Unbuilt(Backlog.of(found))
        return found

    if inputs.choice(on_pending, "on_pending", get_args(OnPending)) != "stale":
        try:
            return await runtime.call(work, all_built, *args, **kwargs)
        except _Unbuilt as unbuilt:
            backlog = unbuilt.backlog
        if on_pending == "raise":
            raise NotReadyError(
                f"Saved but not built yet: {backlog.size} of the memories to search. Call build(), or run "
                '`graphmem build`; or pass on_pending="stale" to search the rest.'
            )
        # Nothing can be built in a read-only store, so the result counts what is pending instead.
        if not await runtime.call(lambda store: store.database.read_only):
            await work_off(runtime, backlog)
    return await runtime.call(work, look_up, *args, **kwargs)


async def admit(
    runtime: Runtime, wanted: Scopes, on_pending: OnPending, *, but_unbuilt: bool = False
) -> Coverage:
    """Pass the gate, for a read that takes more than one transaction.

    With `but_unbuilt` the reader takes the latest saves from the ledger, so only a bulk backlog stops it.
    """
    if but_unbuilt and not await read(runtime, wanted, "stale", _bulk):
        on_pending = "stale"
    return await read(runtime, wanted, on_pending, _coverage)


def _coverage(store: Store, look_up: LookUp) -> Coverage:
    with store.database.read() as connection:
        return look_up(connection)


def _bulk(store: Store, look_up: LookUp) -> int:
    with store.database.read() as connection:
        found = look_up(connection)
        return found.pending - len(unbuilt.rows(connection, found.scopes))
