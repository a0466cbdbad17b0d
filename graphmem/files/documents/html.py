"""Reads the visible text of a page. Nothing is fetched or run."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

from lxml import etree, html
from lxml.etree import _Element as Element

from graphmem.errors import InvalidInputError
from graphmem.files.documents.blocks import Block, table_blocks, to_pieces
from graphmem.files.progress import stoppable
from graphmem.files.values import Contents, Place

_UNSEEN = ("script", "style", "template", "noscript", "svg", "nav", "select", "button", "iframe")
# With no end tag, each of these takes in the rest of the page.
_HIDING = (*_UNSEEN, "title")
_HEADINGS = {"title": 0, **{f"h{level}": level for level in range(1, 7)}, "dt": 7, "summary": 7, "caption": 7}
_LAYOUT = ("table", *_HEADINGS.keys() - {"caption"})
_END_OF_PAGE = re.compile("</(?:body|html)>", re.IGNORECASE)
_LAST = "<!-- -->"  # Fed after the page, to end an open comment.
_CELLS = ("td", "th")
_BREAKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "pre", "body"),
    *("ul", "ol", "li", "dl", "dd", "details", "figure", "figcaption", "address", "form", "hr", "td", "th"),
    *("table", *_HEADINGS),
}


def read_html(text: str) -> Contents:
    remarks: list[str] = []
    blocks = html_blocks(text, 1, remarks)
    return Contents(to_pieces(blocks), remarks=remarks[:5])


def parse_page(text: str) -> html.HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    return html.document_fromstring(f"<html>{text}".encode(errors="replace"), parser)


def visible_text(part: Element | str) -> str:
    """Of an element, or of a piece of markup."""
    element = parse_page(part) if isinstance(part, str) else part
    return "\n".join(block.text for block in _Page(1).blocks_in(element))


def html_blocks(text: str, first_line: int, remarks: list[str]) -> list[Block]:
    """A tag that is never closed hides nothing, if that can be helped, and adds a remark."""
    root, closed, open_comment = _parse(text)
    rest: list[Block] = []
    for element in list(root.iter(*_HIDING)):
        if element in closed or not (element.xpath("*") or (element.text or "").removesuffix(_LAST).strip()):
            continue
        line, is_code = first_line - 1 + (element.sourceline or 1), element.tag in ("script", "style")
        result = "the rest is left out" if is_code else "what it holds is read as text"
        remarks.append(f"Line {line}: <{element.tag!s}> is never closed, so {result}.")
        if element.tag in ("iframe", "title"):  # The parser took the markup in these for text.
            rest, element.text = html_blocks(element.text or "", line, remarks), None
        if not is_code:
            element.tag = "span"
    if open_comment:
        line = first_line + text.count("\n") - open_comment.count("\n")
        remarks.append(f"Line {line}: A comment is never closed, so the rest is left out.")
    return _Page(first_line).blocks_in(root) + rest


def _parse(text: str) -> tuple[Element, set[Element], str | None]:
    """The root, the hiding elements that their own end tag closed, and the text of a comment left open.

    The tree does not show what closed an element, so the parser is fed one tag at a time. The libxml2 in
    lxml's Windows wheels is older. It follows the first charset that is declared, stops at the end of the
    page although browsers go on, and drops an open comment unseen.
    """
    tags = (*_HIDING, etree.Comment)
    parser = etree.HTMLPullParser(("end", "comment"), tag=tags, encoding="utf-8", huge_tree=True)
    closed: set[Element] = set()
    parser.feed(b'<meta charset="utf-8">')
    for piece in stoppable(re.split("(?<=>)", text)):
        parser.feed(_END_OF_PAGE.sub("", piece).encode(errors="replace"))
        closed.update(element for _, element in parser.read_events() if f"</{element.tag!s}" in piece.lower())
    parser.feed(_LAST.encode())
    root = parser.close()
    if parser.feed_error_log.filter_from_fatals():
        raise InvalidInputError("Its tags are nested too deeply. Open it in a browser and save it again.")
    comments = (element.text or "" for event, element in parser.read_events() if event == "comment")
    return root, closed, next((each for each in comments if each.endswith("<!-- ")), None)


class _Page:
    def __init__(self, first_line: int) -> None:
        self._lines_above, self._line = first_line - 1, 1
        self._blocks: list[Block] = []
        self._open = Block("text", "", Place(first_line))
        self._words: list[str] = []
        self._steps: Counter[Element] = Counter()

    def blocks_in(self, root: Element) -> list[Block]:
        walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
        for event, element in stoppable(walk):
            self._line = max(self._line, element.sourceline or 0)
            # After an unclosed tag, a cell holds the cells that follow it. They are read by themselves.
            is_other_cell = root.tag in _CELLS and element.tag in _CELLS and element is not root
            if event == "start" and (element.tag in _UNSEEN or is_other_cell or self._read_table(element)):
                self._line += "".join(map(str, element.itertext())).count("\n")
                walk.skip_subtree()
            elif event == "start":
                self._start(element)
                self._add(element.text or "")
            elif element is not root:
                if element.tag in _BREAKS:
                    self._break(element)
                self._add(element.tail or "")
        self._flush()
        return self._blocks

    def _start(self, element: Element) -> None:
        if element.tag == "br":
            self._words.append("\n")
        elif element.tag == "li":
            self._start_item(element)
        elif element.tag in _HEADINGS:
            self._flush()
            self._open = replace(self._open, kind="heading", level=_HEADINGS[element.tag])
        elif element.tag in _BREAKS:
            self._break(element)
            if element.tag == "pre" and self._open.kind == "text":
                self._open = replace(self._open, kind="code")

    def _add(self, text: str) -> None:
        if not self._words and text.strip():
            line = self._line + text.count("\n", 0, len(text) - len(text.lstrip()))
            self._open = replace(self._open, place=Place(self._lines_above + line))
        if self._words or text.strip():
            self._words.append(text if self._open.kind == "code" else re.sub(r"\s+", " ", text))
        self._line += text.count("\n")

    def _break(self, element: Element) -> None:
        """End the block, except inside a list item, which keeps its paragraphs and inner lists."""
        if self._open.kind not in ("item", "step") or next(element.iterancestors("ul", "ol"), None) is None:
            self._flush()
        elif self._words:
            self._words.append("\n")

    def _flush(self) -> None:
        text = "".join(self._words)
        if self._open.kind != "code":
            text = "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
        if text.strip():
            self._blocks.append(replace(self._open, text=self._open.text + text))
        self._words, self._open = [], Block("text", "", self._open.place)

    def _start_item(self, item: Element) -> None:
        lists, marker = list(item.iterancestors("ul", "ol")), "- "
        if lists and lists[0].tag == "ol":
            self._steps[lists[0]] += 1
            marker = f"{self._steps[lists[0]]}. "
        if len(lists) > 1 and self._words:
            self._words.append("\n" + marker)
        else:
            self._flush()
            self._open = Block("item" if marker == "- " else "step", marker, self._open.place)

    def _read_table(self, table: Element) -> bool:
        """Takes a table of data. One that holds headings or tables is layout, and is read as a page."""
        if table.tag != "table" or next(table.iterdescendants(*_LAYOUT), None) is not None:
            return False
        rows = {
            row: [cell for cell in row.iter(*_CELLS) if next(cell.iterancestors("tr")) is row]
            for row in table.iter("tr")
        }
        if all(len(cells) < 2 for cells in rows.values()):
            return False
        self._flush()
        for caption in table.iter("caption"):
            self._blocks += _Page(self._lines_above + 1).blocks_in(caption)
        places = (Place(self._lines_above + (row.sourceline or 1)) for row in rows)
        texts = (list(map(visible_text, cells)) for cells in rows.values())
        has_header = any(cell.tag == "th" for cell in next(iter(rows.values()))[-1:])
        self._blocks += table_blocks(list(zip(texts, places, strict=True)), has_header=has_header)
        return True
