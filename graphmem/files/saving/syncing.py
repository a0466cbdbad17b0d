"""Makes a scope's memories from one file match that file, inside the caller's transaction."""

from __future__ import annotations

import json
import pickle
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import groupby
from typing import IO

from graphmem import validity
from graphmem.files.fields import MEM0_PREFIX
from graphmem.files.paths import has_gone
from graphmem.files.progress import stoppable, watched
from graphmem.files.saving.changes import OPT_IN, Changes, HeldBack, Version, refuse_large_loss
from graphmem.files.saving.matching import Earlier, matches
from graphmem.files.saving.origins import all_of, from_file, is_from, path_in
from graphmem.ledger import queries, removed_rows, schema, scopes
from graphmem.ledger.inputs import Draft
from graphmem.ledger.removed_rows import KEY_PREFIX, identity
from graphmem.ledger.saving import Writer
from graphmem.statements.history import USER


class KeysTaken(HeldBack):
    """Another file has these keys. It may yet give them up later in the same import."""


class Drafts:
    """A file's screened memories for one scope. They wait in a temporary file, which scopes may share."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._parts: list[tuple[str, int, int]] = []
        self.unread: list[str] = []
        """The files in a ZIP file that could not be read, as sources name them. Their memories stay."""

    def add(self, member: str, drafts: Sequence[Draft]) -> None:
        self._parts.append((member, self._file.seek(0, 2), len(drafts)))
        pickle.dump(drafts, self._file)

    def discard(self, member: str, as_in_sources: str) -> None:
        self._parts = [part for part in self._parts if not f"{part[0]}/".startswith(f"{member}/")]
        self.unread.append(as_in_sources)

    def __len__(self) -> int:
        return sum(size for _, _, size in self._parts)

    def __iter__(self) -> Iterator[Draft]:
        for _, start, _ in stoppable(self._parts):
            self._file.seek(start)
            yield from pickle.load(self._file)


def save_file(writer: Writer, drafts: Drafts, earlier: str, changes: Changes, allow_reset: bool) -> None:
    """Save the file's memories, and retire the others that came from it when it was at `earlier`."""
    rows = from_file(writer.connection, writer.stored, earlier)
    before = [Earlier.of(row) for row in rows if not any(is_from(row, name) for name in drafts.unread)]
    live = list(filter(validity.is_current, before))
    if not allow_reset:
        cause = "It is much shorter than at the last import" if drafts else "It is now empty"
        refuse_large_loss(len(live) - len(drafts), len(drafts), cause)
        _refuse_taken_keys(writer, drafts, earlier)
    removed, spared = _removed(writer, drafts, earlier, live)
    anywhere = removed_rows.marks(writer.connection, writer.stored.id)  # A later export is another file.
    anywhere -= {row.mark for row in live} - removed  # The same words, sent to two chats at once.
    keyed, keyless, seen, left_out = [], {}, set(), 0
    for number, draft in enumerate(watched("Comparing", drafts, len(drafts))):
        unwanted = anywhere if draft.key is None and _is_message(draft) else removed
        if unwanted and removed_rows.mark(writer.with_stored_key(draft)) in unwanted:
            left_out += 1
        elif draft.key is not None:
            keyed.append(draft)
        # What the scope already has from `add` needs no second copy.
        elif (hashed := hash(identity(draft)), draft.tag) not in seen and not _current(writer, draft):
            seen.add((hashed, draft.tag))
            keyless[number] = hashed
    before = [row for row in before if row.memory_id not in spared]
    matched = matches(writer.connection, drafts, keyless, before)
    saved = [_save(writer, draft, changes) for draft in stoppable(_keyed(writer, keyed, changes))]
    numbered = enumerate(watched("Saving", drafts, len(drafts)))
    for _, run in groupby(numbered, key=lambda pair: (pair[1].thread, pair[1].at)):
        for place, (number, draft) in enumerate(run):
            if number in keyless and not ((old := matched.get(number)) and old.state == "merged"):
                key = old.key if old else _new_key(writer, draft, place)
                saved.append(_save(writer, replace(draft, key=key), changes))
    changes.counts["unchanged"] += len(drafts) - left_out - len(saved)
    if left_out:
        changes.left_alone["it was forgotten or erased here, in whole or in part."] += left_out
    kept = spared.union(saved)
    gone = [row.seq for row in live if row.memory_id not in kept]
    changes.retire(writer, queries.by_seq(writer.connection, gone).values())


