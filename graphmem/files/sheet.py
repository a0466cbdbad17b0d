"""graphmem's own CSV: current memories, a row each, in which no cell can run as a formula."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from graphmem.files import fields
from graphmem.files.values import Piece, Place
from graphmem.scope import Scope

_FIELDS = ("text", "key", "kind", "at", "thread", "speaker", "pinned", "expires_at", "source", "metadata")
COLUMNS = ("id", "scope", *_FIELDS, "user", "tenant", "app")
# Apostrophes that are already there get one more, so that taking one off gives the text back.
_FORMULA = re.compile(r"'*(?:\s*[-=+@＝＋－＠]|[\t\r\n])")


def cells(record: Mapping[str, Any]) -> list[str]:
    values = {
        **record,
        **owner_fields(record["scope"]),
        "pinned": json.dumps(record["pinned"]),
        "metadata": json.dumps(record["metadata"], ensure_ascii=False) if record["metadata"] else None,
    }
    texts = (values.get(column) or "" for column in COLUMNS)
    return [f"'{text}" if _FORMULA.match(text) else text for text in texts]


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
    return Piece(fields.memory_row(values, date_order), place, owner, (id or "").strip())
