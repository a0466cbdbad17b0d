"""Picks the reader for a file."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from graphmem.files import notes_export
from graphmem.files.archives import read_zip
from graphmem.files.chats import whatsapp
from graphmem.files.decoding import decode, is_unicode, unix_lines
from graphmem.files.docx import docx_blocks
from graphmem.files.html import read_html
from graphmem.files.json_files import EXPORT_START, read_json
from graphmem.files.limits import read_bytes
from graphmem.files.obsidian import read_markdown
from graphmem.files.pdf import read_pdf
from graphmem.files.plain_text import text_blocks
from graphmem.files.points import points
from graphmem.files.tables import read_table
from graphmem.files.values import Contents, Where
from graphmem.files.xlsx import read_xlsx

FORMATS = {
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".csv": "csv",
    ".tsv": "tsv",
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
}
# Data that was copied out of a chat, with its code fence.
_FENCED = re.compile(r"```\w*(\r?\n.*\n)```", re.DOTALL)


def read_file(
    path: Path,
    name: str | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    kept: Callable[[bytes, str], str | None] | None = None,
) -> Contents:
    """`name` is what sources call the file. One with an unknown ending is read as text, if it is text.

    `kept` gives the encoding of the last import, for some bytes and their path within a ZIP file, if any.
    """
    name = whole = printable(name or path.name)

    def read(data: bytes, where: Where, name: str) -> Contents:
        format = (
            "json" if data.startswith(EXPORT_START) else FORMATS.get(PurePath(name).suffix.lower(), "text")
        )
        if format == "pdf" or data.startswith(b"%PDF-"):
            return read_pdf(data)
        if format == "docx":
            return Contents(tuple(points(docx_blocks(data))))
        if format == "xlsx":
            return read_xlsx(data, date_order)
        named = "utf-8" if data.startswith(EXPORT_START) else encoding
        if kept and not named and not is_unicode(data):
            named = kept(data, name.removeprefix(whole))
        text, used = decode(data, named)
        contents = _read_text(text, format, name, where, date_order)
        pieces = tuple(replace(piece, encoding=used) for piece in contents.pieces)
        return replace(contents, pieces=pieces, encoding=used)

    if path.suffix.lower() == ".zip" and path.is_file():
        return read_zip(path, name, FORMATS, read)
    return read(read_bytes(path, EXPORT_START), path, name)


def _read_text(text: str, format: str, name: str, where: Where, date_order: str | None) -> Contents:
    if format in ("json", "csv", "tsv") and (fenced := _FENCED.fullmatch(text.strip())):
        text = fenced[1]
    if format in ("csv", "tsv"):
        return read_table(text, "," if format == "csv" else "\t", date_order)
    text = unix_lines(text)
    if format == "json":
        return read_json(text, name, date_order, where)
    if format == "markdown":
        return notes_export.parse(text) or read_markdown(text, name, where, date_order)
    if format == "html":
        return read_html(text)
    return whatsapp.read(text, name, date_order) or Contents(tuple(points(text_blocks(text))))


def printable(name: str) -> str:
    """A file's name, with any bytes that are not text written as escapes."""
    return name.encode(errors="backslashreplace").decode()
