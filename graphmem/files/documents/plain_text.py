"""Reads plain text, where only the layout tells headings and lists from paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from graphmem.files.documents.blocks import BULLET, QUESTION, STEP, Block, ends_sentence
from graphmem.files.progress import stoppable
from graphmem.files.values import Place

Line = tuple[str, Place]
_RULE = re.compile(r"\s*([-=*_~])\1{2,}")
_HASHES = re.compile(r"(#{1,6}) +(\S.*)")
_WRAPPED_WIDTH = 60


def text_blocks(text: str) -> list[Block]:
    lines = [(line.rstrip(), Place(number)) for number, line in enumerate(text.split("\n"), 1)]
    paragraphs = (list(run) for filled, run in groupby(lines, key=lambda line: bool(line[0])) if filled)
    return with_headings([block for each in stoppable(paragraphs) for block in paragraph_blocks(each)])


def paragraph_blocks(lines: Sequence[Line]) -> Iterator[Block]:
    """The blocks in a run of lines that has no blank one."""
    first, place = lines[0]
    if len(lines) > 1 and _RULE.fullmatch(lines[1][0]) and _could_be_heading(first):
        yield Block("heading", first, place, 1 if "=" in lines[1][0] else 2)
        lines = lines[2:]
    elif hashes := _HASHES.fullmatch(first):
        yield Block("heading", hashes[2], place, len(hashes[1]))
        lines = lines[1:]
    lines = [line for line in lines if not _RULE.fullmatch(line[0])]
    if _is_sentence_per_line([text for text, _ in lines]):
        yield from (Block("text", text, place) for text, place in lines)
        return
    starts = [n for n, (text, _) in enumerate(lines) if n == 0 or _starts_block(text)]
    for start, end in pairwise([*starts, len(lines)]):
        first, place = lines[start]
        text = "\n".join(text for text, _ in lines[start:end])
        yield Block("item" if BULLET.match(first) else "step" if STEP.match(first) else "text", text, place)


def with_headings(blocks: list[Block], *, unless_marked: bool = False) -> list[Block]:
    """Take a short, unpunctuated line before prose for a heading, or at the very top for the title."""
    if unless_marked and any(block.kind == "heading" for block in blocks):
        return blocks
    for number in reversed(range(len(blocks) - 1)):
        block, following = blocks[number : number + 2]
        before_prose = following.kind in ("item", "step") or (
            following.kind == "text" and (ends_sentence(following.text) or following.text[-1] in ":：")
        )
        is_title = number == 0 and following.kind == "heading"
        if block.kind == "text" and _could_be_heading(block.text) and (before_prose or is_title):
            blocks[number] = replace(block, kind="heading", level=7 if number else 0)
    return blocks


def _starts_block(line: str) -> bool:
    marked = (BULLET.match(line) or STEP.match(line)) and not line.startswith(("   ", "\t"))
    return bool(marked or QUESTION.match(line))


def _is_sentence_per_line(lines: Sequence[str]) -> bool:
    """Whether these are sentences on a line each, as against one paragraph that was wrapped."""
    if any(BULLET.match(line) or STEP.match(line) or QUESTION.match(line) for line in lines):
        return False
    body = lines[1:] if lines and _could_be_heading(lines[0]) else lines
    if body is not lines and body and (len(lines[0]) > _WRAPPED_WIDTH * 2 // 3 or body[0][0].islower()):
        return False
    return all(map(ends_sentence, body))


def _could_be_heading(text: str) -> bool:
    text = text.strip()
    if "\n" in text or len(text) > _WRAPPED_WIDTH or ends_sentence(text) or QUESTION.match(text):
        return False
    return text[-1] not in ",;:，；：" and text[0].isalnum() and not text[0].islower()
