"""Reads Word documents: paragraphs, lists, tables and footnotes, with tracked changes as if accepted."""

from __future__ import annotations

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

import docx
from docx.oxml import parse_xml

from graphmem.files.documents.blocks import Block, table_blocks, to_pieces
from graphmem.files.documents.plain_text import with_headings
from graphmem.files.limits import damage_as
from graphmem.files.progress import stoppable
from graphmem.files.values import Contents, Place

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(wordprocessingml|officeDocument)/")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, text that was deleted or moved away, and the second copy of a text box.
_UNREAD = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
_DAMAGED = (
    "It is not a readable Word document: it is damaged, has a password, or is a .doc. "
    "Open it and save it again as .docx."
)


def read_docx(data: bytes) -> Contents:
    with damage_as(_DAMAGED, zipped=data):
        document = docx.Document(_transitional(data))
        parts = {link.reltype.rpartition("/")[2]: link for link in document.part.rels.values()}
        lists = parts["numbering"].target_part.element.num_lst if "numbering" in parts else []
        reader = _Reader(document.styles.element, lists)
        blocks = with_headings(list(reader.blocks(document.element)), unless_marked=True)
        notes = (parts[name].target_part.blob for name in ("footnotes", "endnotes") if name in parts)
        blocks += reader.blocks(map(parse_xml, notes))
    return Contents(to_pieces(blocks))


def _transitional(data: bytes) -> io.BytesIO:
    """Word's Strict Open XML has the same elements, under namespaces that python-docx does not know."""
    source, copy = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    if not _STRICT.search(source.read("_rels/.rels")):
        return io.BytesIO(data)
    with zipfile.ZipFile(copy, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, _STRICT.sub(_TRANSITIONAL, source.read(name)))
    return copy


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _text(element: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, content controls and text boxes."""
    name = _name(element)
    inner = "" if name in _UNREAD else (element.text or "") if name == "t" else "".join(map(_text, element))
    return inner + "\n" if name == "p" else _CHARACTERS.get(name, inner)


class _Reader:
    def __init__(self, styles: Any, lists: Any) -> None:
        self._styles = {style.styleId: style for style in styles.style_lst}
        first_level = "string(../w:abstractNum[@w:abstractNumId={:d}]/w:lvl/w:numFmt/@w:val)"
        self._formats = {
            str(each.numId): each.xpath(first_level.format(each.abstractNumId.val)) for each in lists
        }
        self._steps: Counter[str] = Counter()
        self._places = (Place(number, "paragraph") for number in count(1))

    def blocks(self, parent: Any) -> Iterator[Block]:
        for element in stoppable(parent):
            if _name(element) == "p" and (text := _text(element).strip()):
                yield self._paragraph(element, text, next(self._places))
            elif _name(element) == "tbl":
                rows = element.xpath("w:tr | w:sdt/w:sdtContent/w:tr")
                cells = [[_text(cell).strip() for cell in row.tc_lst or row] for row in rows]
                yield from table_blocks(list(zip(cells, self._places, strict=False)), has_header=True)
            elif _name(element) not in _UNREAD:
                yield from self.blocks(element)

    def _paragraph(self, element: Any, text: str, place: Place) -> Block:
        style = self._styles.get(element.style, element)

        def setting(path: str) -> str:
            return "".join(element.xpath(f"w:pPr/{path}/@w:val") or style.xpath(f"w:pPr/{path}/@w:val"))

        # A style's id is translated, and its name is not.
        name = (style.xpath("string(w:name/@w:val)") or element.style or "").lower().replace(" ", "")
        if heading := re.fullmatch(r"title|heading([1-9])", name):
            return Block("heading", text, place, int(heading[1] or 0))
        if re.fullmatch("[0-8]", outline := setting("w:outlineLvl")):
            return Block("heading", text, place, int(outline) + 1)
        if (list_id := setting("w:numPr/w:numId")) in ("", "0"):
            return Block("text", text, place)
        if self._formats.get(list_id) in (None, "bullet"):
            return Block("item", f"- {text}", place)
        if element.xpath("w:pPr/w:numPr/w:ilvl[@w:val > 0]"):
            return Block("step", f"- {text}", place)
        self._steps[list_id] += 1
        return Block("step", f"{self._steps[list_id]}. {text}", place)
