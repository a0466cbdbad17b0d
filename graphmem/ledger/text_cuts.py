"""Changes a version's text where it stands, so that the rest keeps its date and its place in its thread."""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from graphmem.ledger import builds, readings, schema, scopes
from graphmem.ledger.inputs import Draft
from graphmem.ledger.saving import fingerprint
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.seen_exchanges import mark
from graphmem.stretches import Stretch, statement_id
from graphmem.voices import Span

GAP = "[…]"
"""Stands where words were cut."""


def spliced(
    text: str, stretches: Sequence[Stretch], spans: Sequence[Span], words: str = GAP
) -> tuple[str, list[Stretch]]:
    """The text with `words` in place of each span, and the stretches that are left, in their new places."""
    kept = list(stretches)
    merged: list[Span] = []
    for span in sorted(spans):
        overlaps = merged and span.overlaps(merged[-1])
        merged.append(Span(merged[-1].start, max(merged.pop().end, span.end)) if overlaps else span)
    for span in reversed(merged):
        text, shift = text[: span.start] + words + text[span.end :], len(words) - (span.end - span.start)
        kept = [
            replace(
                each,
                start=each.start + shift * (each.start >= span.end),
                end=each.end + shift * (each.end >= span.end),
            )
            for each in kept
            if not (each.start >= span.start and each.end <= span.end)
        ]
        kept = [each for each in kept if each.start < each.end <= len(text)]
    return text, kept


def rewrite(
    connection: Connection,
    stored: StoredScope,
    row: Row[Any],
    text: str,
    settled: Sequence[Stretch] | None,
    keep: str | None,
    before: Sequence[Stretch] | None,
) -> None:
    """It gets a new `uid` and is built again. The old text stays, read as `before`, in the state `keep`."""
    facts = readings.checked_facts(json.loads(row.facts), text, stored) if row.facts else None
    content = Draft(text, row.key, at=row.at if row.dated else None, thread=row.thread, speaker=row.speaker)
    # A revision of its own makes it a small save, which a turn reads without waiting for a build.
    revision, path = scopes.next_revision(connection, stored.id), row.copy_path or row.uid
    unbuilt: dict[str, Any] = {"build": "pending", "error": None, "in_dataset": False, "revision": revision}
    new = {
        "uid": secrets.token_hex(16),
        "copy_path": path,
        "text": text,
        "fingerprint": fingerprint(content),
        "facts": facts,
        "settled": None if settled is None else readings.to_text(settled),
        "heard": row.heard if keep else row.heard and mark(row.heard),
    }
    if row.listed_as and row.listed_as not in (statement_id(row.memory_id, s.name) for s in settled or ()):
        new["listed_as"] = ""
    connection.execute(versions.update().filter_by(seq=row.seq), unbuilt | new)
    if keep:
        old = {name: value for name, value in row._asdict().items() if name not in ("seq", "heard")}
        closed = {
            "state": keep,
            "copy_path": f"{path}/{secrets.token_hex(4)}",
            "closed_at": row.closed_at or time.time(),
            "forgotten_at": time.time() if keep == "forgotten" else None,
            "settled": None if before is None else readings.to_text(before),
        }
        connection.execute(versions.insert(), old | unbuilt | closed)
    for table in (schema.parts, schema.readings):
        connection.execute(table.delete().where(table.c.seq == row.seq))
    scopes.next_epoch(connection, stored.id)
    builds.condemn(connection, stored.scope.node_set)


def settle(connection: Connection, stored: StoredScope, seq: int, stretches: Sequence[Stretch]) -> None:
    """Fix a version's stretches, with no change to its text."""
    values = {"settled": readings.to_text(stretches), "revision": scopes.next_revision(connection, stored.id)}
    connection.execute(versions.update().where(versions.c.seq == seq), values)
    connection.execute(schema.readings.delete().where(schema.readings.c.seq == seq))
