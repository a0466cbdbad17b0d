"""Reads Word documents: paragraphs, lists, tables and footnotes, with tracked changes as if accepted."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import count
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from graphmem.errors import InvalidInputError
from graphmem.files.decoding import MAX_BYTES, check_size
from graphmem.files.plain import with_headings
from graphmem.files.points import Block, table_blocks
from graphmem.files.values import Place

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, text that was deleted or moved away, and the second copy of a text box.
_UNREAD = {"pPr", "rPr", "del", "moveFrom", "Fallback"}


def docx_blocks(data: bytes) -> list[Block]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(entry.file_size for entry in archive.infolist()), "Unpacked, it is")
            if "word/document.xml" not in archive.namelist():
                raise zipfile.BadZipFile
            document = _Document(_part(archive, "styles"), _part(archive, "numbering"))
            blocks = list(document.blocks(_part(archive, "document")))
            notes = [
                *document.blocks(_part(archive, "footnotes")),
                *document.blocks(_part(archive, "endnotes")),
            ]
    except (zipfile.BadZipFile, ElementTree.ParseError, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidInputError(
            "It is not a readable Word document: it is damaged, has a password, or is an older .doc. "
            "Open it and save it again as .docx."
        ) from error
    styled = any(block.kind == "heading" for block in blocks)
    return (blocks if styled else with_headings(blocks)) + notes


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    """One XML part without its namespaces, which differ between Word's two dialects."""
    if f"word/{name}.xml" not in archive.namelist():
        return Element(name)
    with archive.open(f"word/{name}.xml") as file:
        data = file.read(MAX_BYTES)
    if b"<!DOCTYPE" in data:  # Word writes none, and its entities could unpack to any size.
        raise zipfile.BadZipFile
    root = ElementTree.fromstring(data)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
    return root


def _value(element: Element | None, path: str) -> str:
    found = None if element is None else element.find(path)
    return "" if found is None else found.get("val", "")


def _text(element: Element) -> str:
    if element.tag in _UNREAD:
        return ""
    if element.tag == "t":
        return element.text or ""
    inner = "".join(map(_text, element))
    return inner + "\n" if element.tag == "p" else _CHARACTERS.get(element.tag, inner)


class _Document:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        formats = {
            kind.get("abstractNumId"): _value(kind, "lvl/numFmt") for kind in numbering.iter("abstractNum")
        }
        self._formats = {
            used.get("numId"): formats.get(_value(used, "abstractNumId")) for used in numbering.iter("num")
        }
        self._steps: Counter[str] = Counter()
        self._numbers = count(1)

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            if element.tag == "p":
                if text := _text(element).strip():
                    yield self._paragraph(element, text)
            elif element.tag == "tbl":
                rows = [
                    ([_text(cell).strip() for cell in row.findall("tc") or row], self._next_place())
                    for row in element.findall("tr") + element.findall("sdt/sdtContent/tr")
                ]
                yield from table_blocks(rows, has_header=True)
            elif element.tag not in _UNREAD:
                yield from self.blocks(element)

    def _next_place(self) -> Place:
        return Place(next(self._numbers), "paragraph")

    def _paragraph(self, element: Element, text: str) -> Block:
        place = self._next_place()
        style_id = _value(element, "pPr/pStyle")
        style = self._styles.get(style_id)
        # A style's id is translated, and its name is not.
        name = (_value(style, "name") or style_id).lower().replace(" ", "")
        outline = _value(element, "pPr/outlineLvl") or _value(style, "pPr/outlineLvl")
        if heading := re.fullmatch(r"title|heading([1-9])", name):
            return Block("heading", text, place, int(heading[1] or 0))
        if re.fullmatch("[0-8]", outline):
            return Block("heading", text, place, int(outline) + 1)
        list_id = _value(element, "pPr/numPr/numId") or _value(style, "pPr/numPr/numId")
        if list_id in ("", "0"):
            return Block("text", text, place)
        if self._formats.get(list_id) in (None, "bullet"):
            return Block("item", f"- {text}", place)
        if _value(element, "pPr/numPr/ilvl") not in ("", "0"):
            return Block("step", f"- {text}", place)
        self._steps[list_id] += 1
        return Block("step", f"{self._steps[list_id]}. {text}", place)
