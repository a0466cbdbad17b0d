"""Data goes to standard output, and everything else to standard error."""

from __future__ import annotations

import json
import re
import sys
import unicodedata
from collections.abc import Sequence
from textwrap import indent

from graphmem.display import Table
from graphmem.values import Memory, Usage, to_json

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """Stored text must not steer the terminal."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", str(text).replace("\r\n", "\n"))


def tell(message: object) -> None:
    print(plain(message), file=sys.stderr)


def show(value: object, as_json: bool, text: object) -> None:
    """Print the value as JSON, or else the text."""
    if as_json:
        unicode = (sys.stdout.encoding or "").lower().startswith("utf")
        print(json.dumps(to_json(value), ensure_ascii=not unicode, indent=2))
    elif text:
        print(plain(text))


def tell_usage(usage: Usage) -> None:
    if usage != Usage():
        chat = f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"
        tell(f"Tokens: {chat}, {usage.embedding_tokens:,} embedded.")


def memory_block(memory: Memory, text: str, *details: object) -> str:
    """A memory's text, and under it where it is from."""
    key = memory.key and f"key {memory.key}"
    facts = [memory.id, memory.scope, memory.at.date(), key, memory.source, *details]
    return f"{text}\n" + indent(" · ".join(str(fact) for fact in facts if fact), "    ")


def table_text(table: Table) -> str:
    lines: list[Sequence[str]] = [table.columns, *([str(cell) for cell in row] for row in table.rows)]
    widths = [max(_width(line[column]) for line in lines) for column in range(len(table.columns))]
    grid = [
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    ]
    return "\n".join([*(grid if table.rows else []), *table.notes])


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
