"""graphmem's own CSV: current memories, a row each, in which no cell can run as a formula."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from graphmem.files import fields
from graphmem.files.decoding import unix_lines
from graphmem.files.values import Piece, Place
from graphmem.scope import Scope

_FIELDS = ("text", "key", "kind", "at", "thread", "speaker", "pinned", "expires_at", "source", "metadata")
COLUMNS = ("id", "scope", *_FIELDS, "user", "tenant", "app")
CHECK_COLUMN = "as_exported"
"""A checksum for each field, which tells an edit in the file from a later change in the store."""
# Apostrophes that are already there get one more, so that taking one off gives the text back.
_FORMULA = re.compile(r"'*(?:\s*[-=+@＝＋－＠]|[\t\r\n])")


def cells(record: Mapping[str, Any]) -> list[str]:
    values = {
        **record,
        **owner_fields(record["scope"]),
        "pinned": json.dumps(record["pinned"]),
        "metadata": json.dumps(record["metadata"], ensure_ascii=False) if record["metadata"] else None,
    }
    texts = [*(values.get(column) or "" for column in COLUMNS), "v1-" + "-".join(_checksums(values))]
    return [f"'{text}" if _FORMULA.match(text) else text for text in texts]


def _checksums(values: Mapping[str, Any]) -> list[str]:
    """Blind to what spreadsheets and editors change by themselves: TRUE for true, and line endings."""
    texts = {name: unix_lines(str(values.get(name) or "")).strip() for name in _FIELDS}
    texts["pinned"] = str(fields.flag(texts["pinned"]))
    return [f"{zlib.crc32(text.encode(errors='replace')):08x}" for text in texts.values()]


def _edited(values: dict[str, Any]) -> frozenset[str] | None:
    version, *exported = str(values.pop(CHECK_COLUMN, "")).strip().split("-")
    if version != "v1" or len(exported) != len(_FIELDS):
        return None
    pairs = zip(_FIELDS, exported, _checksums(values), strict=True)
    return frozenset("ttl" if name == "expires_at" else name for name, then, now in pairs if then != now)


def is_ours(names: Sequence[str]) -> bool:
    return set(COLUMNS) <= set(map(fields.plain_name, names))


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def owner_fields(scope: Mapping[str, Any]) -> dict[str, str | None]:
    """A record's scope as a person would write it."""
    shared, user = (None, scope["name"]) if scope["private"] else (scope["name"], None)
    return {"scope": shared, "user": user, "tenant": scope["tenant"], "app": scope["app"]}


def piece(values: dict[str, Any], place: Place, date_order: str | None) -> Piece:
    """An exported row or note, which names its memory and scope."""
    given = (values.pop(name, None) for name in ("id", "scope", "user", "tenant", "app"))
    id, shared, user, tenant, app = (None if value in (None, "") else str(value) for value in given)
    owner = (
        Scope.user(user, tenant=tenant, app=app, exact=True) if user else Scope(shared) if shared else None
    )
    edited = _edited(values)
    return Piece(fields.memory_row(values, date_order), place, owner, (id or "").strip(), edited)
