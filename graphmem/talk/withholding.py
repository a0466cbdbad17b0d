"""What of a conversation is not kept: what is off the record, and what would bring back something removed."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from graphmem.graph import Vectors
from graphmem.ledger.text_cuts import spliced
from graphmem.statements.echoes import Echoes
from graphmem.statements.message import Message
from graphmem.statements.reader import Reader
from graphmem.stretches import KINDS, LASTING

_LIKELY = 0.4
_UNWANTED = ("secret", "forget")


class Withholding:
    """Takes one conversation's messages in order. Then `kept` has what may be kept of each.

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
        self._after_removal = functools.cache(after_removal)
        self._said: str | None = ""
        self._last: tuple[int, list[str]] | None = None  # The last message's place, and what it told.
        self.kept: list[str] = []
        self.withheld = 0
        """How many messages were left out, each with its reply."""
        self.takes_back_earlier = False
        """The first message takes back one that came before it."""

    def message(self, text: str, *, is_last: bool = False) -> None:
        """A person's. The last before a removal may have asked for it, in words that the reader misses."""
        self._said, message = text, Message.of(text)
        self.kept.append(self._of_message(message, is_last) if message.spans else text)

    def reply(self, text: str) -> None:
        """The assistant's, to the last message."""
        spans = (echoes := self._echoes()).of(text) if self._gone and self._said is not None else []
        if spans and not self._after_removal():
            spans = [span for span in spans if not echoes.is_prompted(span.of(text), self._said or "")]
        self.kept.append("" if self._said is None else spliced(text, (), spans)[0])

    def _of_message(self, message: Message, is_last: bool) -> str:
        text, labels = message.text, self._reader.labels(message)
        told = _clauses(message, labels, LASTING)  # It may be told again, on purpose.
        is_request = not told or KINDS.index("forget") in labels[:, : len(KINDS)].argmax(axis=1)
        asks = is_request and message.may_ask_to_forget(labels) and self._after_removal()
        if message.takes_back(labels):
            self._take_back()
            asks = True
        secret, rest = message.off_the_record(labels, asks)
        self._last = len(self.kept), _clauses(message, labels, ("other", *LASTING)) * (not (secret or asks))
        if secret or asks:
            self._said, self.withheld = None, self.withheld + 1
            self._gone += secret
            return " ".join(rest)
        self._known += told
        self._gone = [words for words in self._gone if not is_among(words, told)]
        spans = self._echoes().of(text) if is_last and self._gone and self._after_removal() else []
        return spliced(text, (), spans)[0]

    def _take_back(self) -> None:
        if self._last is None:
            self.takes_back_earlier = not self._after_removal()
            return
        place, told = self._last
        self.withheld += bool(told)
        self.kept[place:] = [""] * (len(self.kept) - place)
        self._known = [words for words in self._known if words not in told]
        self._gone += told

    def _echoes(self) -> Echoes:
        return Echoes(self._reader, self._gone, self._known)


def lost(reader: Reader, said: str, question: str, left: str) -> list[str]:
    """What a message that is sent again told, less what is `left` of it in the ledger."""
    if said in left or not (message := Message.of(said, reply=question)).spans:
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
