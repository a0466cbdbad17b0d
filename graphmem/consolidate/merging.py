"""Merging near-duplicates. Two texts that could mean different things are never merged."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from graphmem.consolidate.sameness import wording
from graphmem.consolidate.values import Merge
from graphmem.ledger import audit, lineage, queries
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.store import Store
from graphmem.validity import current_until
from graphmem.values import Memory


def merge_duplicates(store: Store, covered: Sequence[StoredScope], *, dry_run: bool) -> list[Merge]:
    merges = []
    for stored in covered:
        with store.database.read() if dry_run else store.database.write(stored.scope) as connection:
            writer = Writer(connection, stored)
            for kept, *merged in _duplicates(connection, stored):
                for duplicate in () if dry_run else merged:
                    writer.merge(kept.memory_id, duplicate.memory_id)
                    audit.log(connection, "consolidate", stored.scope, 1, duplicate.memory_id)
                first, *rest = (Memory(**queries.memory_fields(row, stored.scope)) for row in (kept, *merged))
                merges.append(Merge(first, tuple(rest)))
    return merges


def _duplicates(connection: Connection, stored: StoredScope) -> list[list[Row[Any]]]:
    """Groups that say the same, each with the memory to keep first."""
    current = select(versions).where(versions.c.scope_id == stored.id, queries.is_current(time.time()))
    alike: dict[Hashable, list[Row[Any]]] = defaultdict(list)
    apart = audit.unmerged(connection, stored.scope)
    for row in connection.execute(current):
        # A duplicate is forgotten with the kept memory, so that must not be one that goes when something
        # else does: a rule with its source, or a paragraph with its file.
        if row.memory_id in apart or lineage.is_rule(row.key):
            continue
        # The same words on another day, or from another mouth, are another event.
        occasion = row.at if row.kind == "episodic" or row.thread or row.dated else None
        alike[wording(row.text), row.kind, row.thread, row.speaker, row.origin, occasion].append(row)
    groups = []
    for rows in alike.values():
        kept = max(rows, key=_worth)
        if merged := [row for row in rows if row is not kept and _loses_nothing(row, kept)]:
            groups.append([kept, *merged])
    return groups


def _worth(row: Row[Any]) -> tuple[Any, ...]:
    return row.key is not None, row.pinned, current_until(row), row.metadata != "{}", row.at, row.seq


def _loses_nothing(row: Row[Any], kept: Row[Any]) -> bool:
    """A key is the caller's handle on a memory, so a keyed one is never merged away."""
    return bool(
        row.key is None
        and "[redacted " not in row.text  # What the privacy screen took out may have differed.
        and row.pinned <= kept.pinned
        and row.metadata in ("{}", kept.metadata)
        and current_until(row) <= current_until(kept)
        and (kept.build == "ready" or row.build != "ready")
    )
