"""Reads Markdown, also as Obsidian and Logseq keep it. Inline markup stays, so that links are usable."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from graphmem.errors import InvalidInputError
from graphmem.files import dates
from graphmem.files.documents.blocks import Block, table_blocks, to_pieces
from graphmem.files.documents.html import html_blocks
from graphmem.files.progress import checkpoint
from graphmem.files.values import Contents, Place, Where

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w\"'-]+:)(.{0,2000000}?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
# Text from a web page or a word processor has these after its bullets and on its blank lines.
_ODD_SPACE = "[\xa0\u2000-\u200a\u202f\u3000]"
_MARKERS = re.compile(r"(?m)^[^\S\n]*+(?:(?:(?:[-*+>]|\d{1,9}[.)]|#{1,6})[^\S\n]++)+|$)")
_BOLD_LINE = re.compile(r"\*\*([^*\n]{1,200}[^*\n.:!。：])\*\*")
_DATE_FIELDS = ("date", "created", "created_at", "date created", "updated", "modified", "date modified")
_GENERIC_NAME = re.compile(r"(?i)readme|index|notes?|untitled(?: \d+)?")
_DAY = re.compile(
    r"\d{4}([-_.])\d\d\1\d\d|^(?:19|20)\d\d[01]\d[0-3]\d$|\d{4}年\d\d?月\d\d?日"
    r"|^(?:[^\W\d]+ \d\d?[a-z]{0,2},|\d\d?\.? [^\W\d]+) \d{4}$"
)
_LOGSEQ_PROPERTY = re.compile(r"(?m)^[ \t]*(?:id|collapsed|logseq\.[\w-]+):: .*$")


def read_markdown(text: str, name: str, where: Where, date_order: str | None) -> Contents:
    """A note is titled and dated by its front matter or its name."""
    header, stem = front_matter(text)[0], PurePosixPath(name).stem
    blocks = list(markdown_blocks(_LOGSEQ_PROPERTY.sub("", text)))
    titles = [block.text.casefold() for block in blocks[:2] if block.kind == "heading" and block.level < 2]
    in_vault = isinstance(where, Path) and any((folder / ".obsidian").is_dir() for folder in where.parents)
    # Outside a vault, "plan-v2.md" is only a file's name, and "Lisbon Trip.md" is a title.
    is_title = header or "[[" in text or " " in stem or not (stem.islower() or stem.isupper())
    is_wanted = stem.casefold() not in titles if in_vault else is_title and not titles
    if is_wanted and blocks and not _GENERIC_NAME.fullmatch(stem):
        blocks.insert(0, Block("heading", stem, Place(1), -1))
    pieces, remarks = to_pieces(blocks), list[str]()
    for written in _dates(header, stem):
        try:
            at = dates.parse_date(written, date_order)
            return Contents(
                [replace(piece, row={**piece.row, "at": at}) for piece in pieces], remarks=remarks
            )
        except InvalidInputError as error:
            remarks.append(f"Its date was not used. {error}")
    return Contents(pieces, remarks=remarks)


def _dates(header: str, stem: str) -> Iterator[str]:
    for field in _DATE_FIELDS:
        if found := re.search(rf"(?im)^{field}:[ \t]*(\S.*)$", header):
            yield found[1].strip("\"'[] ")
    if day := _DAY.search(stem):
        yield day[0].replace("_", "-")


def front_matter(text: str) -> tuple[str, str]:
    """The YAML between the opening `---` lines, if any, and the text after it."""
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def markdown_blocks(text: str) -> Iterator[Block]:
    header, body = front_matter(text)
    if header:
        yield from _header_blocks(header)
        body = "\n" * (header.count("\n") + 2) + body
    body = _MARKERS.sub(lambda marker: re.sub(_ODD_SPACE, " ", marker[0]), body)
    lines = body.split("\n")
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    parser.block.ruler.before("table", "checkpoint", _may_stop)
    for node in SyntaxTreeNode(parser.parse(body)).children:
        yield from _blocks(node, lines)


def _may_stop(*_: object) -> bool:
    """A rule that matches nothing, so that a long parse can be stopped."""
    checkpoint()
    return False


def _header_blocks(header: str) -> Iterator[Block]:
    """The title heads every memory, and the other lines make a memory of their own."""
    title = re.search(r"^title: *[\"']?([^\s>|].*?)[\"']?$", header, re.MULTILINE | re.IGNORECASE)
    if title:
        yield Block("heading", title[1], Place(2))
    yield Block("row", header[: title.start()] + header[title.end() + 1 :] if title else header, Place(2))


def _blocks(node: SyntaxTreeNode, lines: Sequence[str]) -> Iterator[Block]:
    start, end = node.map or (0, 0)
    place, source = Place(start + 1), "\n".join(line.rstrip() for line in lines[start:end]).strip()
    match node.type:
        case "heading":
            yield Block("heading", node.children[0].content, place, int(node.tag[1]))
        case "bullet_list" | "ordered_list":
            for item in node.children:
                for block in _blocks(item, lines):
                    yield replace(block, kind="item" if node.type == "bullet_list" else "step")
        case "table":
            rows = [row for part in node.children for row in part.children]
            yield from table_blocks([_row(row) for row in rows], has_header=True)
        case "fence" | "code_block":
            yield Block("code", source, place)
        case "html_block":
            yield from html_blocks(source, place.number, [])
        case "blockquote":
            yield Block("text", re.sub(r"(?m)^ {0,3}> ?", "", source), place)
        case "hr":
            pass
        case _:
            bold = _BOLD_LINE.fullmatch(source)
            yield Block("heading", bold[1], place, 7) if bold else Block("text", source, place)


def _row(row: SyntaxTreeNode) -> tuple[list[str], Place]:
    return [cell.children[0].content for cell in row.children], Place(row.map[0] + 1 if row.map else 1)
