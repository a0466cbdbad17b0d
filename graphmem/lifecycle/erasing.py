"""Erases a scope, a memory or a statement: from the ledger, its snapshots and its sessions."""

from __future__ import annotations

import logging
import secrets
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from graphmem.errors import GraphMemoryError
from graphmem.hook_folder import HookFolder
from graphmem.index import Index
from graphmem.ledger import (
    audit,
    authors,
    builds,
    inputs,
    meta,
    removed_rows,
    schema,
    scopes,
    seen_exchanges,
    text_copies,
)
from graphmem.ledger.queries import batches, within
from graphmem.ledger.root_marker import damaged_ledgers
from graphmem.ledger.schema import snapshot_records, versions
from graphmem.ledger.scopes import ScopeLike, StoredScope
from graphmem.ledger.sessions.entries import Entry
from graphmem.ledger.sessions.rows import SessionRows, frozen, rewrite_in_redis, sweep
from graphmem.ledger.store import Store, owner
from graphmem.scheduling.cleanup import finish_deleting
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.stretches import memory_id_of
from graphmem.talk import editing

_log = logging.getLogger("graphmem")


async def erase_scope(runtime: Runtime, scope: Scope) -> int:
    erased = await runtime.call(_erase_scope, runtime.index, scope)
    try:
        await runtime.call(sweep, scope)
    except GraphMemoryError as error:
        raise type(error)(
            "The scope is erased and its sessions can no longer be read, but Redis still has their bytes. "
            f"`graphmem build` deletes those once it can reach Redis. {error}"
        ) from None
    finally:
        await finish_deleting(runtime, redis=False)
    return erased


def _erase_scope(store: Store, index: Index, scope: Scope) -> int:
    key = scope.node_set
    HookFolder(store.settings.root).erase(scope)
    with store.database.sessions(scope), store.database.write() as connection:
        covered = scopes.to_read(connection, scope)  # A misspelled name must not pass for an erasure.
        erased = empty_scopes(connection, covered)
        SessionRows(store, connection).remove(scope)
        connection.execute(schema.scopes.delete().filter_by(key=key))
        in_snapshots = connection.execute(snapshot_records.delete().filter_by(scope_key=key)).rowcount
        connection.execute(schema.snapshots.delete().filter_by(scope_key=key))
        was_author = authors.reassign(connection, scope, None)
        if covered or in_snapshots or was_author:
            order_scrub(connection)
        audit.log(connection, "erase", scope, erased)
    _after_erasing(store, index, covered)
    return erased


def erase_id(store: Store, index: Index, id: str, scope: ScopeLike | None) -> int:
    """A memory or one statement, with the assistant's repetitions of it."""
    memory_id = memory_id_of(inputs.text(id, "The id", 200))
    with store.database.read() as connection:  # After a reset, only a snapshot may have it.
        key = connection.scalar(select(snapshot_records.c.scope_key).filter_by(memory_id=memory_id))
        stored = scopes.by_key(connection, key) if key else None
        if stored is None or (scope is not None and stored.scope != scopes.named(scope)):
            stored = owner(connection, id, scope)
    removal = editing.removal(store, index, stored, id)
    HookFolder(store.settings.root).erase(
        stored.scope, lambda text: bool(removal.from_session({"message": Entry(0, text)}))
    )
    with frozen(store, stored.scope) as fetched:
        rewrite_in_redis(store, fetched, removal.from_session)
        with store.database.write() as connection:
            scopes.next_revision(connection, stored.id)  # Raises if the scope has been renamed meanwhile.
            erased = _erase_memory(connection, stored, id) if id == memory_id else 1
            removal.from_ledger(connection, None)
            removal.from_snapshots(connection)
            SessionRows(store, connection).rewrite(stored.scope, removal.from_session)
            order_scrub(connection)
            audit.log(connection, "erase", stored.scope, erased, memory_id)
    _after_erasing(store, index, [stored])
    return erased


def _erase_memory(connection: Connection, stored: StoredScope, memory_id: str) -> int:
    erasure = text_copies.find(connection, stored, memory_id)
    removed_rows.note(connection, delete_versions(connection, stored, erasure.seqs))
    for some in batches(erasure.snapshot_rows):
        connection.execute(snapshot_records.delete().where(snapshot_records.c.id.in_(some)))
    if erasure.left:
        _log.warning("Other memories have the same text, and were not erased: %s.", ", ".join(erasure.left))
    return max(1, erasure.memories)


def _after_erasing(store: Store, index: Index, covered: Sequence[StoredScope]) -> None:
    for stored in covered:
        index.drop(stored)
    for folder in damaged_ledgers(store.settings.root):
        _log.warning("Erasing cannot reach the damaged ledger in %s. Delete that folder.", folder)


def empty_scopes(connection: Connection, covered: Sequence[StoredScope]) -> int:
    """Delete their memories, but not their names or privacy policies. Returns how many went."""
    for stored in covered:
        builds.invalidate(connection, stored)
        connection.execute(schema.passed_over.delete().filter_by(scope_id=stored.id))
    memories = select(func.count(versions.c.memory_id.distinct())).where(within(covered))
    removed = connection.execute(memories).scalar_one()
    connection.execute(versions.delete().where(within(covered)))
    return removed


def delete_versions(connection: Connection, stored: StoredScope, seqs: Sequence[int]) -> list[Row[Any]]:
    """Returns the deleted rows. A conversation that is sent again does not bring them back."""
    deleted: list[Row[Any]] = []
    for some in batches(seqs):
        deleted += connection.execute(versions.delete().where(versions.c.seq.in_(some)).returning(versions))
    for row in deleted:
        if row.heard:
            seen_exchanges.pass_over(connection, row.scope_id, row.heard, row.thread, row.seq)
    builds.invalidate(connection, stored)
    return deleted


def order_scrub(connection: Connection) -> None:
    """Have `finish_deleting` remove deleted text from the database's files."""
    meta.put(connection, "scrub_due", secrets.token_hex(8))
