"""Everywhere that a scope holds one memory's text: what erasing it must take, and what it must leave.

A text that is saved again after a forget, an edit of its file or a reset gets a new id. So besides the memory
itself, retired versions with the same text go. Another memory that is current never does.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, or_, select

from graphmem.ledger import inputs, lineage, reading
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
    kept = list(_in_snapshots(connection, stored))
    family = or_(versions.c.memory_id == memory_id, versions.c.merged_into == memory_id)
    named = [
        *_in_ledger(connection, stored, family),
        *(c for c in kept if memory_id in (c.id, c.merged_into)),
    ]
    texts = {copy.text for copy in named}
    copies = [*_candidates(connection, stored, named, kept), *kept]
    histories: dict[tuple[str | None, str], list[_Copy]] = defaultdict(list)
    for copy in sorted(copies, key=lambda copy: (copy.state == "current", copy.at, copy.row)):
        histories[copy.snapshot, copy.id].append(copy)
    live = {copy.id for copy in copies if copy.snapshot is None and copy.state == "current"}

    def is_earlier_life(last: _Copy) -> bool:
        if last.id in live:
            return False
        if last.key is not None and any(last.key == copy.key for copy in named):
            return True
        # Current in a snapshot, it is a memory of its own if it has a key or stood beside the named one.
        beside = any(copy.snapshot == last.snapshot and copy.state == "current" for copy in named)
        return last.text in texts and not (last.state == "current" and (last.own_key or beside))

    lasts = [history[-1] for history in histories.values()]
    standing = {last.id for last in lasts if last.state == "current" and not is_earlier_life(last)}
    own = {copy.id for copy in named}
    twins = {last.id for last in lasts if is_earlier_life(last)} - standing - own
    whole = _with_dependants(own, copies) | (_with_dependants(twins, copies) - live)
    keyed = any(copy.own_key for copy in named)

    def goes(copy: _Copy) -> bool:
        # What another of the caller's keys once said is that fact's history, though the words are the same.
        spared = copy.state == "current" or (keyed and copy.own_key and copy.id in standing)
        return copy.id in whole or (copy.text in texts and not spared)

    return Erasure(
        seqs=[copy.row for copy in copies if copy.snapshot is None and goes(copy)],
        snapshot_rows=[copy.row for copy in kept if goes(copy)],
        memories=len({copy.id for copy in copies if copy.snapshot is None} & whole),
        left=sorted({copy.id for copy in copies if copy.text in texts and not goes(copy)}),
    )


def _with_dependants(ids: set[str], copies: Sequence[_Copy]) -> set[str]:
    """With the duplicates merged into these memories, and the rules distilled from any of them."""
    found = set(ids)
    while more := {c.id for c in copies if c.merged_into in found or c.sources & found} - found:
        found |= more
    return found


def _candidates(
    connection: Connection, stored: StoredScope, named: Sequence[_Copy], kept: Sequence[_Copy]
) -> list[_Copy]:
    """The ledger's side of every memory that may be touched, so that a large scope is not loaded."""
    texts, keys = {copy.text for copy in named}, {copy.key for copy in named} - {None}
    in_scope = select(versions.c.memory_id).where(versions.c.scope_id == stored.id)
    ids = {copy.id for copy in kept if copy.text in texts or copy.key in keys}
    ids.update(row.memory_id for row in lineage.rules(connection, stored.id))
    for some_texts in reading.batches(list(texts)):
        ids.update(connection.scalars(in_scope.where(versions.c.text.in_(some_texts))))
    found: dict[int, _Copy] = {}
    for some in reading.batches(list(ids | {copy.id for copy in named}), 400):
        related = or_(versions.c.memory_id.in_(some), versions.c.merged_into.in_(some))
        found |= {copy.row: copy for copy in _in_ledger(connection, stored, related)}
    return list(found.values())


def _in_ledger(connection: Connection, stored: StoredScope, which: ColumnElement[bool]) -> Iterable[_Copy]:
    for row in connection.execute(select(versions).where(versions.c.scope_id == stored.id, which)).all():
        fields = row._asdict() | reading.memory_fields(row, stored.scope)
        yield _copy(None, row.seq, fields)


def _in_snapshots(connection: Connection, stored: StoredScope) -> Iterable[_Copy]:
    in_scope = (
        snapshot_records.c.scope_key == stored.scope.node_set,
        snapshot_records.c.memory_id.is_not(None),
    )
    for row in connection.execute(select(snapshot_records).where(*in_scope)):
        yield _copy(row.snapshot_id, row.id, json.loads(row.record))


def _copy(snapshot: str | None, row: int, fields: dict[str, Any]) -> _Copy:
    return _Copy(
        snapshot,
        row,
        **{name: fields[name] for name in ("id", "text", "key", "origin", "merged_into", "state")},
        at=inputs.timestamp(fields["at"], "at"),
        sources=lineage.listed(fields["metadata"]) if lineage.is_rule(fields["key"]) else set(),
    )
