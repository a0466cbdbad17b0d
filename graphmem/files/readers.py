"""Picks the reader for a file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from graphmem.files import notes
from graphmem.files.decoding import decode, read_bytes, unix_lines
from graphmem.files.docx import docx_blocks
from graphmem.files.html import read_html
from graphmem.files.markdown import markdown_blocks
from graphmem.files.pdf import read_pdf
from graphmem.files.plain import text_blocks
from graphmem.files.points import points
from graphmem.files.structured import EXPORT_START, read_json
from graphmem.files.tables import read_table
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
    path: Path,
    name: str | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    earlier: Iterable[str] = (),
) -> Contents:
    """`name` is what sources call the file. One with an unknown ending is read as text, if it is text."""
    data, format = read_bytes(path, EXPORT_START), FORMATS.get(path.suffix.lower(), "text")
    if data.startswith(EXPORT_START):
        format, encoding = "json", "utf-8"
    if format == "pdf" or data.startswith(b"%PDF-"):
        return read_pdf(data)
    if format == "docx":
        return Contents(tuple(points(docx_blocks(data))))
    text, encoding = decode(data, encoding, earlier)
    return replace(_read_text(text, format, printable(name or path.name), date_order), encoding=encoding)


def _read_text(text: str, format: str, name: str, date_order: str | None) -> Contents:
    if format in ("json", "csv", "tsv") and (fenced := _FENCED.fullmatch(text.strip())):
        text = fenced[1]
    if format in ("csv", "tsv"):
        return read_table(text, "," if format == "csv" else "\t", date_order)
    text = unix_lines(text)
    if format == "json":
        return read_json(text, name, date_order)
    if format == "markdown" and (note := notes.parse(text)):
        return note
    if format == "html":
        return read_html(text)
    return Contents(tuple(points(markdown_blocks(text) if format == "markdown" else text_blocks(text))))


def printable(name: str) -> str:
    """A file's name, with any bytes that are not text written as escapes."""
    return name.encode(errors="backslashreplace").decode()
