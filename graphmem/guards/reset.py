"""The fourth guard: memories go only on purpose, and a reset can be undone."""

from __future__ import annotations

import logging
import re
import time
from itertools import chain

from graphmem.errors import GraphMemoryError, InvalidInputError, ResetNotAllowedError
from graphmem.index import Index, restoring
from graphmem.ledger import authors, deleting, inputs, meta, records, recovery, scopes
from graphmem.ledger.purging import Purge
from graphmem.ledger.saving import ID_PATTERN
from graphmem.ledger.scopes import ScopeLike, Scopes
from graphmem.ledger.sessions.rows import SessionRows, frozen, rewrite_in_redis, sweep
from graphmem.ledger.store import Store, owner
from graphmem.scheduling import worker
from graphmem.scheduling.cleanup import finish_deleting
from graphmem.scheduling.runtime import Runtime
from graphmem.stretches import memory_id_of
from graphmem.talk import editing
from graphmem.values import Purged, Snapshot

_log = logging.getLogger("graphmem")


def require_opt_in(allow_reset: bool, act: str) -> None:
    if allow_reset is not True:
        raise ResetNotAllowedError(
            f"{act} needs GraphMemory(root, allow_reset=True), or --allow-reset on the command line. "
            "Nothing was touched."
        )


async def reset(runtime: Runtime, scope: ScopeLike | None, *, allow_reset: bool) -> Snapshot:
    require_opt_in(allow_reset, "A reset")
    snapshot = await runtime.call(_snapshot_and_empty, scope)
    await finish_deleting(runtime, prune=scope is None and not runtime.settings.database_url)
    return snapshot


async def erase(runtime: Runtime, scope: ScopeLike | None, id: str | None, *, allow_reset: bool) -> int:
    if id is None and isinstance(scope, str) and re.fullmatch(ID_PATTERN, memory_id_of(scope)):
        scope, id = None, scope
    if id is not None:
        erased = await runtime.call(_erase_memory, runtime.index, id, scope)
        await finish_deleting(runtime)
        return erased
    if scope is None:
        raise InvalidInputError(
            "Say what to erase: erase(scope) for a scope, or erase(id=...) for one memory."
        )
    if not scopes.named(scope).private:
        require_opt_in(allow_reset, "Erasing a shared scope")
    erased = await runtime.call(_erase_scope, runtime.index, scope)
    try:
        await runtime.call(sweep, scopes.named(scope))
    except GraphMemoryError as error:
        raise type(error)(
            "The scope is erased and its sessions can no longer be read, but Redis still has their bytes. "
            f"`graphmem build` deletes those once it can reach Redis. {error}"
        ) from None
    finally:
        await finish_deleting(runtime, redis=False)
    return erased


async def purge(
    runtime: Runtime, older_than: inputs.Duration | None, wanted: Scopes, *, dry_run: bool, allow_reset: bool
) -> Purged:
    age = None if older_than is None else inputs.duration(older_than, "older_than")
    if not inputs.flag(dry_run, "dry_run"):
        require_opt_in(allow_reset, "A purge")
    purged = await runtime.call(_purge, runtime.index, scopes.listed(wanted), age, dry_run)
    if not dry_run:
        await finish_deleting(runtime)
    return purged


async def work(
    runtime: Runtime,
    interval: float,
    purge_every: inputs.Duration | None,
    older_than: inputs.Duration | None,
    *,
    allow_reset: bool,
) -> None:
    """A worker, which may also purge on a schedule."""
    if purge_every is None and older_than is None:
        return await worker.work(runtime, interval=interval)
    if purge_every is None:
        raise InvalidInputError("Say how often to purge, with purge_every (--purge-every).")
    every = inputs.duration(purge_every, "purge_every")
    age = None if older_than is None else inputs.duration(older_than, "older_than")
    require_opt_in(allow_reset, "A purge")
    await worker.work(
        runtime, interval=interval, purging=(every, lambda s: _purge(s, runtime.index, None, age))
    )


