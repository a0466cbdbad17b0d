"""The fourth guard: memories go only on purpose, and a reset can be undone.

A reset, a purge and the erasure of a shared scope need `allow_reset=True`. Erasing one user, memory or
statement does not.
"""

from __future__ import annotations

import re

from graphmem.errors import InvalidInputError, ResetNotAllowedError
from graphmem.ledger import inputs, scopes
from graphmem.ledger.inputs import Duration
from graphmem.ledger.saving import ID_PATTERN
from graphmem.ledger.scopes import ScopeLike, Scopes
from graphmem.lifecycle import erasing, purging, resetting
from graphmem.scheduling import worker
from graphmem.scheduling.cleanup import finish_deleting
from graphmem.scheduling.runtime import Runtime
from graphmem.stretches import memory_id_of
from graphmem.values import Purged, Snapshot


def require_opt_in(allow_reset: bool, act: str) -> None:
    if allow_reset is not True:
        raise ResetNotAllowedError(
            f"{act} needs GraphMemory(root, allow_reset=True), or --allow-reset on the command line. "
            "Nothing was touched."
        )


async def reset(runtime: Runtime, scope: ScopeLike | None, *, allow_reset: bool) -> Snapshot:
    require_opt_in(allow_reset, "A reset")
    snapshot = await runtime.call(resetting.reset, None if scope is None else scopes.named(scope))
    await finish_deleting(runtime)
    return snapshot


async def erase(runtime: Runtime, scope: ScopeLike | None, id: str | None, *, allow_reset: bool) -> int:
    if id is None and isinstance(scope, str) and re.fullmatch(ID_PATTERN, memory_id_of(scope)):
        scope, id = None, scope
    if id is not None:
        erased = await runtime.call(erasing.erase_id, runtime.index, id, scope)
        await finish_deleting(runtime)
        return erased
    if scope is None:
        raise InvalidInputError(
            "Say what to erase: erase(scope) for a scope, or erase(id=...) for one memory."
        )
    if not scopes.named(scope).private:
        require_opt_in(allow_reset, "Erasing a shared scope")
    return await erasing.erase_scope(runtime, scopes.named(scope))


async def purge(
    runtime: Runtime, older_than: Duration | None, wanted: Scopes, *, dry_run: bool, allow_reset: bool
) -> Purged:
    age = None if older_than is None else inputs.duration(older_than, "older_than")
    if not inputs.flag(dry_run, "dry_run"):
        require_opt_in(allow_reset, "A purge")
    purged = await runtime.call(purging.purge, runtime.index, scopes.listed(wanted), age, dry_run)
    if not dry_run:
        await finish_deleting(runtime)
    return purged


async def work(
    runtime: Runtime,
    interval: float,
    purge_every: Duration | None,
    older_than: Duration | None,
    *,
    allow_reset: bool,
) -> None:
    """A worker, which may also purge on a schedule."""
    if purge_every is None:
        if older_than is not None:
            raise InvalidInputError("Say how often to purge, with purge_every (--purge-every).")
        return await worker.work(runtime, interval=interval)
    every = inputs.duration(purge_every, "purge_every")
    age = None if older_than is None else inputs.duration(older_than, "older_than")
    require_opt_in(allow_reset, "A purge")
    await worker.work(
        runtime, interval=interval, purging=(every, lambda s: purging.purge(s, runtime.index, None, age))
    )
