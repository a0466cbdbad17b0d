"""Data goes to standard output, and everything else to standard error."""

from __future__ import annotations

import json
import re
import sys
import unicodedata
from collections.abc import Callable, Sequence
from textwrap import indent
from typing import NamedTuple

from graphmem.display import Table
from graphmem.values import Hits, Memory, Usage, to_json

# What steers a terminal, reorders the text around it, or hides text. Joiners and the marks that only
# lean a neighbour left or right are part of ordinary writing, and so are the tags in a region's flag.
_UNSAFE = re.compile(
    r"(?P<flag>\U0001f3f4[\U000e0030-\U000e007a]{3,7}\U000e007f)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u206f\ufff9-\ufffb\U000e0000-\U000e007f]"
)


class Output(NamedTuple):
    """What a command prints: `text`, or with --json `value`. The `notes` go to standard error."""

    value: object
    text: object
    notes: Sequence[str] = ()


def plain(text: object) -> str:
    """Stored text must not steer the terminal."""
    return _escaped(str(text).replace("\r\n", "\n"), _spelled)


def _spelled(character: str) -> str:
    return f"\\x{ord(character):02x}" if character < "\xff" else character.encode("unicode_escape").decode()


def _escaped(text: str, spell: Callable[[str], str]) -> str:
    return _UNSAFE.sub(lambda found: found["flag"] or spell(found[0]), text)


def tell(*messages: object) -> None:
    for message in messages:
        print(plain(message), file=sys.stderr)


def show(value: object, as_json: bool, text: object) -> None:
    """Print the value as JSON, or else the text."""
    if as_json:
        unicode = (sys.stdout.encoding or "").lower().startswith("utf")
        data = json.dumps(to_json(value), ensure_ascii=not unicode, indent=2)
        print(_escaped(data, lambda character: json.dumps(character)[1:-1]))
    elif text:
        print(plain(text))


def usage_notes(usage: Usage) -> list[str]:
    chat = f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"
    return [] if usage == Usage() else [f"Tokens: {chat}, {usage.embedding_tokens:,} embedded."]


def memory_block(memory: Memory, text: str, *details: object) -> str:
    """A memory's text, and under it where it is from."""
    key, author = memory.key and f"key {memory.key}", memory.author and f"by {memory.author}"
    facts = [memory.id, memory.scope, memory.at.date(), key, memory.source, author, *details]
    return f"{text}\n" + indent(" · ".join(plain(fact) for fact in facts if fact), "    ")


def hits_text(hits: Hits) -> str:
    return "\n".join(
        memory_block(hit, f"{rank}. {hit.excerpt}", f"via {'; '.join(hit.via)}")
        for rank, hit in enumerate(hits, 1)
    )


def table_text(table: Table) -> str:
    lines: list[Sequence[str]] = [table.columns, *([plain(cell) for cell in row] for row in table.rows)]
    widths = [max(_width(line[column]) for line in lines) for column in range(len(table.columns))]
    grid = ["  ".join(map(_padded, line, widths)).rstrip() for line in lines]
    return "\n".join([*(grid if table.rows else []), *table.notes])


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
