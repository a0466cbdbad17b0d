"""What of a conversation is not kept: what is off the record, and what would bring back something removed."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from graphmem.graph import Vectors
from graphmem.ledger.text_cuts import spliced
from graphmem.statements.echoes import Echoes
from graphmem.statements.message import Message
from graphmem.statements.reader import Reader
from graphmem.stretches import KINDS, LASTING
from graphmem.voices import Span

_LIKELY = 0.3
_UNWANTED = ("secret", "forget")


class Withholding:
    """Takes one conversation's messages in order, and gives what may be kept of each.

    `gone` is what the user has had forgotten or erased, and `known` is what is still known of them.
    `after_removal` says whether something went just now, so that a request to forget has been met.
    """

    def __init__(
        self,
        reader: Reader,
        gone: Sequence[str] = (),
        known: Sequence[str] = (),
        after_removal: Callable[[], bool] = bool,
    ) -> None:
        self._reader, self._gone, self._known = reader, list(gone), list(known)
        self._after_removal = after_removal
        self._said: str | None = ""
        self.withheld = 0
        """How many messages were left out, each with its reply."""

    def message(self, text: str, *, has_forgotten: bool = False) -> str:
        """A person's. With `has_forgotten`, the assistant had something forgotten as it answered."""
        self._said = text
        if not (message := Message.of(text)).spans:
            return text
        labels = self._reader.labels(message)
        asks = bool(_clauses(message, labels, ["forget"])) and self._after_removal()
        asks = asks or (has_forgotten and message.may_ask_to_forget(labels))
        secret, rest = message.off_the_record(labels, asks)
        if secret or asks:
            self._said, self.withheld = None, self.withheld + 1
            self._gone += secret
            return " ".join(rest)
        told = _clauses(message, labels, LASTING)  # It may be told again, on purpose.
        self._known += told
        self._gone = [words for words in self._gone if not is_among(words, told)]
        if not has_forgotten:
            return text
        self._said = ""
        [spans] = Echoes(self._reader, self._gone, self._known).within([(text, Span(0, len(text)), False)])
        return spliced(text, (), spans)[0]

    def reply(self, text: str) -> str:
        """The assistant's, to the last message."""
        if self._said is None or not self._gone:
            return "" if self._said is None else text
        return spliced(text, (), Echoes(self._reader, self._gone, self._known).in_reply(self._said, text))[0]


def lost(reader: Reader, said: str, question: str, left: str) -> list[str]:
    """What a message that is sent again told, less what is `left` of it in the ledger."""
    if not (message := Message.of(said, reply=question)).spans:
        return []
    told = _clauses(message, reader.labels(message), (*LASTING, *_UNWANTED))
    return [words for words in told if not is_among(words, [left])]


def is_among(words: str, texts: Sequence[str]) -> bool:
    return any(words.casefold().rstrip(".!,;。！，； ") in text.casefold() for text in texts)


def _clauses(message: Message, labels: Vectors, kinds: Sequence[str]) -> list[str]:
    chances = labels[:, [KINDS.index(kind) for kind in kinds]].sum(axis=1)
    return [
        span.of(message.text)
        for span, chance in zip(message.spans, chances, strict=True)
        if chance >= _LIKELY
    ]
