"""What each program's reader gives, and how that becomes memories."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from graphmem.files import dates
from graphmem.files.cancellation import stoppable
from graphmem.files.fields import at_place
from graphmem.files.values import Contents, Piece, Place
from graphmem.statements.reader import Reader
from graphmem.talk.exchanges import as_said
from graphmem.talk.withholding import Withholding
from graphmem.voices import role_of

_LONGEST_LABEL = 200


class Turn(NamedTuple):
    """A message. One with no `text` is counted, and left out."""

    text: str
    speaker: str = ""
    at: object = None
    thread: str = ""
    place: Place | None = None

    @property
    def line(self) -> int:
        return self.place.number if self.place else 0


def contents_of(program: str, turns: Iterable[Turn], date_order: str | None = None) -> Contents:
    pieces, left_out = list[Piece](), 0
    for turn in turns:
        if not (text := as_said(turn.text, turn.speaker)):
            left_out += 1
            continue
        place = turn.place or Place(len(pieces) + 1, "message")
        with at_place(place):
            at = dates.parse_date(turn.at, date_order) if turn.at else None
        speaker, thread = (
            " ".join(as_said(label, "").split())[-_LONGEST_LABEL:] for label in (turn.speaker, turn.thread)
        )
        row = {"text": text, "kind": "episodic", "speaker": speaker, "at": at, "thread": thread}
        pieces.append(
            Piece({name: value for name, value in row.items() if value}, place, role=role_of(speaker))
        )
    remark = f"Read as {program}." + f" Left out {left_out:,} system, tool or empty messages." * bool(
        left_out
    )
    return Contents(tuple(pieces), remarks=(remark,))


def without_secrets(contents: Contents, reader: Reader) -> Contents:
    """Less what a user asked an assistant not to remember, as `remember` leaves that out."""
    threads = defaultdict[object, Withholding](lambda: Withholding(reader))
    pieces = []
    for piece in stoppable(contents.pieces):
        if not piece.role:
            pieces.append(piece)
            continue
        thread = threads[piece.place.member, piece.row.get("thread")]
        if text := (thread.reply if piece.role == "assistant" else thread.message)(piece.row["text"]):
            pieces.append(replace(piece, row={**piece.row, "text": text}))
    withheld = sum(thread.withheld for thread in threads.values())
    remark = (
        f"Messages left out, with their replies, as the user asked not to have them remembered: {withheld:,}."
    )
    return replace(contents, pieces=tuple(pieces), remarks=(*contents.remarks, *[remark] * bool(withheld)))


def thread_name(title: object, id: object) -> str:
    """Titles repeat, so the start of the id follows."""
    return f"{str(title or 'Untitled')[:150]} ({str(id)[:10]})"
