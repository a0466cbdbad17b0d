"""What of a conversation is not kept: what is off the record, and what would bring back something removed."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from itertools import compress

from graphmem.extraction.speech import FIRST_PERSON, sentences
from graphmem.graph import Vectors
from graphmem.ledger.text_cuts import spliced
from graphmem.recall.splitter import weight
from graphmem.recall.terms import terms
from graphmem.statements.echoes import Echoes
from graphmem.statements.message import LASTS, Message
from graphmem.statements.network import CHANGES, FORGET, OTHER, SECRET, STATEMENT
from graphmem.statements.reader import Reader
from graphmem.stretches import KINDS, LASTING, OWN
from graphmem.voices import Span

_LIKELY, _MAY_TELL, _ASKS, _SURELY_ASKS = 0.4, 0.3, 0.6, 0.85
_SECRET, _NO_SECRET, _MAY_ASK = 0.42, 0.1, 0.08
# How likely a request is to say "this" or "that", and not to name a subject.
_MAY_POINT, _POINTS_AT_ITSELF, _POINTS = 0.35, 0.55, 0.8
_INTERJECTION = 10  # By `weight`. A shorter clause tells nothing, unless it has an "I".


class Withholding:
    """Takes one conversation's messages in order. Then `kept` has what may be kept of each.

    `removed` is what the user has had forgotten or erased, and `profile` gives what is still known of them.
    `after_removal` says whether something was removed just now, so that a request to forget has been met.
    """

    def __init__(
        self,
        reader: Reader,
        removed: Sequence[str] = (),
        profile: Callable[[], Sequence[str]] = tuple,
        after_removal: Callable[[], bool] = bool,
    ) -> None:
        self._reader, self._profile, self._after_removal = reader, profile, functools.cache(after_removal)
        self._known = list(profile()) if removed else []
        self._removed = not_among(removed, self._known)
        self._said: str | None = ""  # The last message, or None if it was left out.
        self._last: tuple[int, list[str]] | None = None  # Its place, and what it told.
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
        spans = (echoes := self._echoes()).of(text) if self._removed and self._said is not None else []
        if spans and not self._after_removal():
            spans = [span for span in spans if not echoes.is_prompted(span.of(text), self._said or "")]
        self.kept.append("" if self._said is None else spliced(text, (), spans)[0])

    def _of_message(self, message: Message, is_last: bool) -> str:
        text, labels = message.text, self._reader.labels(message)
        told = _clauses(message, labels, LASTING)  # It may be told again, on purpose.
        is_request = not told or FORGET in labels[:, :CHANGES].argmax(axis=1)
        asks = is_request and may_ask_to_forget(labels) and self._after_removal()
        if self._points_back(message, labels):
            self._take_back()
            asks = True
        secret, rest = _off_the_record(message, labels, asks)
        if secret or asks:
            self._said, self._last = None, (len(self.kept), [])
            self.withheld += 1
            self._removed += secret
            return " ".join(rest)
        self._last = len(self.kept), _clauses(message, labels, OWN)
        self._known += told
        self._removed = not_among(self._removed, told)
        spans = self._echoes().of(text) if is_last and self._removed and self._after_removal() else []
        return spliced(text, (), spans)[0]

    def _points_back(self, message: Message, labels: Vectors) -> bool:
        """A request to forget means the message before it, if it has nothing else to refer to.

        That could be something that it tells itself, or a statement from earlier that it names.
        """
        secret, forget = labels[:, SECRET], labels[:, FORGET]
        points = labels[forget >= _ASKS, CHANGES]
        if not len(points) or secret.max() >= forget.max() or self._tells(message, labels):
            return False
        if points.max() >= _POINTS:
            return True
        may_point = points.min() >= _MAY_POINT and forget.max() >= _SURELY_ASKS
        return bool(may_point) and not Echoes(self._reader, [*self._profile(), *self._known]).of(message.text)

    def _tells(self, message: Message, labels: Vectors) -> bool:
        """Whether a message says something of its writer, besides asking to forget."""
        forget, clauses = labels[:, FORGET], [span.of(message.text) for span in message.spans]
        before = compress(clauses[: forget.argmax()], labels[:, OTHER] > _ASKS)
        if any(len(terms(clause)) > 2 for clause in before):
            return True
        # Beside a request, any clause looks like a part of it. So each is also read by itself.
        beside = (each.rstrip(",，") for each in compress(clauses, forget < _SURELY_ASKS))
        alone = [
            Message.of(each) for each in beside if weight(each) >= _INTERJECTION or FIRST_PERSON.search(each)
        ]
        readings = [labels, *(self._reader.labels(each) for each in alone if each.spans)]
        return any(each[:, STATEMENT].sum(axis=1).max() >= _MAY_TELL for each in readings)

    def _take_back(self) -> None:
        if self._last is None:
            self.takes_back_earlier = not self._after_removal()
            return
        place, told = self._last
        self.withheld += bool(told)
        self.kept[place:] = [""] * (len(self.kept) - place)
        self._known = [words for words in self._known if words not in told]
        self._removed += told

    def _echoes(self) -> Echoes:
        return Echoes(self._reader, self._removed, self._known)


def may_ask_to_forget(labels: Vectors) -> bool:
    """It errs toward yes, for uses in which a false alarm costs little."""
    return bool(labels[:, [FORGET, SECRET]].sum(axis=1).max() >= _MAY_ASK)


def _off_the_record(message: Message, labels: Vectors, is_known: bool) -> tuple[list[str], list[str]]:
    """If the writer asks not to be remembered, or `is_known` to: those sentences, and others that last."""
    unwanted = labels[:, SECRET] + labels[:, FORGET]
    points = (unwanted * (labels[:, CHANGES] >= _POINTS_AT_ITSELF)).max() >= _ASKS
    if not (labels[:, SECRET].max() >= _SECRET or points or is_known):
        return [], []
    withheld, kept = [], []
    for sentence in sentences(message.text, Span(0, len(message.text))):
        rows = [row for row, span in enumerate(message.spans) if span.overlaps(sentence)]
        if not rows or unwanted[rows].max() >= _NO_SECRET:
            withheld.append(sentence.of(message.text))
        # What is to be forgotten may be told again before the request.
        elif labels[rows, STATEMENT].sum(axis=1).max() >= LASTS and (
            not is_known or unwanted[: rows[0]].max(initial=0) >= _MAY_ASK
        ):
            kept.append(sentence.of(message.text))
    return withheld, kept


def erased_clauses(reader: Reader, said: str, question: str, left: str) -> list[str]:
    """What a message that is sent again told, less what is `left` of it in the ledger."""
    if said in left or not (message := Message.of(said, reply=question)).spans:
        return []
    return not_among(_clauses(message, reader.labels(message), (*LASTING, "secret", "forget")), [left])


def not_among(clauses: Sequence[str], texts: Sequence[str]) -> list[str]:
    """The clauses that none of the texts contains."""
    joined = "\0".join(texts).casefold()
    return [clause for clause in clauses if clause.casefold().rstrip(".!,;。！，； ") not in joined]


def _clauses(message: Message, labels: Vectors, kinds: Sequence[str]) -> list[str]:
    is_likely = labels[:, [KINDS.index(kind) for kind in kinds]].sum(axis=1) >= _LIKELY
    return [span.of(message.text) for span in compress(message.spans, is_likely)]