def _purge(store: Store, index: Index, wanted: Scopes, age: float | None, dry_run: bool = False) -> Purged:
    with store.database.read() as connection:  # So that a purge with nothing to do holds up no write.
        due = Purge(connection, wanted, age)
    if dry_run or due.is_empty:
        return due.result
    with store.database.write() as connection:
        touched = (due := Purge(connection, wanted, age)).carry_out()
    for stored in touched:
        index.drop(stored)
    return due.result


def restore(store: Store, id: str | None) -> int:
    """Bring back what a reset removed, by default the latest that removed anything."""
    with store.database.write() as connection:
        kept = deleting.list_snapshots(connection)
        if id is None:
            matching = [
                entry for entry in kept if entry.memories or deleting.holds_sessions(connection, entry.id)
            ] or kept
        else:
            matching = [entry for entry in kept if entry.id == id]
        if not matching:
            raise InvalidInputError(
                "This store has no such snapshot. `graphmem snapshots` lists those that it has; "
                "to restore a backup, give the archive's path."
            )
        chosen = matching[0]
        restored = restoring.restore(store, connection, deleting.records_of(connection, chosen.id))
        deleting.log(connection, "restore", chosen.scope, restored, chosen.id)
    return restored


def _snapshot_and_empty(store: Store, wanted: ScopeLike | None) -> Snapshot:
    scope = None if wanted is None else scopes.named(wanted)
    id, now = deleting.new_snapshot_id(), time.time()
    with frozen(store, scope) as fetched, store.database.write() as connection:
        covered, session_rows = scopes.every(connection, scope), SessionRows(store, connection, fetched)
        saved = (
            (stored.scope.node_set, record)
            for stored in covered
            for record in chain(
                records.dump(connection, [stored], index=True), session_rows.dump(stored.scope)
            )
        )
        deleting.take_snapshot(connection, scope.node_set if scope else None, saved, id, now)
        removed = deleting.empty_scopes(connection, covered)
        for stored in covered:
            session_rows.remove(stored.scope)
        if scope is None:
            meta.put(connection, "embedder", None)
        deleting.log(connection, "reset", scope, removed, id)
    return Snapshot(id, inputs.moment(now), scope, removed)


def _erase_scope(store: Store, index: Index, wanted: ScopeLike) -> int:
    scope = scopes.named(wanted)
    with store.database.sessions(scope), store.database.write() as connection:
        covered = scopes.to_read(connection, scope)  # A misspelled name must not pass for an erasure.
        erased = deleting.erase_scope(connection, scope)
        SessionRows(store, connection).remove(scope)
        if authors.reassign(connection, scope, None):
            deleting.order_scrub(connection)
        deleting.log(connection, "erase", scope, erased)
    for stored in covered:
        index.drop(stored)
    _mention_damaged(store)
    return erased


def _erase_memory(store: Store, index: Index, id: str, scope: ScopeLike | None) -> int:
    """A memory or one statement, with the assistant's repetitions of it."""
    with store.database.read() as connection:
        stored = deleting.snapshot_owner(connection, memory_id_of(inputs.text(id, "The id", 200)))
        if stored is None or (scope is not None and stored.scope != scopes.named(scope)):
            stored = owner(connection, id, scope)
    removal, erasure = editing.removal(store, index, stored, id), None
    with frozen(store, stored.scope) as fetched:
        rewrite_in_redis(store, fetched, removal.from_session)
        with store.database.write() as connection:
            scopes.next_revision(connection, stored.id)  # Raises if the scope has been renamed meanwhile.
            if id == memory_id_of(id):
                erasure = deleting.erase_memory(connection, stored, id)
            removal.from_ledger(connection, None)
            removal.from_snapshots(connection)
            SessionRows(store, connection).rewrite(stored.scope, removal.from_session)
            deleting.order_scrub(connection)
            erased = max(1, erasure.memories) if erasure else 1
            deleting.log(connection, "erase", stored.scope, erased, memory_id_of(id))
    if erasure and erasure.left:
        _log.warning("Other memories have the same text, and were not erased: %s.", ", ".join(erasure.left))
    index.drop(stored)
    _mention_damaged(store)
    return erased


def _mention_damaged(store: Store) -> None:
    for folder in recovery.set_aside_earlier(store.settings.root):
        _log.warning("Erasing cannot reach the damaged ledger in %s. Delete that folder.", folder)
