"""Makes memories of the messages that a chat program's reader gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from ijson import JSONError

from graphmem.errors import InvalidInputError
from graphmem.files import dates
from graphmem.files.fields import at_place
from graphmem.files.progress import stoppable
from graphmem.files.values import Contents, Piece, Place
from graphmem.ledger.inputs import MAX_TEXT_BYTES
from graphmem.statements.message import Message
from graphmem.statements.network import FORGET, SECRET
from graphmem.statements.reader import Reader
from graphmem.talk.exchanges import as_said
from graphmem.talk.withholding import Withholding
from graphmem.voices import role_of

UNKNOWN = "Unknown"
_LONGEST_LABEL = 200
_LONGEST_TEXT = MAX_TEXT_BYTES // 5  # Characters, so that it fits a memory in any script.
_PART = 200  # Messages.
_MAY_BE_SECRET = 0.05


class Turn(NamedTuple):
    """A message. One with no `text` is counted, and left out."""

    text: str
    speaker: str = ""
    at: object = None
    thread: str = ""
    place: Place | None = None
    among_people: bool = False


def history(program: str, turns: Iterable[Turn | Piece], date_order: str | None) -> Iterator[Contents]:
    """The messages, in parts of a size that fits in memory."""
    pieces, number, left_out = list[Piece](), 0, 0
    try:
        for turn in turns:
            own = [turn] if isinstance(turn, Piece) else list(_pieces(turn, number + 1, date_order))
            # A message may take back the one before it, so a part ends with a thread where it can.
            is_break = own and pieces and own[0].row.get("thread") != pieces[-1].row.get("thread")
            if len(pieces) >= (_PART if is_break else 10 * _PART):
                yield Contents(pieces, is_history=True)
                pieces = []
            pieces, number, left_out = pieces + own, number + bool(own), left_out + (not own)
    except InvalidInputError:
        raise
    except UnicodeError:
        raise InvalidInputError(
            "It is not valid utf-8: it is damaged, or needs another --encoding."
        ) from None
    except (JSONError, LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        cause = "it is cut short or not valid JSON" if isinstance(error, JSONError) else "not all of it is"
        raise InvalidInputError(
            f"It looks like {program}, but {cause}: {number:,} messages could be read. Export again."
        ) from None
    omitted = f" Left out {left_out:,} system, tool or empty messages." if left_out else ""
    yield Contents(pieces, remarks=[f"Read as {program}.{omitted}"], is_history=True)


def _pieces(turn: Turn, number: int, date_order: str | None) -> Iterator[Piece]:
    speaker, thread = (
        " ".join(as_said(label or "", "").split())[-_LONGEST_LABEL:] for label in (turn.speaker, turn.thread)
    )
    if turn.among_people:  # Someone who goes by "User" is no more the user than the others.
        speaker = f"@{speaker}" if role_of(speaker) else speaker or UNKNOWN
    text, place = as_said(turn.text, speaker), turn.place or Place(number, "message")
    with at_place(place):
        at = dates.parse_date(turn.at, date_order) if turn.at and text else None
    for start in range(0, len(text), _LONGEST_TEXT):
        if (words := text[start : start + _LONGEST_TEXT]).strip("\u200b\u200c\u200d\u2060\ufeff \n"):
            row = {"text": words, "kind": "episodic", "speaker": speaker, "at": at, "thread": thread}
            given = {name: value for name, value in row.items() if value}
            yield Piece(given, place, role=role_of(speaker), among_people=turn.among_people)


def without_secrets(parts: Iterable[Contents], reader: Reader) -> Iterator[Contents]:
    """Leave out what a user asked an assistant not to remember, as `remember` does."""
    threads = dict[object, Withholding]()
    for part in parts:
        names = [(part.member, piece.row.get("thread")) for piece in part.pieces]
        for name, piece in zip(names, stoppable(part.pieces), strict=True):
            if name not in threads and _may_be_secret(piece, reader):
                threads[name] = Withholding(reader)
        places = {}
        for number, piece in enumerate(stoppable(part.pieces)):
            if piece.role and (thread := threads.get(names[number])):
                places[number] = thread.kept, len(thread.kept)
                (thread.reply if piece.role == "assistant" else thread.message)(piece.row["text"])
        pieces = list(part.pieces)
        for number, (kept, place) in places.items():
            pieces[number] = replace(pieces[number], row={**pieces[number].row, "text": kept[place]})
        threads = {name: each for name, each in threads.items() if each.withheld}
        yield replace(part, pieces=[piece for piece in pieces if not piece.role or piece.row["text"]])
    if withheld := sum(thread.withheld for thread in threads.values()):
        cause = "as the user asked not to have them remembered"
        yield Contents(remarks=(f"Messages left out, with their replies, {cause}: {withheld:,}.",))


def _may_be_secret(piece: Piece, reader: Reader) -> bool:
    """A check on words alone, which rules out most English in a twentieth of the time of embedding it."""
    if piece.role != "user" or not (message := Message.of(piece.row["text"])).spans:
        return False
    labels = message.labels(np.zeros((len(message.spans) + 1, 384), np.float32), False, False)
    doubt = labels[:, [SECRET, FORGET]].sum(axis=1).max()
    return bool(doubt >= _MAY_BE_SECRET) or reader.is_multilingual(message.text)


def thread_name(title: object, id: object) -> str:
    """Titles repeat, so the start of the id follows."""
    return f"{str(title or 'Untitled')[:150]} ({str(id)[:10]})"
