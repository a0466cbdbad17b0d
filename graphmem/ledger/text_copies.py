"""Finds the versions that erasing one memory must delete, in the ledger and in snapshots.

A text that is saved again after a forget, an edit of its file or a reset gets a new id. So besides the memory
itself, retired versions with the same text go. Another memory that is current never does.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, or_, select

from graphmem.ledger import inputs, lineage, queries
from graphmem.ledger.schema import snapshot_records, versions
from graphmem.ledger.scopes import StoredScope


@dataclass(frozen=True)
class Erasure:
    seqs: list[int]
    snapshot_rows: list[int]
    memories: int
    """How many go whole from the ledger."""
    left: list[str]
    """The ids of other memories that keep the same text."""


@dataclass(frozen=True)
class _Copy:
    """One version, in the ledger or in a snapshot."""

    snapshot: str | None
    row: int
    id: str
    version: str
    text: str
    key: str | None
    origin: str | None
    merged_into: str | None
    state: str
    at: float
    sources: set[str]

    @property
    def own_key(self) -> str | None:
        """The key, unless an import made it up."""
        return None if self.origin else self.key


def find(connection: Connection, stored: StoredScope, memory_id: str) -> Erasure:
    saved = select(snapshot_records).filter_by(scope_key=stored.scope.node_set)
    rows = connection.execute(saved.where(snapshot_records.c.memory_id.is_not(None)))
    in_snapshots = [_copy(row.snapshot_id, row.id, json.loads(row.record)) for row in rows]
    named = _in_ledger(connection, stored, [memory_id]) + [
        c for c in in_snapshots if memory_id in (c.id, c.merged_into)
    ]
    own, texts = {copy.id for copy in named}, {copy.text for copy in named}
    in_ledger = _in_ledger(connection, stored, own | _candidates(connection, stored, named, in_snapshots))
    copies = [*_under_todays_ids(in_snapshots, in_ledger, own), *in_ledger]
    # Each memory as it last stood: in the ledger if it is there, else in a snapshot.
    in_order = sorted(copies, key=lambda c: (c.snapshot is None, c.state == "current", c.at, c.row))
    latest = {copy.id: copy for copy in in_order}
    live = {copy.id for copy in in_ledger if copy.state == "current"}
    twins = {id for id, last in latest.items() if id not in live and _is_same_memory(last, named)}
    whole = _with_dependants(own, copies) | (_with_dependants(twins, copies) - live)
    keyed = any(copy.own_key for copy in named)

    def is_erased(copy: _Copy) -> bool:
        last = latest[copy.id]
        # What another of the caller's keys once said is that fact's history, though the words are the same.
        spared = last.state == "current" and (copy.text == last.text or (keyed and copy.own_key))
        return copy.id in whole or (copy.text in texts and not spared)

    return Erasure(
        seqs=[copy.row for copy in in_ledger if is_erased(copy)],
        snapshot_rows=[copy.row for copy in copies if copy.snapshot and is_erased(copy)],
        memories=len({copy.id for copy in in_ledger} & whole),
        left=sorted({copy.id for copy in copies if copy.text in texts and not is_erased(copy)}),
    )


def _is_same_memory(last: _Copy, named: Sequence[_Copy]) -> bool:
    """Whether a memory that is no longer current is the named one, saved under an earlier id."""
    if last.key is not None and any(last.key == copy.key for copy in named):
        return True
    # Current in a snapshot, it is a memory of its own if it has a key or stood beside the named one.
    beside = any(copy.snapshot == last.snapshot and copy.state == "current" for copy in named)
    apart = last.state == "current" and (last.own_key or beside)
    return not apart and any(last.text == copy.text for copy in named)


def _under_todays_ids(
    in_snapshots: Sequence[_Copy], in_ledger: Sequence[_Copy], but: set[str]
) -> list[_Copy]:
    """A restore can join a snapshot's versions to a memory that has another id."""
    owners = {copy.version: copy.id for copy in in_ledger}
    today = {
        copy.id: owners[copy.version]
        for copy in in_snapshots
        if copy.version in owners and copy.id not in but
    }
    return [replace(copy, id=today.get(copy.id, copy.id)) for copy in in_snapshots]


def _with_dependants(ids: set[str], copies: Sequence[_Copy]) -> set[str]:
    """With the duplicates merged into these memories, and the rules distilled from any of them."""
    found = set(ids)
    while more := {c.id for c in copies if c.merged_into in found or c.sources & found} - found:
        found |= more
    return found


def _candidates(
    connection: Connection, stored: StoredScope, named: Sequence[_Copy], in_snapshots: Sequence[_Copy]
) -> set[str]:
    """The ids of the other memories that may be touched, so that a large scope is not loaded."""
    texts, keys = {copy.text for copy in named}, {copy.key for copy in named} - {None}
    in_scope = select(versions.c.memory_id).where(versions.c.scope_id == stored.id)
    ids = {copy.id for copy in in_snapshots if copy.text in texts or copy.key in keys}
    ids.update(row.memory_id for row in lineage.rules(connection, stored.id))
    for some_texts in queries.batches(list(texts)):
        ids.update(connection.scalars(in_scope.where(versions.c.text.in_(some_texts))))
    return ids


def _in_ledger(connection: Connection, stored: StoredScope, ids: Collection[str]) -> list[_Copy]:
    """The versions of these memories, and of the duplicates merged into them."""
    found = {}
    for some in queries.batches(list(ids), 400):
        related = or_(versions.c.memory_id.in_(some), versions.c.merged_into.in_(some))
        for row in connection.execute(select(versions).filter_by(scope_id=stored.id).where(related)):
            fields = row._asdict() | queries.memory_fields(row, stored.scope) | {"version": row.uid}
            found[row.seq] = _copy(None, row.seq, fields)
    return list(found.values())


def _copy(snapshot: str | None, row: int, fields: dict[str, Any]) -> _Copy:
    return _Copy(
        snapshot,
        row,
        **{name: fields[name] for name in ("id", "version", "text", "key", "origin", "merged_into", "state")},
        at=inputs.timestamp(fields["at"], "at"),
        sources=lineage.listed(fields["metadata"]) if lineage.is_rule(fields["key"]) else set(),
    )
