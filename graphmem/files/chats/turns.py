"""What each program's reader gives, and how that becomes memories."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from graphmem.files import dates
from graphmem.files.fields import at_place
from graphmem.files.values import Contents, Piece, Place

_LONGEST_LABEL = 200
_SPOKEN_PARTS = ("text", "input_text", "output_text", "audio_transcription")


class Turn(NamedTuple):
    """A message. One with no `text` is counted, and left out."""

    text: str
    speaker: str = ""
    at: object = None
    thread: str = ""
    place: Place | None = None


def contents_of(program: str, turns: Iterable[Turn], date_order: str | None = None) -> Contents:
    pieces, left_out = list[Piece](), 0
    for turn in turns:
        if not (text := whole(turn.text).strip()):
            left_out += 1
            continue
        place = turn.place or Place(len(pieces) + 1, "message")
        with at_place(place):
            at = dates.parse_date(turn.at, date_order) if turn.at else None
        speaker, thread = (
            " ".join(whole(label).split())[-_LONGEST_LABEL:] for label in (turn.speaker, turn.thread)
        )
        row = {"text": text, "kind": "episodic", "speaker": speaker, "at": at, "thread": thread}
        pieces.append(Piece({name: value for name, value in row.items() if value}, place))
    remark = f"Read as {program}." + f" Left out {left_out:,} system, tool or empty messages." * bool(
        left_out
    )
    return Contents(tuple(pieces), remarks=(remark,))


def whole(text: str) -> str:
    """Programs cut text in the middle of an emoji, and people paste NULs. Neither can be stored."""
    return text.replace("\0", "").encode(errors="replace").decode()


def thread_name(title: object, id: object) -> str:
    """Titles repeat, so the start of the id follows."""
    return f"{str(title or 'Untitled')[:150]} ({str(id)[:10]})"


def spoken(content: Any) -> str:
    """A message's text, which may come in parts, beside images, reasoning, tool calls and their results."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(spoken, content)))
    if isinstance(content, dict):
        kind = content.get("type") or content.get("content_type") or "text"
        is_said = kind in (*_SPOKEN_PARTS, "multimodal_text") and not content.get("thought")
        return spoken(content.get("text") or content.get("value") or content.get("parts")) if is_said else ""
    return "" if content is None else str(content)
