"""Reads the visible text of a page. Nothing is fetched or run."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace

from lxml import etree
from lxml.etree import _Element as Element

from graphmem.errors import InvalidInputError
from graphmem.files.points import Block, points, table_blocks
from graphmem.files.stopping import stoppable
from graphmem.files.values import Contents, Place

_UNSEEN = ("script", "style", "template", "noscript", "svg", "nav", "select", "button", "iframe")
# A whole comment, script or style, or else the start of another tag that hides what it holds.
_HIDING = re.compile(
    r"(?is)(?P<raw><!--|<(?P<code>script|style)(?=[\s>])(?![^<>]*/>)).*?(?P<end>(?(code)</(?P=code)|-->)|\Z)"
    rf"|<(?P<slash>/?)(?P<tag>{'|'.join(_UNSEEN[2:])}|title)(?=[\s>])(?![^<>]*/>)"
)
_HEADINGS = {"title": 0, **{f"h{level}": level for level in range(1, 7)}, "dt": 7, "summary": 7, "caption": 7}
_BREAKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "pre", "body"),
    *("ul", "ol", "li", "dl", "dd", "details", "figure", "figcaption", "address", "form", "hr", "td", "th"),
    *("table", *_HEADINGS),
}


def read_html(text: str) -> Contents:
    remarks = []
    for match in _unclosed(text)[:5]:
        line = text.count("\n", 0, match.start()) + 1
        name = "A comment" if match["raw"] == "<!--" else f"<{match['tag'] or match['code']}>"
        result = "the rest is left out" if match["raw"] else "what it holds is read as text"
        remarks.append(f"Line {line}: {name} is never closed, so {result}.")
    return Contents(tuple(points(html_blocks(text))), remarks=tuple(remarks))


def _unclosed(text: str) -> list[re.Match[str]]:
    """The tags that would hide the rest of the page."""
    opened: dict[str, list[re.Match[str]]] = defaultdict(list)
    for match in _HIDING.finditer(text):
        same = opened[(match["tag"] or "").lower()]
        if match["slash"]:
            del same[-1:]
        elif match["tag"] or not match["end"]:
            same.append(match)
    return sorted((match for same in opened.values() for match in same), key=lambda match: match.start())


def html_blocks(text: str, first_line: int = 1) -> list[Block]:
    unclosed = {match.start() for match in _unclosed(text) if match["tag"]}
    text = _HIDING.sub(lambda match: "<span" if match.start() in unclosed else match[0], text)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    # Browsers show what follows the end of the page, and lxml drops it.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html) *>", "", text).encode(errors="replace"), parser)
    if parser.error_log.filter_from_fatals():
        raise InvalidInputError("Its tags are nested too deeply. Open it in a browser and save it again.")
    return [] if root is None else _Page(first_line).blocks_in(root)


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
            if event == "start" and (element.tag in _UNSEEN or self._read_table(element)):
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
        if table.tag != "table" or any(
            True for _ in table.iterdescendants("table", *_HEADINGS.keys() - {"caption"})
        ):
            return False
        rows = [list(row.iter("td", "th")) for row in table.iter("tr")]
        if all(len(cells) < 2 for cells in rows):
            return False
        self._flush()
        for caption in table.iter("caption"):
            self._blocks += _Page(self._lines_above + 1).blocks_in(caption)
        texts = [
            (
                ["\n".join(block.text for block in _Page(1).blocks_in(cell)) for cell in cells],
                Place(self._lines_above + (row.sourceline or 1)),
            )
            for cells, row in zip(rows, table.iter("tr"), strict=True)
        ]
        self._blocks += table_blocks(texts, has_header=bool(rows[0]) and rows[0][-1].tag == "th")
        return True
