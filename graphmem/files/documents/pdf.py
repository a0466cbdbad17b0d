"""Reads a PDF's text layer. Paragraphs are told by the gaps between lines, and headings by their size."""

from __future__ import annotations

import io
import logging
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from pypdf import PageObject, PdfReader

from graphmem.errors import InvalidInputError
from graphmem.files.documents.blocks import Block, ends_sentence, to_pieces
from graphmem.files.documents.plain_text import paragraph_blocks, with_headings
from graphmem.files.limits import check_size, damage_as
from graphmem.files.progress import stoppable
from graphmem.files.values import Contents, Place

_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page )?\d{1,3}(?: ?(?:of|/) ?\d{1,4})?[-– ]*")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": ""})
# Both are ratios to the body text: of its size, and of its usual distance between lines.
_HEADING_SIZE = 1.15
_PARAGRAPH_GAP = 1.2

# pypdf's warnings quote the file. The host program's own use of pypdf keeps them.
_reading = ContextVar("graphmem_reading_pdf", default=False)
for _name in [name for name in list(sys.modules) if name.startswith("pypdf.")]:
    logging.getLogger(_name).addFilter(lambda _: not _reading.get())


@dataclass(frozen=True)
class _Line:
    text: str
    page: int
    height: float
    size: float


def read_pdf(data: bytes) -> Contents:
    pages = copy_context().run(_pages, data)
    lines = [line for page in pages for line in page]
    if not lines:
        raise InvalidInputError("It has no text layer, as with a scan. Run OCR on it and import the result.")
    empty = [str(number) for number, page in enumerate(pages, 1) if not page]
    remarks = (f"No text on page {', '.join(empty)}. Scanned pages need OCR.",) if empty else ()
    return Contents(to_pieces(with_headings(list(_blocks(lines)), unless_marked=True)), remarks=remarks)


def _pages(data: bytes) -> list[list[_Line]]:
    _reading.set(True)
    with damage_as("It is not a readable PDF: it is damaged, or over 100 MB unpacked."):
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InvalidInputError("It has a password. Save a copy without one and import that.")
        unpacked = 0
        for page in reader.pages:
            contents = page.get_contents()
            unpacked += 0 if contents is None else len(contents.get_data())
            check_size(unpacked, "Unpacked, it is")
        return [_lines(page, number) for number, page in enumerate(stoppable(reader.pages), 1)]


def _lines(page: PageObject, number: int) -> list[_Line]:
    lines = [_Line("", number, 0, 0)]

    def visit(text: str, outer: Sequence[float], inner: Sequence[float], font: Any, size: float) -> None:
        height = inner[4] * outer[1] + inner[5] * outer[3] + outer[5]
        size = round(abs(size) * math.hypot(inner[2], inner[3]) * math.hypot(outer[2], outer[3]), 1)
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append(_Line("", number, 0, 0))
            if lines[-1].text.strip():
                lines[-1] = replace(lines[-1], text=lines[-1].text + part)
            else:
                lines[-1] = _Line(part, number, height - index * size, size or 1)

    page.extract_text(visitor_text=visit)
    tidy = [replace(line, text=_clean(line.text)) for line in lines if _clean(line.text)]
    edges = (0, len(tidy) - 1)
    return [line for n, line in enumerate(tidy) if not (n in edges and _PAGE_NUMBER.fullmatch(line.text))]


def _clean(text: str) -> str:
    return " ".join(text.translate(_LIGATURES).encode(errors="replace").decode().split())


def _blocks(lines: Sequence[_Line]) -> Iterator[Block]:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size >= body * _HEADING_SIZE), reverse=True)
    for paragraph in _paragraphs(lines):
        first = paragraph[0]
        if first.size in larger:
            text = " ".join(line.text for line in paragraph)
            yield Block("heading", text, Place(first.page, "page"), larger.index(first.size) + 1)
        else:
            for block in paragraph_blocks([(line.text, Place(line.page, "page")) for line in paragraph]):
                yield replace(block, text=re.sub(r"(?<=-)\n(?=[a-z])", "", block.text).replace("\n", " "))


def _paragraphs(lines: Sequence[_Line]) -> Iterator[list[_Line]]:
    # The usual distance is measured where a sentence runs on, since that is never a paragraph's end.
    inside = sorted(
        (above.height - below.height) / above.size
        for above, below in pairwise(lines)
        if above.height > below.height and above.size == below.size and not ends_sentence(above.text)
    )
    usual = inside[len(inside) // 3] if inside else 1.2
    width = sorted(len(line.text) for line in lines)[len(lines) * 3 // 4]
    paragraph = [lines[0]]
    for above, below in pairwise(lines):
        gap = (above.height - below.height) / above.size
        if above.page != below.page or gap < 0:  # A new page or column.
            apart = ends_sentence(above.text) or not (below.text[0].islower() or len(above.text) >= width)
        else:
            apart = gap > usual * _PARAGRAPH_GAP or (
                ends_sentence(above.text) and len(above.text) < width * 0.7
            )
        if apart or max(above.size, below.size) >= min(above.size, below.size) * _HEADING_SIZE:
            yield paragraph
            paragraph = []
        paragraph.append(below)
    yield paragraph
