"""Turns a document's blocks into complete points: each can be understood without its neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from graphmem.files.progress import stoppable
from graphmem.files.values import Piece, Place
from graphmem.recall.splitter import split

MAX_HEADING = 300
MAX_POINT = 4000
BULLET = re.compile(r"\s*[-*+•◦▪‣·]\s+")
STEP = re.compile(r"\s*(?:\d{1,3}[.)]\s+|\d{1,3}、)")
QUESTION = re.compile(r"\W{0,4}(?:Q(?:uestion)? ?\d{0,3}[*_]{0,2}[:：.)]|问题?\d{0,3}[:：])")
_ANSWER = re.compile(r"\W{0,4}(?:A(?:nswer)? ?\d{0,3}[*_]{0,2}[:：]|答案?[:：])")
_SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’)）*_]{0,3}\Z")
_LEADS_ON = re.compile(r"[?？:：][\"'”’*_]{0,3}\Z")
_BELOW_HEADINGS = 99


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


def points(blocks: Iterable[Block]) -> Iterator[Piece]:
    """Each point starts with a line of the headings above it. No text is left out."""
    tidy = (replace(block, text=block.text.strip()) for block in stoppable(blocks) if block.text.strip())
    above: list[Block] = []
    unused = False
    for block in stoppable(_joined(_lists(_questions(tidy)))):
        if block.kind != "heading":
            whole = len(block.text) <= MAX_POINT or "PRIVATE KEY" in block.text
            yield from (
                _piece(above, body, block.place) for body in ([block.text] if whole else split(block.text))
            )
            unused = False
            continue
        if unused and above[-1].level >= block.level:
            yield _piece(above[:-1], above[-1].text, above[-1].place)
        above = [*(heading for heading in above if heading.level < block.level), block]
        unused = True
    if unused:
        yield _piece(above[:-1], above[-1].text, above[-1].place)


def _piece(above: Sequence[Block], body: str, place: Place) -> Piece:
    titles = dict.fromkeys(" ".join(block.text.split()) for block in above if block.level < _BELOW_HEADINGS)
    questions = [block.text for block in above if block.level == _BELOW_HEADINGS]
    return Piece({"text": "\n".join(filter(None, [" > ".join(titles), *questions, body]))}, place)


def _questions(blocks: Iterable[Block]) -> Iterator[Block]:
    """A question marked "Q:" becomes the lowest heading, so that every paragraph of its answer has it."""
    for block in blocks:
        if block.kind == "heading" and len(block.text) > MAX_HEADING:
            yield replace(block, kind="text")
        elif block.kind == "text" and QUESTION.match(block.text):
            lines = block.text.split("\n")
            starts = [number for number, line in enumerate(lines) if QUESTION.match(line)] or [0]
            for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
                yield from _question_and_answer(lines[start:end], block.place, start)
        else:
            yield block


def _question_and_answer(lines: Sequence[str], place: Place, offset: int) -> Iterator[Block]:
    place = Place(place.number + offset) if place.unit == "line" else place
    answer = next((number for number, line in enumerate(lines) if _ANSWER.match(line)), 1)
    question = "\n".join(lines[:answer])
    yield Block("heading" if len(question) <= MAX_POINT else "text", question, place, _BELOW_HEADINGS)
    if lines[answer:]:
        yield Block("text", "\n".join(lines[answer:]), place)


def _lists(blocks: Iterable[Block]) -> Iterator[Block]:
    """Steps, short items and lists with a lead-in stay together. Other items are each a point."""
    led_in = False
    for kind, group in groupby(blocks, key=lambda block: block.kind):
        run = list(group)
        if kind not in ("item", "step"):
            yield from run
        elif kind == "item" and not led_in and 2 * sum(map(_stands_alone, run)) > len(run):
            yield from (replace(item, text=BULLET.sub("", item.text, count=1)) for item in run)
        else:
            yield replace(run[0], text="\n".join(item.text for item in run))
        led_in = kind == "text" and _LEADS_ON.search(run[-1].text[-4:]) is not None


def _stands_alone(item: Block) -> bool:
    return ends_sentence(item.text) or len(item.text) >= 40


def _joined(blocks: Iterable[Block]) -> Iterator[Block]:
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
    return (replace(group[0], text="\n".join(part.text for part in group)) for group in groups)


def _belongs(last: Block, block: Block, in_key: bool) -> bool:
    if "heading" in (last.kind, block.kind) or "row" in (last.kind, block.kind):
        return False
    if in_key or block.kind == "code" or _ANSWER.match(block.text):
        return True
    return last.kind != "code" and _LEADS_ON.search(last.text[-4:]) is not None
