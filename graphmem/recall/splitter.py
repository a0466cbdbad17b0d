"""Cuts a long text into parts that the embedder reads whole."""

from __future__ import annotations

import re

import numpy as np

from graphmem.extraction.text import title_and_body

PART_SIZE = 1000
"""The most that a part may weigh. A Latin letter weighs 1, and other characters what they cost in tokens."""

# From the most natural place to cut to the least. The cut falls after the match.
_BOUNDARIES = tuple(
    re.compile(pattern)
    for pattern in (
        r"\n[ \t\r]*\n",
        r"\n",
        r"[.!?…][\"'”’)\]]?\s|[。！？।؟።][」』”）]?",
        r"[,;:]\s|[，、；：،]",
        r"\s",
    )
)
# The weight of code points from each start on: Latin; other alphabets; punctuation; CJK and the rest.
_BLOCK_STARTS = np.array([0, 0x370, 0x1E00, 0x2E80])
_BLOCK_WEIGHTS = np.array([1, 3, 1, 4])


def split(text: str) -> list[str]:
    """The parts of a text, in order. A short text is its own part; later parts repeat a title line."""
    weights = _running_weight(text)
    if weights[-1] <= PART_SIZE:
        return [text] if text.strip() else []
    title = title_and_body(text)[0]
    heading = f"{title}\n" if title else ""
    room = PART_SIZE - int(_running_weight(heading)[-1])
    parts: list[str] = []
    start = 0
    while start < len(text):
        end = _next_cut(text, weights, start, room if parts else PART_SIZE)
        if piece := text[start:end].strip():
            parts.append(heading + piece if parts else piece)
        start = end
    return parts


def weight(text: str) -> int:
    return len(text) if text.isascii() else int(_running_weight(text)[-1])


def _running_weight(text: str) -> np.typing.NDArray[np.int64]:
    """Entry `i` is the weight of `text[:i]`."""
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    each = _BLOCK_WEIGHTS[np.searchsorted(_BLOCK_STARTS, points, side="right") - 1]
    return np.concatenate([[0], np.cumsum(each)])


def _next_cut(text: str, weights: np.typing.NDArray[np.int64], start: int, room: int) -> int:
    """The most natural boundary that fills a third of the room and leaves no scrap behind it."""
    left = int(weights[-1] - weights[start])
    if left <= room:
        return len(text)
    bounds = weights[start] + np.array([room // 3, min(room, left - room // 4)])
    earliest, latest = (int(end) - 1 for end in np.searchsorted(weights, bounds, side="right"))
    for boundary in _BOUNDARIES:
        if ends := [match.end() for match in boundary.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest
