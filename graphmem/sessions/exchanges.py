"""A conversation as long-term memories. A question and its answer make one, as neither stands alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from graphmem.extraction import speech
from graphmem.ledger import inputs
from graphmem.sessions.messages import Message, text_of

_SPEAKERS = {"user": "User", "assistant": "Assistant"}
_LONGEST = inputs.MAX_TEXT_BYTES // 5  # In characters, with room for the privacy screen's placeholders.


def as_rows(
    messages: Iterable[tuple[float, Message]], thread: str | None, *, continued: bool = False
) -> Iterator[dict[str, Any]]:
    """Rows for `add_many`, from messages with their times. System and tool messages are left out.

    So is a reply to nothing, unless the user has `continued` the turn without words, as by an approval.
    """
    for exchange in _exchanges(messages, continued):
        text = "\n".join(f"{_SPEAKERS[message['role']]}: {_said(message)}" for _, message in exchange)
        text, at = text.replace("\0", "\ufffd"), inputs.moment(exchange[0][0])
        for start in range(0, len(text), _LONGEST):
            if (piece := text[start : start + _LONGEST]).strip():
                yield {"text": piece, "kind": "episodic", "thread": thread, "at": at}


def _said(message: Message) -> str:
    """A line that looks like a speaker's label is indented, so that nobody can speak as the other."""
    return speech.LABEL.sub(lambda label: " " * bool(label.start()) + label[0], text_of(message))


def _exchanges(
    messages: Iterable[tuple[float, Message]], continued: bool
) -> Iterator[Sequence[tuple[float, Message]]]:
    exchange: list[tuple[float, Message]] = []
    asked = False
    for at, message in messages:
        if message["role"] not in _SPEAKERS or not text_of(message).strip():
            continue
        if message["role"] == "user":
            if asked and exchange[-1][1]["role"] == "assistant":
                yield exchange
                exchange = []
            asked = True
        exchange.append((at, message))
    if asked or (exchange and continued):
        yield exchange
