"""Brings a scope into line with one imported file, inside the caller's transaction."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, select

from graphmem import validity
from graphmem.files import row_keys
from graphmem.files.cancellation import stoppable
from graphmem.files.changes import OPT_IN, Changes, HeldBack, refuse_doubtful
from graphmem.files.fields import MEM0_PREFIX
from graphmem.files.folders import has_gone
from graphmem.files.origins import all_of, path_in
from graphmem.files.row_keys import Version
from graphmem.ledger import removed_rows
from graphmem.ledger.inputs import Draft
from graphmem.ledger.removed_rows import identity
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope


class KeysTaken(HeldBack):
    """Another file has these keys. It may yet give them up later in the same import."""


def from_file(connection: Connection, stored: StoredScope | None, path: str) -> Sequence[Version]:
    """The versions from a file, oldest first, but for superseded ones. With no scope, in all of them."""
    query = select(versions).where(versions.c.origin.in_(all_of(path)))
    query = query.where(versions.c.scope_id == stored.id) if stored else query
    return connection.execute(query.where(versions.c.state != "superseded").order_by(versions.c.seq)).all()


def save_file(
    writer: Writer, drafts: Sequence[Draft], earlier: str, changes: Changes, *, allow_reset: bool
) -> None:
    """Save the file's memories, and retire the others that came from it when it was at `earlier`."""
    before = from_file(writer.connection, writer.stored, earlier)
    live = list(filter(validity.is_current, before))
    if not allow_reset:
        cause = "It is much shorter than at the last import" if drafts else "It is now empty"
        refuse_doubtful(len(live) - len(drafts), len(drafts), cause)
        _refuse_taken_keys(writer, drafts, earlier)
    drafts, spared = _without_removed(writer, drafts, earlier, live, changes)
    before = [row for row in before if row.memory_id not in spared]
    keyless = {(identity(draft), draft.tag): draft for draft in reversed(drafts) if draft.key is None}
    # What the scope already has from `add` needs no second copy.
    fresh = [draft for draft in stoppable(reversed(keyless.values())) if not _current(writer, draft)]
    wanted = [*_keyed(writer, drafts, changes), *row_keys.with_keys(fresh, before)]
    kept = spared | {_save(writer, draft, changes) for draft in stoppable(wanted)}
    changes.counts["unchanged"] += len(drafts) - len(wanted)
    changes.retire(writer, (row for row in live if row.memory_id not in kept))


def _without_removed(
    writer: Writer, drafts: Sequence[Draft], earlier: str, live: Sequence[Version], changes: Changes
) -> tuple[Sequence[Draft], set[str]]:
    """The drafts that nobody has had forgotten or erased, and the ids of what is left of the others."""
    if not (removed := removed_rows.take(writer.connection, writer.stored.id, all_of(earlier))):
        return drafts, set()
    marked = [(removed_rows.mark(writer.with_stored_key(draft)), draft) for draft in stoppable(drafts)]
    in_file = dict(marked)
    removed = [(mark, id) for mark, id in removed if mark in in_file]
    for mark, id in removed:
        removed_rows.keep(writer.connection, writer.stored.id, in_file[mark].origin or earlier, mark, id)
    marks, spared = {mark for mark, _ in removed}, {id: in_file[mark] for mark, id in removed}
    for row in live:  # It lost only a statement, or is back on purpose, or is redacted alike.
        own = removed_rows.mark(row)
        if draft := in_file[own] if own in marks else spared.get(row.memory_id):
            spared[row.memory_id] = draft
            writer.amend(row, Draft(row.text, source=draft.source, origin=draft.origin))
    rest = [draft for mark, draft in marked if mark not in marks]
    if skipped := len(drafts) - len(rest):
        changes.left_alone["it was forgotten or erased here, in whole or in part."] += skipped
    return rest, set(spared)


def _current(writer: Writer, draft: Draft) -> Version | None:
    return next(filter(validity.is_current, writer.same_memory(draft)), None)


def _save(writer: Writer, draft: Draft, changes: Changes) -> str:
    history = writer.same_memory(draft)
    current = next((row for row in history if row.state == "current"), None)
    last = max(history, key=lambda row: row.seq, default=None)
    # It left the file, and returns as it was.
    if last and not current and path_in(last.origin or "") == path_in(draft.origin or ""):
        had = {"pinned": last.pinned, "kind": last.kind, "metadata": json.loads(last.metadata)}
        draft = replace(draft, **{name: value for name, value in had.items() if getattr(draft, name) is None})
    changes.saved(writer, saved := writer.save(draft), current)
    return saved.id


def _keyed(writer: Writer, drafts: Sequence[Draft], changes: Changes) -> list[Draft]:
    """The rows with a key of their own. One that a later row replaces is saved once, not at each import."""
    keyed = [draft for draft in drafts if draft.key is not None]
    if repeated := sum(times > 1 for times in Counter(draft.key for draft in keyed).values()):
        changes.remarks.append(f"Keys on several rows: {repeated}. The latest row of each is current.")
    last = {(draft.key, draft.at): draft for draft in keyed}
    return [draft for draft in keyed if last[draft.key, draft.at] is draft or not _current(writer, draft)]


def _refuse_taken_keys(writer: Writer, drafts: Sequence[Draft], origin: str) -> None:
    """Two files that number their rows alike would replace each other. Mem0's ids are unique everywhere."""
    taken: dict[str, str] = {}
    for draft in stoppable(drafts):
        row = _current(writer, draft) if draft.key and not draft.key.startswith(MEM0_PREFIX) else None
        differs = row and identity(row) != identity(draft)
        other = path_in(row.origin) if row and row.origin else origin
        if row and differs and other != origin and not has_gone(other):
            taken[row.key] = other
    for key, other in taken.items():
        more = f", and {len(taken) - 1:,} more keys are taken" if len(taken) > 1 else ""
        raise KeysTaken(
            f"The key {key!r} belongs to a row of {other}{more}. To keep both, rename this file's key "
            f"column or use another scope. To replace the other rows, {OPT_IN}.",
            len(taken),
        )
