"""Picks the reader for a file."""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from graphmem.errors import InvalidInputError
from graphmem.files.archives import Archive, File
from graphmem.files.chats import recognition, whatsapp
from graphmem.files.decoding import decode, detect, unix_lines
from graphmem.files.documents.blocks import to_pieces
from graphmem.files.documents.docx import read_docx
from graphmem.files.documents.html import read_html
from graphmem.files.documents.markdown import read_markdown
from graphmem.files.documents.pdf import read_pdf
from graphmem.files.documents.plain_text import text_blocks
from graphmem.files.export_formats import JSONL_START, read_note
from graphmem.files.json_parsing import JsonStream, json_values
from graphmem.files.limits import MAX_STREAMED, check_size, size_of
from graphmem.files.paths import FORMATS, printable
from graphmem.files.saving.origins import LastImport
from graphmem.files.tables.csv import read_csv
from graphmem.files.tables.json_records import read_json
from graphmem.files.tables.xlsx import read_xlsx
from graphmem.files.values import Contents

# Data that was copied out of a chat, with its code fence.
_FENCED = re.compile(r"```\w*(\r?\n.*\n)```", re.DOTALL)
_STREAMED_FROM = 10_000_000


def read_file(path: Path, encoding: str | None = None, date_order: str | None = None) -> Contents:
    """All of a file at once."""
    parts = list(FileReader(encoding, date_order).parts(path, path.name))
    pieces = [piece for part in parts for piece in part.pieces]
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
        return Archive(file.name, self._parts).parts(path) if file.suffix == ".zip" else self._parts(file)

    def _parts(self, file: File) -> Iterator[Contents]:
        for part in self._read(file):
            is_attached = file.is_attached and not part.is_history
            if is_attached and part.is_shapeless:
                part = Contents(remarks=["Passed over, as JSON of no known shape beside a chat's export."])
            if is_attached and file.member:  # Within an export, it names no scope of its own.
                part = replace(part, pieces=[replace(piece, owner=None) for piece in part.pieces])
            yield replace(part, member=file.member, is_attached=is_attached)

    def _read(self, file: File) -> Iterable[Contents]:
        with file.where.open("rb") as opened:
            start = opened.read(len(JSONL_START))
        is_ours = start == JSONL_START
        format = "json" if is_ours else FORMATS.get(file.suffix, "text")
        if format == "json" and file.size > _STREAMED_FROM and not is_ours:
            check_size(file.size, limit=MAX_STREAMED)
            if chat := self._streamed(file, start):
                return chat
        if not is_ours or file.member:
            check_size(file.size)
        data = file.where.read_bytes()
        if format == "pdf" or data.startswith(b"%PDF-"):
            return [read_pdf(data)]
        if format in ("docx", "xlsx"):
            return [read_docx(data) if format == "docx" else read_xlsx(data, self.date_order)]
        named = "utf-8" if is_ours else self.encoding
        found = detect(data, named)
        last = LastImport() if named or (found or "").startswith("utf") else self.last_import(file.member)
        text, used = decode(data, last.encoding or found or "utf-8")
        return last.checked(replace(part, encoding=used) for part in self._read_text(text, format, file))

    def _streamed(self, file: File, start: bytes) -> Iterator[Contents] | None:
        """JSON is Unicode, unless the caller says otherwise."""
        encoding = codecs.lookup(detect(start, self.encoding or "utf-8") or "utf-8").name
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        with suppress(UnicodeError):
            stream = JsonStream(lambda: io.TextIOWrapper(file.where.open("rb"), codec), file.size, file.where)
            if chat := recognition.read_json(stream, self.date_order):
                return (replace(part, encoding=encoding) for part in chat)
        return None

    def _read_text(self, text: str, format: str, file: File) -> Iterable[Contents]:
        name, order = file.name, self.date_order
        is_data = format in ("json", "csv", "tsv") or (format == "text" and whatsapp.is_named(name))
        if is_data and (fenced := _FENCED.fullmatch(text.strip())):
            text = fenced[1]
        if format in ("csv", "tsv"):
            return [read_csv(text, "," if format == "csv" else "\t", order)]
        text = unix_lines(text)
        if format == "markdown":
            return [read_note(text) or read_markdown(text, name, file.where, order)]
        if format == "html":
            return recognition.read_page(text, order) or [read_html(text)]
        if format != "json" and not _is_json(text):
            return whatsapp.read(text, name, order) or [_read_prose(text, file)]
        if text.startswith('"{'):  # Letta's service writes its JSON inside a string.
            with suppress(ValueError):
                text = json.loads(text).encode(errors="replace").decode()
        data = text.encode()
        stream = JsonStream(lambda: io.TextIOWrapper(io.BytesIO(data), "utf-8"), len(data), file.where)
        chat = None if data.startswith(JSONL_START) else recognition.read_json(stream, order)
        return chat or [read_json(text, name, order)]


def _read_prose(text: str, file: File) -> Contents:
    cause = None
    if file.suffix and file.suffix not in FORMATS:
        cause = f"{file.suffix} is no ending that graphmem knows"
    elif re.match(r'\s*(?:<[?!\w][^\n]*>\s*<|[{[]\s*["{]|BEGIN:V)', text):
        cause = "It looks like data, but is of no known shape"
    elif whatsapp.is_named(file.name) and re.match(r"\W*\d", text):
        cause = "Its lines are not as WhatsApp writes them"
    remarks = [f"{cause}, so it was read as prose. Check what was saved."] if cause else []
    return Contents(to_pieces(text_blocks(text)), remarks=remarks)


def _is_json(text: str) -> bool:
    try:
        return bool(re.match(r'\s*[{[]\s*["{]', text) and list(json_values(text)))
    except InvalidInputError:
        return False
