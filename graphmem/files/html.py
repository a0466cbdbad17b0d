"""Reads the visible text of a page. Nothing is fetched or run."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser

from graphmem.files.points import Block, table_blocks
from graphmem.files.values import Place

_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "select", "button", "iframe"}
_HEADINGS = {"title": 0, **{f"h{level}": level for level in range(1, 7)}, "dt": 7, "summary": 7, "caption": 7}
_BREAKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "pre", "body"),
    *("ul", "ol", "li", "dl", "dd", "details", "figure", "figcaption", "address", "form", "hr", *_HEADINGS),
}
_TABLE_PARTS = {"table", "tr", "td", "th"}


def declared_encoding(data: bytes) -> str | None:
    match = re.search(rb"(?i)<(?:meta|\?xml)[^>]{0,200}(?:charset|encoding)=[\"']?([\w-]{1,40})", data[:4096])
    return match[1].decode() if match else None


def html_blocks(text: str, first_line: int = 1) -> list[Block]:
    page = _Page(first_line)
    # The parser asserts on a malformed `<![...]>`, which browsers take for a comment.
    page.feed(re.sub(r"<!\[(?!CDATA\[)", "<! [", text))
    page.close()
    return page.blocks


@dataclass
class _Table:
    first_block: int
    rows: list[tuple[list[str], Place]] = field(default_factory=list)
    cell_start: int | None = None
    has_header: bool = False
    is_layout: bool = False
    """It holds headings or other tables, so its cells are parts of the page and not data."""


class _Page(HTMLParser):
    def __init__(self, first_line: int) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._first_line = first_line
        self._words: list[str] = []
        self._open = Block("text", "", Place(first_line))
        self._unseen: Counter[str] = Counter()
        self._lists: list[int | None] = []
        """For each open list its last number, or None for bullets."""
        self._tables: list[_Table] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN and (not self._unseen or tag in self._unseen):
            self._unseen[tag] += 1
        if self._unseen:
            return
        if tag == "br":
            self._words.append("\n")
        elif tag in _TABLE_PARTS:
            self._start_table_part(tag)
        elif tag in ("ul", "ol"):
            self._break()
            self._lists.append(0 if tag == "ol" else None)
        elif tag == "li":
            self._start_item()
        elif tag in _HEADINGS:
            self._flush()
            self._open = replace(self._open, kind="heading", level=_HEADINGS[tag])
            if self._tables and tag != "caption":
                self._tables[-1].is_layout = True
        elif tag in _BREAKS:
            self._break()
            if tag == "pre" and self._open.kind == "text":
                self._open = replace(self._open, kind="code")

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            self._unseen -= Counter([tag])
        elif tag in _TABLE_PARTS and self._tables:
            self._end_cell()
            if tag == "table":
                self._end_table()
        elif tag in _BREAKS:
            if tag in ("ul", "ol") and self._lists:
                self._lists.pop()
            self._break()

    def handle_data(self, data: str) -> None:
        if self._unseen or not (self._words or data.strip()):
            return
        if not self._words:
            line = self.getpos()[0] + data.count("\n", 0, len(data) - len(data.lstrip()))
            self._open = replace(self._open, place=Place(self._first_line + line - 1))
        self._words.append(data if self._open.kind == "code" else re.sub(r"\s+", " ", data))

    def close(self) -> None:
        super().close()
        self._flush()
        while self._tables:
            self._end_cell()
            self._end_table()

    def _break(self) -> None:
        """End the block, except inside a list item, which keeps its paragraphs and inner lists."""
        if not (self._lists and self._open.kind in ("item", "step")):
            self._flush()
        elif self._words:
            self._words.append("\n")

    def _flush(self) -> None:
        text = "".join(self._words)
        if self._open.kind != "code":
            text = "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
        if text.strip():
            self.blocks.append(replace(self._open, text=self._open.text + text))
        self._words, self._open = [], Block("text", "", self._open.place)

    def _start_item(self) -> None:
        number = None
        if self._lists and self._lists[-1] is not None:
            number = self._lists[-1] = self._lists[-1] + 1
        marker = f"{number}. " if number else "- "
        if len(self._lists) > 1 and self._words:
            self._words.append("\n" + marker)
        else:
            self._flush()
            self._open = Block("step" if number else "item", marker, self._open.place)

    def _start_table_part(self, tag: str) -> None:
        if tag == "table":
            self._flush()
            if self._tables:
                self._tables[-1].is_layout = True
            self._tables.append(_Table(len(self.blocks)))
        elif self._tables:
            self._end_cell()
            table = self._tables[-1]
            if tag == "tr" or not table.rows:
                table.rows.append(([], Place(self._first_line + self.getpos()[0] - 1)))
            if tag != "tr":
                table.cell_start = len(self.blocks)
                if len(table.rows) == 1:
                    table.has_header = tag == "th"

    def _end_cell(self) -> None:
        self._flush()
        table = self._tables[-1]
        if table.cell_start is not None and not table.is_layout:
            table.rows[-1][0].append("\n".join(block.text for block in self.blocks[table.cell_start :]))
        elif not table.is_layout and not any(cells for cells, _ in table.rows):
            table.first_block = len(self.blocks)  # Its caption stays.
        table.cell_start = None

    def _end_table(self) -> None:
        table = self._tables.pop()
        if not table.is_layout and any(len(cells) > 1 for cells, _ in table.rows):
            self.blocks[table.first_block :] = table_blocks(table.rows, has_header=table.has_header)
