"""Groups a document's blocks into memories, each of which can be understood without its neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, zip_longest
from typing import Literal

from graphmem.files.progress import stoppable
from graphmem.files.values import Piece, Place
from graphmem.recall.splitter import split

_MAX_HEADING = 300
_MAX_TEXT = 4000
BULLET = re.compile(r"\s*[-*+•◦▪‣·]\s+")
STEP = re.compile(r"\s*(?:\d{1,3}[.)]\s+|\d{1,3}、)")
QUESTION = re.compile(r"\W{0,4}(?:Q(?:uestion)? ?\d{0,3}[*_]{0,2}[:：.)]|问题?\d{0,3}[:：])")
_ANSWER = re.compile(r"\W{0,4}(?:A(?:nswer)? ?\d{0,3}[*_]{0,2}[:：]|答案?[:：])")
_SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’)）*_]{0,3}\Z")
_LEAD_IN = re.compile(r"[?？:：][\"'”’*_]{0,3}\Z")
_QUESTION_LEVEL = 99


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph, a list item, a numbered step, a piece of code or a table's row."""

    kind: Literal["heading", "text", "item", "step", "code", "row"]
    text: str
    place: Place
    level: int = 0
    """Of a heading. 0 is the document's title."""


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-4:]) is not None


def labelled(names: Sequence[str], cells: Sequence[str]) -> str:
    """A table's row as text, each cell under its column's name."""
    padded = [*names, *[""] * len(cells)]
    pairs = zip(padded, cells, strict=False)
    return "\n".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def table_blocks(rows: Sequence[tuple[Sequence[str], Place]], *, has_header: bool) -> Iterator[Block]:
    names = rows[0][0] if has_header and len(rows) > 1 else None
    for cells, place in rows[1:] if names else rows:
        yield Block("row", labelled(names, cells) if names else " | ".join(filter(None, cells)), place)


def to_pieces(blocks: Iterable[Block]) -> list[Piece]:
    """Each memory starts with a line of the headings above it. No text is left out."""
    tidy = (replace(block, text=block.text.strip()) for block in stoppable(blocks) if block.text.strip())
    joined = _joined(_lists(_questions(tidy)))
    above: list[Block] = []
    pieces = []
    for block, following in stoppable(zip_longest(joined, joined[1:])):
        if block.kind == "heading":
            above = [heading for heading in above if heading.level < block.level]
            if not following or (following.kind == "heading" and following.level <= block.level):
                pieces.append(_piece(above, block.text, block.place))  # Nothing stands under it.
            above.append(block)
        else:
            is_whole = len(block.text) <= _MAX_TEXT or "PRIVATE KEY" in block.text
            texts = [block.text] if is_whole else split(block.text)
            pieces += (_piece(above, text, block.place) for text in texts)
    return pieces


def _piece(above: Sequence[Block], body: str, place: Place) -> Piece:
    titles = dict.fromkeys(" ".join(block.text.split()) for block in above if block.level < _QUESTION_LEVEL)
    questions = [block.text for block in above if block.level == _QUESTION_LEVEL]
    return Piece({"text": "\n".join(filter(None, [" > ".join(titles), *questions, body]))}, place)


def _questions(blocks: Iterable[Block]) -> Iterator[Block]:
    """A question marked "Q:" becomes the lowest heading, so that every paragraph of its answer has it."""
    for block in blocks:
        if block.kind == "heading" and len(block.text) > _MAX_HEADING:
            yield replace(block, kind="text")
        elif block.kind == "text" and QUESTION.match(block.text):
            lines = block.text.split("\n")
            starts = [number for number, line in enumerate(lines) if QUESTION.match(line)] or [0]
            for start, end in pairwise([*starts, len(lines)]):
                yield from _question_and_answer(lines[start:end], block.place, start)
        else:
            yield block


def _question_and_answer(lines: Sequence[str], place: Place, offset: int) -> Iterator[Block]:
    place = Place(place.number + offset) if place.unit == "line" else place
    answer = next((number for number, line in enumerate(lines) if _ANSWER.match(line)), 1)
    question = "\n".join(lines[:answer])
    yield Block("heading" if len(question) <= _MAX_TEXT else "text", question, place, _QUESTION_LEVEL)
    if lines[answer:]:
        yield Block("text", "\n".join(lines[answer:]), place)


def _lists(blocks: Iterable[Block]) -> Iterator[Block]:
    """Steps, short items and lists with a lead-in stay together. Other items are each a memory."""
    led_in = False
    for kind, group in groupby(blocks, key=lambda block: block.kind):
        run = list(group)
        if kind not in ("item", "step"):
            yield from run
        elif kind == "item" and not led_in and 2 * sum(map(_stands_alone, run)) > len(run):
            yield from (replace(item, text=BULLET.sub("", item.text, count=1)) for item in run)
        else:
            yield replace(run[0], text="\n".join(item.text for item in run))
        led_in = kind == "text" and _LEAD_IN.search(run[-1].text[-4:]) is not None


def _stands_alone(item: Block) -> bool:
    return ends_sentence(item.text) or len(item.text) >= 40


def _joined(blocks: Iterable[Block]) -> list[Block]:
    """A question or lead-in takes the next block, and code goes with the text before it."""
    groups: list[list[Block]] = []
    in_key = False  # The privacy screen has to see a private key whole, blank lines and all.
    for block in blocks:
        if not groups or not _belongs(groups[-1][-1], block, in_key):
            groups.append([])
            in_key = False
        groups[-1].append(block)
        if "PRIVATE KEY" in block.text:
            in_key = block.text.rfind("-----BEGIN") > block.text.rfind("-----END")
    return [replace(group[0], text="\n".join(part.text for part in group)) for group in groups]


def _belongs(last: Block, block: Block, in_key: bool) -> bool:
    if "heading" in (last.kind, block.kind) or "row" in (last.kind, block.kind):
        return False
    if in_key or block.kind == "code" or _ANSWER.match(block.text):
        return True
    return last.kind != "code" and _LEAD_IN.search(last.text[-4:]) is not None
