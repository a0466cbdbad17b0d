"""Gives a scope another name, or joins it to another, in one transaction.

All that it holds moves to the new name's row, and its own row goes. So to a build or a change that is under
way, it looks like an erasure, and nothing more is written under the old key.
"""

from __future__ import annotations

import json
from dataclasses import replace

from sqlalchemy import Connection, func, select

from graphmem import privacy, validity
from graphmem.errors import InvalidInputError, UnknownScopeError
from graphmem.index import Index, part_rows
from graphmem.ledger import (
    audit,
    authors,
    builds,
    parts,
    queries,
    records,
    schema,
    scopes,
    seen_exchanges,
    snapshots,
    tokens,
)
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import former_names, snapshot_records, versions
from graphmem.ledger.scopes import ScopeLike, StoredScope
from graphmem.ledger.sessions.rows import SessionRows, frozen
from graphmem.ledger.store import Store
from graphmem.scheduling.cleanup import finish_deleting
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.statements.history import USER


async def rename(runtime: Runtime, old: ScopeLike, new: ScopeLike, merge: bool) -> Scope:
    before = scopes.named(old)
    after = replace(before, name=new, exact=False) if isinstance(new, str) else scopes.named(new)
    if before.private != after.private:
        raise InvalidInputError(
            "A user's scope stays a user's, and a shared one stays shared. To copy, export and import."
        )
    if before.caseless_key == after.caseless_key:
        after = replace(after, exact=after.private)
    await runtime.call(_rename, runtime.index, before, after, merge)
    runtime.read_users.discard(after.node_set)
    await finish_deleting(runtime)
    return after


def free_name(store: Store, old: ScopeLike) -> None:
    with store.database.write() as connection:
        if not connection.execute(former_names.delete().filter_by(key=scopes.named(old).node_set)).rowcount:
            raise InvalidInputError("No renamed scope had that name, so there is nothing to free.")
        audit.log(connection, "free name", scopes.named(old), 0)


def _rename(store: Store, index: Index, old: Scope, new: Scope, merge: bool) -> None:
    with frozen(store, old) as fetched, store.database.write() as connection:
        if scopes.renamed_to(connection, old) == new:  # The call is being repeated.
            return
        if old.private and not merge and not scopes.find(connection, old):  # A guest may have said nothing.
            raise UnknownScopeError("There is no such user. Check the id, the tenant and the app.")
        source = scopes.to_write(connection, old if old.private else old.name)
        if old == new:
            connection.execute(schema.scopes.update().filter_by(id=source.id).values(name=new.name))
            return scopes.next_epoch(connection, source.id)
        connection.execute(former_names.delete().filter_by(key=new.node_set, scope_id=source.id))
        if (is_taken := scopes.find(connection, new) is not None) and not merge:
            raise InvalidInputError(f"{new} exists already. To join the two, pass merge=True (--merge).")
        target = scopes.to_write(connection, new)
        new = target.scope
        scopes.set_privacy(connection, target.id, _policy(source, target) if is_taken else source.privacy)
        moved = _move_memories(connection, source, target, is_taken)
        sessions = SessionRows(store, connection, fetched)
        held = [record | {"scope": new.to_json()} for record in sessions.dump(old)]
        sessions.remove(old)
        list(sessions.load(held))
        tokens.follow(connection, old, new, merge=merge)
        own = snapshot_records.c.scope_key == old.node_set
        snapshots.rewrite_records(connection, own, lambda record: records.moved(record, new))
        for table in (snapshot_records, schema.snapshots, schema.audit):
            connection.execute(
                table.update().filter_by(scope_key=old.node_set).values(scope_key=new.node_set)
            )
        connection.execute(former_names.update().filter_by(scope_id=source.id).values(scope_id=target.id))
        connection.execute(former_names.insert().values(key=old.node_set, scope_id=target.id))
        connection.execute(schema.scopes.delete().filter_by(id=source.id))
        audit.log(connection, "merge" if is_taken else "rename", new, moved, old.node_set)
        authors.reassign(connection, old, new)
    index.drop(source)


