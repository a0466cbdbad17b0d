"""Merging near-duplicates. Two texts that could mean different things are never merged."""

from __future__ import annotations

import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from graphmem.ledger import reading, scopes
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import Scopes, StoredScope
from graphmem.ledger.store import Store
from graphmem.values import Memory

# Words that can come and go without changing what is said. Every other word must match, in order:
# embeddings rate "likes tea" and "hates tea" as near twins, so similarity alone decides nothing.
_FILLER = frozenset(
    ["a", "an", "the", "really", "very", "just", "actually", "also", "that", "please", "quite"]
)
_SYNONYMS = {
    word: group[0]
    for group in map(
        str.split,
        ["likes loves enjoys", "like love enjoy", "lives resides", "live reside", "big large", "each every"],
    )
    for word in group
}
_SPELLED_OUT = {"n't": " not", "'m": " am", "'re": " are", "'ve": " have", "'ll": " will"}
_TOKEN = re.compile(r"[-+−]?\.?\d(?:[\d.,:/-]*\d)?|\w+|[^\w\s.,;:!'\"。，！、-]")


@dataclass(frozen=True)
class Merge:
    kept: Memory
    merged: tuple[Memory, ...]


def wording(text: str) -> tuple[str, ...]:
    """What a text says, less case, spacing, punctuation, contractions, filler and a few synonyms."""
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    for short, full in _SPELLED_OUT.items():
        text = re.sub(rf"(?<=\w){short}\b", full, text)
    words = _TOKEN.findall(text)
    said = []
    for position, word in enumerate(words):
        # A capital in mid-sentence, or a last word, is a name: "plan A" is not "plan".
        is_name = position > 0 and (not word.islower() or position == len(words) - 1)
        if is_name or word.casefold() not in _FILLER:
            said.append(_SYNONYMS.get(word, word.casefold()))
    return tuple(said)


def merge_duplicates(store: Store, wanted: Scopes, *, dry_run: bool) -> tuple[Merge, ...]:
    with store.database.read() as connection:
        covered = scopes.every(connection, wanted)
    merges = []
    for stored in covered:
        with store.database.read() if dry_run else store.database.write(stored.scope) as connection:
            writer = Writer(connection, stored)
            for kept, *merged in _duplicates(connection, stored):
                for duplicate in () if dry_run else merged:
                    writer.merge(kept.memory_id, duplicate.memory_id)
                first, *rest = (Memory(**reading.memory_fields(row, stored.scope)) for row in (kept, *merged))
                merges.append(Merge(first, tuple(rest)))
    return tuple(merges)


def _duplicates(connection: Connection, stored: StoredScope) -> list[list[Row[Any]]]:
    """Groups that say the same, each with the memory to keep first."""
    current = select(versions).where(versions.c.scope_id == stored.id, reading.is_current(time.time()))
    alike: dict[Hashable, list[Row[Any]]] = defaultdict(list)
    for row in connection.execute(current):
        # The same words on another day, or from another mouth, are another event.
        occasion = row.at if row.kind == "episodic" or row.thread else None
        alike[wording(row.text) or row.text, row.kind, row.thread, row.speaker, occasion].append(row)
    groups = []
    for rows in alike.values():
        kept = max(rows, key=_worth)
        if merged := [row for row in rows if row is not kept and _loses_nothing(row, kept)]:
            groups.append([kept, *merged])
    return groups


def _worth(row: Row[Any]) -> tuple[Any, ...]:
    return (
        row.key is not None,
        row.pinned,
        row.expires_at or float("inf"),
        row.metadata != "{}",
        row.at,
        row.seq,
    )


def _loses_nothing(row: Row[Any], kept: Row[Any]) -> bool:
    """A key is the caller's handle on a memory, so a keyed one is never merged away."""
    return bool(
        row.key is None
        and row.pinned <= kept.pinned
        and row.metadata in ("{}", kept.metadata)
        and (row.expires_at or float("inf")) <= (kept.expires_at or float("inf"))
        and (kept.build == "ready" or row.build != "ready")
    )
