"""The folder of Markdown notes: a note for each current memory, and one file with every record."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from operator import methodcaller
from pathlib import Path
from typing import Any

import yaml

from graphmem.errors import InvalidInputError
from graphmem.files import fields, own_csv
from graphmem.files.markdown import front_matter
from graphmem.files.values import Contents, Place
from graphmem.ledger import records
from graphmem.scope import Scope

RECORDS_FILE = "graphmem-records.jsonl"
_SHOWN = ("key", "kind", "at", "thread", "speaker", "pinned", "expires_at", "source", "metadata")


def folder_name(scope: Scope) -> str:
    """Readable, and distinct even where the file system ignores case."""
    if "__" not in scope.node_set and re.fullmatch(r"(?!con|prn|aux|nul|com\d|lpt\d).*", scope.node_set):
        return scope.node_set
    return f"{_slug(str(scope))}-{scope.node_set[-12:]}"


def note_path(record: Mapping[str, Any]) -> Path:
    return Path(folder_name(records.scope_of(record)), f"{_slug(record['text'])}-{record['id']}.md")


def render(record: Mapping[str, Any]) -> str:
    values = {"graphmem": record["id"], **own_csv.owner_fields(record["scope"])}
    values |= {name: record[name] for name in _SHOWN}
    shown = {name: value for name, value in values.items() if value or name == "pinned"}
    # PyYAML would write Unicode's other line breaks in a way that does not read back.
    readable = not re.search("[\x85\u2028\u2029]", json.dumps(shown, ensure_ascii=False))
    header = yaml.safe_dump(shown, allow_unicode=readable, sort_keys=False, width=10_000)
    return f"---\n{header}---\n\n{record['text']}\n"


def parse(text: str) -> Contents | None:
    """The memory in a note, or None for other Markdown."""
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
    return fields.pieces_of([({**values, "text": body.strip()}, Place(1))], None, [], own_csv.piece)


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text[:200].lower()))[:40].strip("-") or "note"
