"""graphmem's own exports, written and read: JSON Lines records, CSV rows and Markdown notes."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import methodcaller
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml

from graphmem import validity
from graphmem.errors import InvalidInputError
from graphmem.files import fields
from graphmem.files.decoding import decode, unix_lines
from graphmem.files.documents.markdown import front_matter
from graphmem.files.json_parsing import json_values
from graphmem.files.paths import RECORDS_FILE
from graphmem.files.values import Contents, Piece, Place, Record
from graphmem.ledger.inputs import timestamp
from graphmem.ledger.records import scope_of
from graphmem.scope import Scope

JSONL_START = b'{"type": "scope"'
_FIELDS = ("text", "key", "kind", "at", "thread", "speaker", "pinned", "expires_at", "source", "metadata")
CSV_COLUMNS = ("id", "scope", *_FIELDS, "user", "tenant", "app")
CHECK_COLUMN = "as_exported"
"""A checksum for each field, which tells an edit in the file from a later change in the store."""
_MEMORY_TYPES: dict[str, Any] = {
    **dict.fromkeys(("id", "version", "text", "kind", "state"), str),
    **dict.fromkeys(("key", "thread", "speaker", "source", "origin", "expires_at"), str | None),
    "pinned": bool,
    "metadata": dict | None,
}
# Some tools take these for the end of a line, and PyYAML writes them in a way that does not read back.
_LINE_BREAKS = {ord(character): json.dumps(character)[1:-1] for character in "\x85\u2028\u2029"}
# Apostrophes that are already there get one more, so that taking one off gives the text back.
_FORMULA = re.compile(r"'*(?:\s*[-=+@＝＋－＠]|[\t\r\n])")


def json_line(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def is_record(value: Any) -> bool:
    match value:
        case {"type": "scope" | "memory" | "session", "scope": dict(scope)}:
            return {"name", "private", "tenant", "app"} <= scope.keys()
    return False


def checked_records(values: Iterable[tuple[Any, Place]]) -> list[Record]:
    records = []
    for value, place in values:
        if not is_record(value):
            raise InvalidInputError(
                f"{place} is not a record that graphmem exported. Move it to another file."
            )
        typed = (isinstance(value.get(name, ...), kind) for name, kind in _MEMORY_TYPES.items())
        if value["type"] == "memory" and not all(typed):
            raise InvalidInputError(f"{place} is not as graphmem exported it. Export again.")
        records.append(value)
    return records


def records_in(folder: Path) -> list[Record]:
    """The records beside a folder's notes, if it has any."""
    path = folder / RECORDS_FILE
    return checked_records(json_values(decode(path.read_bytes(), "utf-8")[0])) if path.is_file() else []


def is_current(record: Record) -> bool:
    """Whether a record is a memory's current version, and has not expired."""
    if record["type"] != "memory":
        return False
    expires_at = None if record["expires_at"] is None else timestamp(record["expires_at"], "expires_at")
    return validity.is_current(SimpleNamespace(state=record["state"], expires_at=expires_at))


def csv_cells(record: Record) -> list[str]:
    """No cell can run as a formula."""
    values = {
        **record,
        **_scope_fields(record),
        "pinned": json.dumps(record["pinned"]),
        "metadata": json.dumps(record["metadata"], ensure_ascii=False) if record["metadata"] else None,
    }
    texts = [*(values.get(column) or "" for column in CSV_COLUMNS), "v1-" + "-".join(_checksums(values))]
    return [f"'{text}" if _FORMULA.match(text) else text for text in texts]


def is_csv_header(names: Sequence[str]) -> bool:
    return set(CSV_COLUMNS) <= set(map(fields.plain_name, names))


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def folder_name(scope: Scope) -> str:
    """Readable, and distinct even where the file system ignores case."""
    if "__" not in scope.node_set and not re.match(r"con|prn|aux|nul|com\d|lpt\d", scope.node_set):
        return scope.node_set
    return f"{_slug(str(scope))}-{scope.node_set[-12:]}"


def note_path(record: Record) -> Path:
    return Path(folder_name(scope_of(record)), f"{_slug(record['text'])}-{record['id']}.md")


def note_text(record: Record) -> str:
    values = {"graphmem": record["id"], **_scope_fields(record)} | {
        name: record[name] for name in _FIELDS[1:]
    }
    shown = {name: value for name, value in values.items() if value or name == "pinned"}
    readable = _LINE_BREAKS.keys().isdisjoint(map(ord, json.dumps(shown, ensure_ascii=False)))
    header = yaml.safe_dump(shown, allow_unicode=readable, sort_keys=False, width=10_000)
    return f"---\n{header}---\n\n{record['text']}\n"


def read_note(text: str) -> Contents | None:
    """The memory in an exported note, or None for other Markdown."""
    header, body = front_matter(text)
    if not re.search(r"(?m)^graphmem: *[\"']?m_", header):
        return None
    try:
        if "*" in header and any(isinstance(token, yaml.AliasToken) for token in yaml.scan(header)):
            raise yaml.YAMLError  # Aliases can unpack to any size.
        values = json.loads(json.dumps(yaml.safe_load(header), default=methodcaller("isoformat")))
        values["id"] = str(values.pop("graphmem"))
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InvalidInputError(
            f"Line {mark.line + 2 if mark else 2}: The part between the --- lines is not plain YAML. "
            "Write each field as `name: value`, with quotes around a value that has punctuation."
        ) from None
    return fields.as_memories([Piece({**values, "text": body.strip()}, Place(1))], None, [], as_exported)


def as_exported(entry: Piece, date_order: str | None) -> Piece:
    """An exported row or note as a memory, with the id and the scope that it names."""
    values = dict(entry.row)
    given = (values.pop(name, None) for name in ("id", "scope", "user", "tenant", "app"))
    id, shared, user, tenant, app = (None if value in (None, "") else str(value) for value in given)
    owner = (
        Scope.user(user, tenant=tenant, app=app, exact=True) if user else Scope(shared) if shared else None
    )
    version, *exported = str(values.pop(CHECK_COLUMN, "")).strip().split("-")
    piece = Piece(fields.memory_row(values, date_order), entry.place, owner, (id or "").strip())
    if version != "v1" or len(exported) != len(_FIELDS):
        return piece
    edited = (
        name for name, then, now in zip(_FIELDS, exported, _checksums(values), strict=True) if then != now
    )
    return replace(piece, edited=frozenset("ttl" if name == "expires_at" else name for name in edited))


def _checksums(values: Mapping[str, Any]) -> list[str]:
    """They ignore what spreadsheets and editors change by themselves: TRUE for true, and line endings."""
    texts = {name: unix_lines(str(values.get(name) or "")).strip() for name in _FIELDS}
    texts["pinned"] = str(fields.flag(texts["pinned"]))
    return [f"{zlib.crc32(text.encode(errors='replace')):08x}" for text in texts.values()]


def _scope_fields(record: Record) -> dict[str, str | None]:
    scope = record["scope"]
    shared, user = (None, scope["name"]) if scope["private"] else (scope["name"], None)
    return {"scope": shared, "user": user, "tenant": scope["tenant"], "app": scope["app"]}


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text[:200].lower()))[:40].strip("-") or "note"
