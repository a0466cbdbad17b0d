"""Takes back exported notes and CSV rows, which name their memory by id and may have been edited."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from graphmem.errors import InvalidInputError
from graphmem.files.decoding import unix_lines
from graphmem.files.fields import has_expired
from graphmem.files.held import Held, Record, seconds
from graphmem.files.values import Piece
from graphmem.ledger.inputs import Draft

# Spreadsheets drop the seconds from a time, which is no edit.
_SAME_TIME = 60


@dataclass(frozen=True)
class Edit:
    """What to do about a note or row. It is "stale" when the store has moved on since the export."""

    action: Literal["add", "update", "unchanged", "stale"]
    id: str = ""
    changes: dict[str, Any] = field(default_factory=dict)


def edit_for(piece: Piece, draft: Draft, held: Held, exported: Record | None) -> Edit:
    """`exported` is the version that was written out, where that is known. Only changes to it are applied."""
    id = held.id_of.get(exported["version"], "") if exported else piece.id or ""
    if id not in held.versions:
        return Edit("unchanged" if has_expired(piece.row) else "add")
    current = held.current(id)
    if current is None:
        return Edit("stale")
    base = exported or current
    changes = _changes(piece, draft, base, held.versions[id])
    if not _changes(piece, draft, current, held.versions[id]):
        return Edit("unchanged")
    versions = held.versions[id]
    since = [v for v in versions if not exported or seconds(v["recorded_at"]) > seconds(base["recorded_at"])]
    replaced = any(v is not current and _same_text(piece, draft, v) for v in since)
    if not changes or (replaced and not _same_text(piece, draft, current)):
        return Edit("stale")
    if "at" in changes and seconds(changes["at"]) < seconds(current["at"]):
        raise InvalidInputError(
            "Its date is now earlier than that of the stored memory, and the later date wins. "
            "Put the date back, or forget the memory and add it anew."
        )
    kept = {"text": current["text"], **({"at": current["at"]} if current["dated"] else {})}
    return Edit("update", id, kept | changes)


def _changes(piece: Piece, draft: Draft, base: Record, versions: list[Record]) -> dict[str, Any]:
    if base["key"] not in (piece.row.get("key"), draft.key):
        raise InvalidInputError("Its key was changed, and a memory keeps its key. Put the key back.")
    changes = {
        name: piece.row[name]
        for name in ("kind", "thread", "speaker", "pinned", "source", "metadata")
        if name in piece.row and base[name] not in (piece.row[name], getattr(draft, name))
    }
    if not _same_text(piece, draft, base):
        changes["text"] = piece.row["text"]
    if draft.at is not None and not any(abs(draft.at - seconds(v["at"])) < _SAME_TIME for v in versions):
        changes["at"] = piece.row["at"]
    left = seconds(base["expires_at"]) - time.time() if base["expires_at"] else None
    if draft.ttl is not None and (left is None or abs(draft.ttl - left) > 10 * _SAME_TIME):
        changes["ttl"] = draft.ttl
    return changes


def _same_text(piece: Piece, draft: Draft, record: Record) -> bool:
    """Line endings and the space around a text do not count, since editors change them."""
    return unix_lines(record["text"]).strip() in (
        unix_lines(t).strip() for t in (piece.row["text"], draft.text)
    )
