"""graphmem's own CSV: current memories, a row each, in which no cell can run as a formula."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from graphmem.files import dates, fields
from graphmem.files.values import Contents, Piece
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


def pieces(entries: Sequence[fields.Entry], date_order: str | None) -> Contents:
    rows = [
        {fields.plain_name(name): _unescaped(cell) for name, cell in entry.items()} for entry, _ in entries
    ]
    order = date_order or dates.order_shown(row[name] for row in rows for name in ("at", "expires_at"))
    found = []
    for values, (_, place) in zip(rows, entries, strict=True):
        with fields.at_place(place):
            id, owner = values.pop("id").strip(), take_owner(values)
            found.append(Piece(fields.memory_row(values, order), place, owner, id))
    return Contents(tuple(found))


def owner_fields(scope: Mapping[str, Any]) -> dict[str, str | None]:
    """A record's scope as a person would write it."""
    shared, user = (None, scope["name"]) if scope["private"] else (scope["name"], None)
    return {"scope": shared, "user": user, "tenant": scope["tenant"], "app": scope["app"]}


def take_owner(values: dict[str, Any]) -> Scope | None:
    """The reverse of `owner_fields`, which it removes from `values`."""
    given = (values.pop(name, None) for name in ("scope", "user", "tenant", "app"))
    shared, user, tenant, app = (None if value in (None, "") else str(value) for value in given)
    if user:
        return Scope.user(user, tenant=tenant, app=app, exact=True)
    return Scope(shared) if shared else None


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
