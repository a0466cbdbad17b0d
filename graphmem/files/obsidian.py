"""Markdown notes as Obsidian and Logseq keep them: titled and dated by their front matter or name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from graphmem.errors import InvalidInputError
from graphmem.files import dates
from graphmem.files.markdown import front_matter, markdown_blocks
from graphmem.files.points import Block, points
from graphmem.files.values import Contents, Place, Where

_DATE_FIELDS = ("date", "created", "created_at", "date created", "updated", "modified", "date modified")
_SAYS_NOTHING = re.compile(r"(?i)readme|index|notes?|untitled(?: \d+)?")
_DAY = re.compile(
    r"\d{4}([-_.])\d\d\1\d\d|^(?:19|20)\d\d[01]\d[0-3]\d$|\d{4}年\d\d?月\d\d?日"
    r"|^(?:[^\W\d]+ \d\d?[a-z]{0,2},|\d\d?\.? [^\W\d]+) \d{4}$"
)
_LOGSEQS_OWN = re.compile(r"(?m)^[ \t]*(?:id|collapsed|logseq\.[\w-]+):: .*$")


def read_markdown(text: str, name: str, where: Where, date_order: str | None) -> Contents:
    header, stem = front_matter(text)[0], PurePosixPath(name).stem
    blocks = list(markdown_blocks(_LOGSEQS_OWN.sub("", text)))
    titles = [block.text.casefold() for block in blocks[:2] if block.kind == "heading" and block.level < 2]
    in_vault = isinstance(where, Path) and any((folder / ".obsidian").is_dir() for folder in where.parents)
    # Outside a vault, "plan-v2.md" is only a file's name, and "Lisbon Trip.md" is a title.
    is_title = header or "[[" in text or " " in stem or not (stem.islower() or stem.isupper())
    is_wanted = stem.casefold() not in titles if in_vault else is_title and not titles
    if is_wanted and blocks and not _SAYS_NOTHING.fullmatch(stem):
        blocks.insert(0, Block("heading", stem, Place(1), -1))
    at, remarks = None, list[str]()
    for written in _dates(header, stem):
        try:
            at = dates.parse_date(written, date_order)
            break
        except InvalidInputError as error:
            remarks.append(f"Its date was not used. {error}")
    dated = {"at": at} if at else {}
    pieces = tuple(replace(piece, row={**piece.row, **dated}) for piece in points(blocks))
    return Contents(pieces, remarks=tuple(remarks))


def _dates(header: str, stem: str) -> Iterator[str]:
    for field in _DATE_FIELDS:
        if found := re.search(rf"(?im)^{field}:[ \t]*(\S.*)$", header):
            yield found[1].strip("\"'[] ")
    if day := _DAY.search(stem):
        yield day[0].replace("_", "-")