def _removed(
    writer: Writer, drafts: Drafts, earlier: str, live: Sequence[Earlier]
) -> tuple[set[str], set[str]]:
    """The marks of the drafts that were forgotten or erased, and the ids of memories to leave alone."""
    if not (removed := removed_rows.take(writer.connection, writer.stored.id, all_of(earlier))):
        return set(), set()
    marks = {mark for mark, _ in removed}
    in_file = {mark: d for d in drafts if (mark := removed_rows.mark(writer.with_stored_key(d))) in marks}
    removed = [(mark, id) for mark, id in removed if mark in in_file or drafts.unread]
    for mark, id in removed:
        origin = in_file[mark].origin if mark in in_file else None
        removed_rows.keep(writer.connection, writer.stored.id, origin or earlier, mark, id)
    spared = {id: in_file[mark] for mark, id in removed if mark in in_file}
    # Such a memory is current if it lost only a statement, was brought back, or is redacted like another.
    for known in live:
        if draft := in_file.get(known.mark) or spared.get(known.memory_id):
            spared[known.memory_id] = draft
            row = queries.by_seq(writer.connection, [known.seq])[known.seq]
            writer.amend(row, Draft(row.text, source=draft.source, origin=draft.origin))
    return set(in_file), set(spared)


def _is_message(draft: Draft) -> bool:
    return bool(draft.kind == "episodic" and draft.thread and draft.at)


def _new_key(writer: Writer, draft: Draft, place: int) -> str:
    """A message's key comes from its thread and time, so that a later export finds it. Others are random."""
    if _is_message(draft):
        key = KEY_PREFIX + sha256(json.dumps([draft.thread, draft.at, place]).encode()).hexdigest()[:16]
        rows = writer.same_memory(replace(draft, key=key))
        if not rows or (validity.is_current(rows[-1]) and identity(rows[-1]) == identity(draft)):
            return key
    return KEY_PREFIX + secrets.token_hex(8)


def _current(writer: Writer, draft: Draft) -> Version | None:
    return next(filter(validity.is_current, writer.same_memory(draft)), None)


def _save(writer: Writer, draft: Draft, changes: Changes) -> str:
    history = writer.same_memory(draft)
    current = next((row for row in history if row.state == "current"), None)
    last = max(history, key=lambda row: row.seq, default=None)
    metadata = json.loads(row.metadata) if (row := current or last) else {}
    # A row that had left the file returns with its pin, kind and metadata.
    if last and not current and path_in(last.origin or "") == path_in(draft.origin or ""):
        had = {"pinned": last.pinned, "kind": last.kind, "metadata": metadata}
        draft = replace(draft, **{name: value for name, value in had.items() if getattr(draft, name) is None})
    changes.saved(writer, saved := writer.save(draft), current)
    # Statements are linked only to the user's own, so they are computed anew when `me` changes.
    if current and saved.outcome == "updated" and metadata.get(USER) != saved.metadata.get(USER):
        reading = schema.readings.delete().filter_by(seq=current.seq)
        if writer.connection.execute(reading).rowcount:
            scopes.next_epoch(writer.connection, writer.stored.id)
    return saved.id


def _keyed(writer: Writer, keyed: Sequence[Draft], changes: Changes) -> list[Draft]:
    """The rows with a key of their own. One that a later row replaces is saved once, not at each import."""
    if repeated := sum(times > 1 for times in Counter(draft.key for draft in keyed).values()):
        changes.remarks.append(f"Keys on several rows: {repeated}. The latest row of each is current.")
    last = {(draft.key, draft.at): draft for draft in keyed}
    return [draft for draft in keyed if last[draft.key, draft.at] is draft or not _current(writer, draft)]


def _refuse_taken_keys(writer: Writer, drafts: Iterable[Draft], origin: str) -> None:
    """Two files that number their rows alike would replace each other. Mem0's ids are unique everywhere."""
    taken: dict[str, str] = {}
    for draft in stoppable(drafts):
        row = _current(writer, draft) if draft.key and not draft.key.startswith(MEM0_PREFIX) else None
        other = path_in(row.origin) if row and row.origin else origin
        if row and other != origin and identity(row) != identity(draft) and not has_gone(other):
            taken[row.key] = other
    for key, other in taken.items():
        more = f", and {len(taken) - 1:,} more keys are taken" if len(taken) > 1 else ""
        raise KeysTaken(
            f"The key {key!r} belongs to a row of {other}{more}. To keep both, rename this file's key "
            f"column or use another scope. To replace the other rows, {OPT_IN}.",
            len(taken),
        )
