"""Picks the reader for a file."""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from graphmem.errors import InvalidInputError
from graphmem.files import notes_export
from graphmem.files.archives import Archive, File
from graphmem.files.chats import exports, whatsapp
from graphmem.files.decoding import decode, detect, unix_lines
from graphmem.files.docx import docx_blocks
from graphmem.files.folders import printable
from graphmem.files.html import read_html
from graphmem.files.json_files import EXPORT_START, json_values, read_json
from graphmem.files.json_stream import JsonStream
from graphmem.files.limits import MAX_STREAMED, check_size, size_of
from graphmem.files.obsidian import read_markdown
from graphmem.files.origins import LastImport
from graphmem.files.pdf import read_pdf
from graphmem.files.plain_text import text_blocks
from graphmem.files.points import points
from graphmem.files.tables import read_table
from graphmem.files.values import Contents
from graphmem.files.xlsx import read_xlsx

FORMATS = {
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".af"), "json"),
    ".csv": "csv",
    ".tsv": "tsv",
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
}
# Data that was copied out of a chat, with its code fence.
_FENCED = re.compile(r"```\w*(\r?\n.*\n)```", re.DOTALL)
_STREAMED_FROM = 10_000_000


def read_file(path: Path, **options: str | None) -> Contents:
    """All of a file at once."""
    parts = list(FileReader(options.get("encoding"), options.get("date_order")).parts(path, path.name))
    pieces = tuple(piece for part in parts for piece in part.pieces)
    return replace(parts[0], pieces=pieces, remarks=tuple(each for part in parts for each in part.remarks))


@dataclass
class FileReader:
    encoding: str | None
    date_order: str | None
    last_import: Callable[[str], LastImport] = lambda _: LastImport()
    """By the path within a ZIP file, if any."""

    def parts(self, path: Path, name: str, *, is_attached: bool = False) -> Iterator[Contents]:
        """`name` is what sources call the file."""
        file = File(path, printable(name), size_of(path), is_attached)
        return (
            Archive(file.name, FORMATS, self._parts).parts(path)
            if _suffix(file) == ".zip"
            else self._parts(file)
        )

    def _parts(self, file: File) -> Iterator[Contents]:
        for part in self._read(file):
            is_attached = file.is_attached and not part.is_history
            if is_attached and part.is_shapeless:
                part = Contents(remarks=("Passed over, as JSON of no known shape beside a chat's export.",))
            if is_attached and file.member:  # Within an export, it names no scope of its own.
                part = replace(part, pieces=tuple(replace(piece, owner=None) for piece in part.pieces))
            yield replace(part, member=file.member, is_attached=is_attached)

    def _read(self, file: File) -> Iterator[Contents]:
        with file.where.open("rb") as opened:
            start = opened.read(len(EXPORT_START))
        is_ours = start == EXPORT_START
        format = "json" if is_ours else FORMATS.get(_suffix(file), "text")
        if format == "json" and file.size > _STREAMED_FROM and not is_ours:
            check_size(file.size, limit=MAX_STREAMED)
            if chat := self._streamed(file, start):
                yield from chat
                return
        if not is_ours or file.member:
            check_size(file.size)
        data = file.where.read_bytes()
        if format == "pdf" or data.startswith(b"%PDF-"):
            yield read_pdf(data)
        elif format == "docx":
            yield Contents(tuple(points(docx_blocks(data))))
        elif format == "xlsx":
            yield read_xlsx(data, self.date_order)
        else:
            named = "utf-8" if is_ours else self.encoding
            found = detect(data, named)
            last = LastImport() if named or (found or "").startswith("utf") else self.last_import(file.member)
            text, used = decode(data, last.encoding or found)
            if last.characters and not last.encoding:
                last.check(
                    used, (each for part in self._read_text(text, format, file) for each in part.pieces)
                )
            yield from (replace(part, encoding=used) for part in self._read_text(text, format, file))

    def _streamed(self, file: File, start: bytes) -> Iterator[Contents] | None:
        """JSON is Unicode, unless the caller says otherwise."""
        encoding = codecs.lookup(detect(start, self.encoding or "utf-8") or "utf-8").name
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        with suppress(UnicodeError):
            stream = JsonStream(lambda: io.TextIOWrapper(file.where.open("rb"), codec), file.size, file.where)
            if chat := exports.read_json(stream, self.date_order):
                return (replace(part, encoding=encoding) for part in chat)
        return None

    def _read_text(self, text: str, format: str, file: File) -> Iterator[Contents]:
        name, order = file.name, self.date_order
        is_data = format in ("json", "csv", "tsv") or (format == "text" and whatsapp.is_named(name))
        if is_data and (fenced := _FENCED.fullmatch(text.strip())):
            text = fenced[1]
        if format in ("csv", "tsv"):
            yield read_table(text, "," if format == "csv" else "\t", order)
            return
        text = unix_lines(text)
        if format == "markdown":
            yield notes_export.parse(text) or read_markdown(text, name, file.where, order)
        elif format == "html":
            yield from exports.read_page(text, order) or [read_html(text)]
        elif format == "json" or _is_json(text):
            if text.startswith('"{'):  # Letta's service writes its JSON inside a string.
                with suppress(ValueError):
                    text = json.loads(text).encode(errors="replace").decode()
            data = text.encode()
            stream = JsonStream(lambda: io.TextIOWrapper(io.BytesIO(data), "utf-8"), len(data), file.where)
            chat = None if data.startswith(EXPORT_START) else exports.read_json(stream, order)
            yield from chat or [read_json(text, name, order)]
        else:
            yield from whatsapp.read(text, name, order) or [_read_prose(text, file)]


def _read_prose(text: str, file: File) -> Contents:
    cause = None
    if _suffix(file) and _suffix(file) not in FORMATS:
        cause = f"{_suffix(file)} is no ending that graphmem knows"
    elif re.match(r'\s*(?:<[?!\w][^\n]*>\s*<|[{[]\s*["{]|BEGIN:V)', text):
        cause = "It looks like data, but is of no known shape"
    elif whatsapp.is_named(file.name) and re.match(r"\W*\d", text):
        cause = "Its lines are not as WhatsApp writes them"
    remarks = (f"{cause}, so it was read as prose. Check what was saved.",) if cause else ()
    return Contents(tuple(points(text_blocks(text))), remarks=remarks)


def _is_json(text: str) -> bool:
    try:
        return bool(re.match(r'\s*[{[]\s*["{]', text) and list(json_values(text)))
    except InvalidInputError:
        return False


def _suffix(file: File) -> str:
    return PurePath(file.name).suffix.lower()
