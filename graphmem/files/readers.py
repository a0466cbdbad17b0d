"""Picks the reader for a file. Each reader is imported when a file first needs it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from graphmem.files.decoding import decode, read_bytes, unix_lines
from graphmem.files.points import Block, points
from graphmem.files.structured import EXPORT_START, read_json
from graphmem.files.values import Contents

FORMATS = {
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".csv": "csv",
    ".tsv": "tsv",
    ".pdf": "pdf",
    ".docx": "docx",
}
# Data that was copied out of a chat, with its code fence.
_FENCED = re.compile(r"```\w*(\r?\n.*\n)```", re.DOTALL)


def read_file(
    path: Path, name: str | None = None, encoding: str | None = None, date_order: str | None = None
) -> Contents:
    """`name` is what sources call the file. One with an unknown ending is read as text, if it is text."""
    data = read_bytes(path, unlimited_after=EXPORT_START)
    format = "json" if data.startswith(EXPORT_START) else FORMATS.get(path.suffix.lower(), "text")
    if format == "pdf" or data.startswith(b"%PDF-"):
        from graphmem.files.pdf import pdf_blocks

        return _document(*pdf_blocks(data))
    if format == "docx":
        from graphmem.files.docx import docx_blocks

        return _document(docx_blocks(data))
    if format == "html":
        from graphmem.files.html import declared_encoding, html_blocks

        return _document(html_blocks(unix_lines(decode(data, encoding, declared=declared_encoding(data)))))
    return _read_text(decode(data, encoding), format, name or printable(path.name), date_order)


def _read_text(text: str, format: str, name: str, date_order: str | None) -> Contents:
    if format in ("json", "csv", "tsv") and (fenced := _FENCED.fullmatch(text.strip())):
        text = fenced[1]
    if format == "json":
        return read_json(unix_lines(text), name, date_order)
    if format in ("csv", "tsv"):
        from graphmem.files.tables import read_table

        return read_table(text, "," if format == "csv" else "\t", date_order)
    if format == "markdown":
        from graphmem.files import notes
        from graphmem.files.markdown import markdown_blocks

        if note := notes.parse(unix_lines(text)):
            return Contents((note,))
        return _document(markdown_blocks(unix_lines(text)))
    from graphmem.files.plain import text_blocks

    return _document(text_blocks(unix_lines(text)))


def _document(blocks: Iterable[Block], remarks: tuple[str, ...] = ()) -> Contents:
    return Contents(tuple(points(blocks)), remarks=remarks)


def printable(name: str) -> str:
    """A file's name, with any bytes that are not text written as escapes."""
    return name.encode(errors="backslashreplace").decode()
