"""Which memories a distilled rule came from, so that it goes when one of them does."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from graphmem.ledger.schema import versions

KEY_PREFIX = "distilled-"
SOURCES = "distilled_from"
"""The entry of a rule's metadata that lists its sources' ids."""

# A range, unlike a pattern, is answered from the index on keys, in any collation.
_IS_RULE = versions.c.key.between("distilled", "distillee")


def rules(connection: Connection, scope_id: int) -> Sequence[Row[Any]]:
    """Every version of the scope's distilled rules, forgotten ones included."""
    return connection.execute(select(versions).where(versions.c.scope_id == scope_id, _IS_RULE)).all()


def is_rule(key: str | None) -> bool:
    return key is not None and key.startswith(KEY_PREFIX)


def listed(metadata: Mapping[str, Any], entry: str = SOURCES) -> set[str]:
    """The ids under an entry. Callers can write metadata too, so it may hold anything."""
    ids = metadata.get(entry)
    return set(map(str, ids)) if isinstance(ids, list) else set()


def sources(rule: Row[Any]) -> set[str]:
    return listed(json.loads(rule.metadata))


def rules_from(connection: Connection, scope_id: int, memory_ids: Collection[str]) -> set[str]:
    """The ids of the rules distilled from these memories, or from duplicates merged into them."""
    if not (distilled := rules(connection, scope_id)):
        return set()
    ids = set(memory_ids)
    for id in memory_ids:
        ids.update(connection.scalars(select(versions.c.memory_id).where(versions.c.merged_into == id)))
    return {row.memory_id for row in distilled if ids & sources(row)} - ids
