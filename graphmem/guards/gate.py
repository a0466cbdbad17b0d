"""The third guard: what a read may see of memories that are not built.

A read sees a memory only once Cognee has confirmed its build, except that with "include", as in an agent's
turn, it also sees the latest small saves, marked as not yet built.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Concatenate, Literal, ParamSpec, TypeVar, get_args

from graphmem.errors import NotReadyError
from graphmem.guards import key
from graphmem.index.coverage import Coverage, LookUp
from graphmem.ledger import builds, inputs, queries
from graphmem.ledger.scopes import Scopes
from graphmem.ledger.store import Store
from graphmem.scheduling import readings
from graphmem.scheduling.backlog import Backlog, work_off
from graphmem.scheduling.runtime import Runtime
from graphmem.values import OnPending

P = ParamSpec("P")
T = TypeVar("T")

# A turn reads unbuilt memories itself, so their size is bounded. The rest waits for a build.
_LARGEST_SAVE = 20
_LONGEST_TEXT = 20_000
_MOST_VERSIONS = 200
_MOST_CHARACTERS = 150_000


class _Pending(Exception):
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
    """Run a read of what is built. The check shares the read's transaction, so it adds no query."""
    if inputs.choice(on_pending, "on_pending", get_args(OnPending)) == "build":
        await readings.store_once(runtime, wanted)
    if on_pending != "stale":
        try:
            return await runtime.call(
                work, key.look_up(runtime.settings, wanted, _all_built), *args, **kwargs
            )
        except _Pending as pending:
            backlog = pending.backlog
        if on_pending == "raise":
            raise NotReadyError(
                f"Saved but not built yet: {backlog.size} of the memories to search. Call build(), or run "
                '`graphmem build`; or pass on_pending="stale" to search the rest.'
            )
        # Nothing can be built in a read-only store, so the result counts what is pending instead.
        if not await runtime.call(lambda store: store.database.read_only):
            await work_off(runtime, backlog)
    return await runtime.call(work, key.look_up(runtime.settings, wanted), *args, **kwargs)


async def read_for_turn(
    runtime: Runtime,
    wanted: Scopes,
    on_pending: OnPending | Literal["include"],
    work: Callable[Concatenate[Store, LookUp, P], T],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    """As `read`, or with "include" at once and with the latest small saves."""
    inputs.choice(on_pending, "on_pending", [*get_args(OnPending), "include"])
    if on_pending != "include":
        return await read(runtime, wanted, on_pending, work, *args, **kwargs)
    return await runtime.call(work, key.look_up(runtime.settings, wanted, _with_latest), *args, **kwargs)


async def admit(runtime: Runtime, wanted: Scopes, on_pending: OnPending) -> Coverage:
    """Pass the gate, for a read that takes more than one call."""
    return await read(runtime, wanted, on_pending, _coverage)


async def admit_for_turns(runtime: Runtime, wanted: Scopes, on_pending: OnPending) -> None:
    """Later reads will include the latest saves, so only a bulk backlog is worth a build."""
    found = await read_for_turn(runtime, wanted, "include", _coverage)
    if on_pending != "build" or found.pending > len(found.unbuilt):
        await admit(runtime, wanted, on_pending)


def _all_built(found: Coverage) -> Coverage:
    if found.pending:
        raise _Pending(Backlog.of(found))
    return found


def _with_latest(found: Coverage) -> Coverage:
    if not found.pending:
        return found
    seqs, room = [], _MOST_CHARACTERS
    for seq, length in builds.latest_pending(found.connection, found.scopes, _MOST_VERSIONS, _LARGEST_SAVE):
        if length <= _LONGEST_TEXT and (room := room - length) >= 0:
            seqs.append(seq)
    rows = queries.by_seq(found.connection, seqs)
    return replace(found, unbuilt=[rows[seq] for seq in reversed(seqs)])


def _coverage(store: Store, look_up: LookUp) -> Coverage:
    with store.database.read() as connection:
        return look_up(connection)