def _policy(source: StoredScope, target: StoredScope) -> dict[str, str]:
    """The target's own choices stay. It takes the other's only where they are stricter than its default."""
    strictness = privacy.ACTIONS.index
    stricter = {k: v for k, v in source.privacy.items() if strictness(v) > strictness(target.policy[k])}
    return stricter | target.privacy


def _move_memories(connection: Connection, source: StoredScope, target: StoredScope, is_join: bool) -> int:
    writer, own = Writer(connection, target), versions.c.scope_id == source.id
    seqs = connection.scalars(select(versions.c.seq).where(own).order_by(versions.c.seq)).all()
    count = connection.execute(select(func.count(versions.c.memory_id.distinct())).where(own)).scalar_one()
    _record_speaker(writer, source)
    if is_join:
        _resolve_clashes(writer, source)
        # Statements are linked to earlier ones as they are read, so these are read again among the target's.
        read = schema.readings.c.seq.in_(select(versions.c.seq).where(own))
        connection.execute(schema.readings.delete().where(read))
    seen_exchanges.keep(connection, target.id, seen_exchanges.entries(connection, source.id))
    writer.change(own, scope_id=target.id, in_dataset=False)
    for some in queries.batches(seqs, 100):  # The index files parts under their scope.
        part_rows.write(connection, parts.built_parts(connection, some))
    for stored in (source, target):
        builds.invalidate(connection, stored)
    return count


def _record_speaker(writer: Writer, source: StoredScope) -> None:
    """Among a thread's named speakers, the user is the one with the scope's name. That name is changing."""
    turns = select(*versions.c["seq", "thread", "speaker", "metadata"]).filter_by(scope_id=source.id)
    named = writer.connection.execute(turns.where(versions.c.speaker.is_not(None))).all()
    name = source.scope.name.casefold() if source.scope.private else None
    user = {r.thread: r.speaker for r in named if name in ((s := r.speaker.casefold()), *s.split()[:1])}
    shared = {row.thread for row in named if row.speaker != user.get(row.thread, row.speaker)}
    for row in (row for row in named if row.thread in shared):
        metadata = {USER: user[row.thread]} | json.loads(row.metadata)
        writer.change(versions.c.seq == row.seq, metadata=json.dumps(metadata, ensure_ascii=False))


def _resolve_clashes(writer: Writer, source: StoredScope) -> None:
    """A key names one memory in a scope. The later keeps it, and the other is merged into that one."""
    connection, theirs = writer.connection, versions.alias()
    both = versions.c.scope_id.in_([source.id, writer.stored.id])

    def clashing(name: str) -> list[str]:
        pairs = select(versions.c[name]).join(theirs, theirs.c[name] == versions.c[name]).distinct()
        sides = versions.c.scope_id == source.id, theirs.c.scope_id == writer.stored.id
        return list(connection.scalars(pairs.where(*sides)))

    for uid in clashing("uid"):  # One scope's export was imported into the other.
        writer.change((versions.c.scope_id == source.id) & (versions.c.uid == uid), uid=f"{uid}-{source.id}")
    for key in clashing("key"):
        rows = connection.execute(select(versions).where(both).filter_by(key=key)).all()
        keeper = max(rows, key=lambda row: (validity.is_current(row), row.at, row.seq))
        writer.change(both & (versions.c.key == key) & (versions.c.memory_id != keeper.memory_id), key=None)
        for other in (row for row in rows if validity.is_current(row) and row.memory_id != keeper.memory_id):
            # One that outlives the keeper stays by itself, or it would expire and be purged with that.
            if validity.current_until(other) <= validity.current_until(keeper):
                writer.merge(keeper.memory_id, other.memory_id)
                if other.pinned:
                    writer.change(versions.c.seq == keeper.seq, pinned=True)
