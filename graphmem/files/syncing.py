"""Brings a scope into line with one imported file, inside the caller's transaction."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import select

from graphmem import privacy
from graphmem.files import matching
from graphmem.files.matching import Version
from graphmem.files.values import COUNTS, FileReport
from graphmem.ledger import reading
from graphmem.ledger.inputs import Draft
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.values import Saved


@dataclass
class Tally:
    """What has been done for one file so far."""

    counts: Counter[str] = field(default_factory=Counter)
    redacted: set[str] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)

    def count(self, saved: Saved) -> Saved:
        self.counts[saved.outcome] += 1
        self.redacted.update(saved.redacted)
        return saved

    def report(self, path: Path, encoding: str) -> FileReport:
        if stale := self.counts["stale"]:
            self.remarks.append(
                f"Left {stale} as the store has it: corrected or forgotten since the export. "
                "Export again before editing."
            )
        added, updated, unchanged, retired = (self.counts[name] for name in COUNTS)
        redacted = tuple(category for category in privacy.CATEGORIES if category in self.redacted)
        named = None if encoding.lower() in ("utf-8", "utf8") else encoding
        return FileReport(
            path, added, updated, unchanged, retired, redacted, tuple(self.remarks), None, named
        )


def origins(writer: Writer) -> list[str]:
    """The files from which the scope holds current memories."""
    query = select(versions.c.origin).where(reading.within([writer.stored]), reading.is_current(time.time()))
    return sorted(filter(None, writer.connection.scalars(query.distinct())))


def from_file(writer: Writer, origin: str) -> Sequence[Version]:
    query = select(versions).where(versions.c.scope_id == writer.stored.id, versions.c.origin == origin)
    return writer.connection.execute(query.where(versions.c.state.in_(["current", "merged"]))).all()


def live_ids(rows: Iterable[Version]) -> set[str]:
    return {row.memory_id for row in rows if matching.is_live(row)}


def moved_from(writer: Writer, drafts: Sequence[Draft], gone: Iterable[str]) -> str | None:
    """Of the files of this name that have gone, one whose memories are mostly in this one."""
    texts = {draft.text for draft in drafts}
    for origin in gone:
        rows = from_file(writer, origin)
        if rows and 2 * sum(row.text in texts for row in rows) >= len(rows):
            return origin
    return None


def save_file(writer: Writer, drafts: Sequence[Draft], origin: str, earlier: str, tally: Tally) -> None:
    """Save the file's memories, and retire the others that came from it when it was at `earlier`."""
    before = from_file(writer, earlier)
    keyless = {matching.identity(draft): draft for draft in reversed(drafts) if draft.key is None}
    # What the scope already has from `add` needs no second copy.
    fresh = [d for d in reversed(keyless.values()) if not live_ids(writer.same_memory(d))]
    wanted = [*_keyed(writer, drafts, tally), *matching.with_keys(fresh, before)]
    kept = {tally.count(writer.save(replace(draft, origin=origin))).id for draft in wanted}
    tally.counts["unchanged"] += len(drafts) - len(wanted)
    writer.forget(retired := live_ids(before) - kept)
    tally.counts["retired"] += len(retired)


def _keyed(writer: Writer, drafts: Sequence[Draft], tally: Tally) -> list[Draft]:
    """The rows with a key of their own. One that a later row replaces is saved once, not at each import."""
    keyed = [draft for draft in drafts if draft.key is not None]
    if repeated := sum(times > 1 for times in Counter(draft.key for draft in keyed).values()):
        tally.remarks.append(f"Keys that are on several rows: {repeated}. The latest row of each is current.")
    last = {(draft.key, draft.at): draft for draft in keyed}
    return [d for d in keyed if last[d.key, d.at] is d or not live_ids(writer.same_memory(d))]
