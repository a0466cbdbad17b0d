"""Brings one scope into line with the files that are imported into it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from graphmem.errors import UnknownScopeError
from graphmem.files import edits, matching
from graphmem.files.fields import at_place, has_expired
from graphmem.files.held import Held, Record, identity, is_live
from graphmem.files.values import Piece
from graphmem.files.walking import has_gone
from graphmem.ledger import inputs
from graphmem.ledger.store import Store
from graphmem.scope import Scope
from graphmem.values import Saved

Checked = tuple[Piece, inputs.Draft]


@dataclass
class Tally:
    """What has been done for one file so far."""

    counts: Counter[str] = field(default_factory=Counter)
    redacted: set[str] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)

    def count(self, saved: Iterable[Saved]) -> None:
        for memory in saved:
            self.counts[memory.outcome] += 1
            self.redacted.update(memory.redacted)


class ScopeSync:
    def __init__(self, store: Store, scope: Scope) -> None:
        self._store = store
        self._scope = scope
        self._policy = store.policy(scope)
        try:
            self._held = Held(store.dump([scope]))
        except UnknownScopeError:
            self._held = Held(())
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for origin in self._held.from_file:
            self._by_name[PurePosixPath(origin).name].append(origin)
        self.moved: dict[str, str] = {}
        """The earlier origin of each file that was recognised in a new place."""

    def check(self, pieces: Iterable[Piece], name: str) -> list[Checked]:
        """Give the pieces their source, and check and screen them, so that an error can name the place."""
        checked = []
        for piece in pieces:
            row = dict(piece.row)
            if piece.id is None:
                position = piece.place.within(name)
                row["source"] = f"{row['source']} ({position})" if "source" in row else position
            with at_place(piece.place):
                unexpired = {**row, "ttl": None} if has_expired(row) else row
                checked.append((replace(piece, row=row), inputs.draft(unexpired, self._scope, self._policy)))
        return checked

    def save_file(self, checked: Sequence[Checked], origin: str, tally: Tally) -> None:
        keyless = {identity(draft): (piece, draft) for piece, draft in reversed(checked) if draft.key is None}
        fresh = [pair for same, pair in reversed(keyless.items()) if same not in self._held.typed_in]
        earlier = origin if origin in self._held.from_file else self._earlier_origin(origin, checked)
        keys = matching.keys_for([draft for _, draft in fresh], self._held.from_file.pop(earlier, []))
        key_of = {id(piece): key for (piece, _), key in zip(fresh, keys, strict=True) if key}
        replayed = self._replayed(checked, tally)
        rows = [
            {"key": key_of.get(id(piece)), **piece.row}
            for number, (piece, draft) in enumerate(checked)
            if id(piece) in key_of or (draft.key is not None and number not in replayed)
        ]
        saved, retired = self._store.replace_origin(self._scope, origin, rows)
        if earlier != origin:
            self.moved[origin] = earlier
            retired += self.retire(earlier)
        tally.count(saved)
        tally.counts.update(retired=retired, unchanged=len(checked) - len(rows))

    def retire(self, origin: str) -> int:
        self._held.from_file.pop(origin, None)
        return self._store.replace_origin(self._scope, origin, [])[1]

    def unvisited(self, folder: str) -> list[str]:
        """The origins in a folder that this import has not saved again."""
        return sorted(
            origin for origin in self._held.from_file if PurePosixPath(origin).is_relative_to(folder)
        )

    def plan_edits(self, checked: Sequence[Checked], exported: Mapping[str, Record]) -> list[edits.Edit]:
        planned = []
        for piece, draft in checked:
            with at_place(piece.place):
                planned.append(edits.edit_for(piece, draft, self._held, exported.get(piece.id or "")))
        return planned

    def save_edits(self, checked: Sequence[Checked], planned: Sequence[edits.Edit], tally: Tally) -> None:
        new = [piece.row for (piece, _), edit in zip(checked, planned, strict=True) if edit.action == "add"]
        if new:
            tally.count(self._store.add(self._scope, new))
        for edit in planned:
            if edit.action == "update":
                changes: dict[str, Any] = dict(edit.changes)
                tally.count([self._store.update(edit.id, changes.pop("text"), self._scope, **changes)])
        actions = Counter(edit.action for edit in planned)
        tally.counts["unchanged"] += actions["unchanged"] + actions["stale"]
        if actions["stale"]:
            tally.remarks.append(
                f"Left {actions['stale']} as the store has it: corrected or forgotten since the export. "
                "Export again before editing."
            )

    def forget_exported(self, record: Record) -> int:
        """Forget a memory whose note was deleted, unless it has been corrected since the export."""
        current = self._held.current(self._held.id_of.get(record["version"], ""))
        if current is None or current["version"] != record["version"] or not is_live(current):
            return 0
        self._store.forget(current["id"], self._scope)
        return 1

    def _earlier_origin(self, origin: str, checked: Sequence[Checked]) -> str:
        """A file of this name that has gone, and whose memories are mostly in this one: it has moved here."""
        texts = {draft.text for _, draft in checked}
        for other in self._by_name.get(PurePosixPath(origin).name, ()):
            records = self._held.from_file.get(other, [])
            if records and 2 * sum(r["text"] in texts for r in records) >= len(records) and has_gone(other):
                return other
        return origin

    def _replayed(self, checked: Sequence[Checked], tally: Tally) -> set[int]:
        """Rows that a later one with the same key replaces. Saving them at each import would add versions."""
        keyed = [(number, draft) for number, (_, draft) in enumerate(checked) if draft.key is not None]
        if repeated := sum(times > 1 for times in Counter(draft.key for _, draft in keyed).values()):
            tally.remarks.append(
                f"Keys that are on several rows: {repeated}. The latest row of each is current."
            )
        last = {(draft.key, draft.at): number for number, draft in keyed}
        return {n for n, draft in keyed if draft.key in self._held.keys and last[draft.key, draft.at] != n}
