"""Runs the embedders and the network over the versions of a user's memories."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphmem.atomic import replacing
from graphmem.errors import ModelError
from graphmem.graph import Vectors
from graphmem.models.embedders import Embedders
from graphmem.recall.language import needs_multilingual
from graphmem.recall.splitter import PART_SIZE
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL
from graphmem.statements import clauses, subjects
from graphmem.statements.dividing import divide
from graphmem.statements.history import History
from graphmem.statements.linking import linked
from graphmem.statements.message import Message
from graphmem.stretches import CLOSES, Fact, Reading, Source, Stretch, is_pretending_after, mark

_RECENT = 256  # A turn reads its message three times: to recall, to save, and while it is unbuilt.
_RIDGE = 0.05
_LIKE_ALLERGY = 0.3  # Likeness beyond this moves a health matter up, since a missed allergy costs the most.
_log = logging.getLogger("graphmem")


class _Plan(NamedTuple):
    multilingual: bool
    messages: list[Message]
    texts: list[list[str]]
    """What to embed for each message."""


class Reader:
    def __init__(self, embedders: Embedders) -> None:
        self.embedders = embedders
        self._is_built_in = embedders.settings.embedder_name in (DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL)
        self._translations: dict[str, Vectors] = {}
        self.recent: dict[tuple[bytes, str], Vectors] = {}

    def is_multilingual(self, text: str, *, hint: bool = False, download: bool = False) -> bool:
        """Whether a text is read in the multilingual model's terms, as any is under a chosen embedder."""
        return not self.embedders.is_english or (
            (hint or needs_multilingual(text)) and self.embedders.has_multilingual(download=download)
        )

    def embed(self, texts: Sequence[str], multilingual: bool, *, or_zeros: bool = False) -> Vectors:
        """An empty text gets zeros. With `or_zeros`, all do while the embedder fails: saving must work."""
        flag = multilingual and self.embedders.is_english
        model = self.embedders.name(flag)
        keys = {text: (hashlib.sha256(text.encode()).digest(), model) for text in texts if text}
        found = {text: vector for text, key in keys.items() if (vector := self.recent.get(key)) is not None}
        if new := [text for text in keys if text not in found]:
            try:
                found.update(zip(new, self.translated(self.embedders.get(flag).embed(new)), strict=True))
            except ModelError as error:
                if not or_zeros:
                    raise
                _log.warning("A message was judged by its words alone. %s", error)
                return np.zeros((len(texts), 384), np.float32)
            latest = [(keys[text], found[text].copy()) for text in new[-_RECENT:]]
            self.recent = dict([*self.recent.items(), *latest][-_RECENT:])
        return np.array([found[t] if t else np.zeros(384) for t in texts], np.float32).reshape(-1, 384)

    def translated(self, vectors: Vectors) -> Vectors:
        """A chosen embedder's vectors as the multilingual model would give them, by ridge regression."""
        if self.embedders.is_english:
            return vectors
        if (model := self.embedders.name(False)) not in self._translations:
            self._translations[model] = self._translation(model)
        return subjects.unit(np.c_[vectors, np.ones(len(vectors))] @ self._translations[model])

    def _translation(self, model: str) -> Vectors:
        """The root keeps it, so that the anchors are embedded once."""
        texts, targets = subjects.anchors()
        name = hashlib.sha256("\n".join([model, *texts]).encode()).hexdigest()[:12]
        if (path := self.embedders.settings.root / f"examples-{name}.npy").exists():
            return np.asarray(np.load(path))
        given = self.embedders.configured.embed(texts)
        centred = given - given.mean(axis=0)
        ridge = _RIDGE * (centred**2).sum(axis=1).mean() * np.eye(given.shape[1])
        slope = np.linalg.solve(centred.T @ centred + ridge, centred.T @ targets)
        found = np.vstack([slope, targets.mean(axis=0) - given.mean(axis=0) @ slope]).astype(np.float32)
        # The root may be read-only.
        with suppress(OSError), replacing(path) as draft, draft.open("wb") as file:
            np.save(file, found)
        return found

    def labels(self, message: Message, watched: Sequence[str] = ("secret", "forget")) -> Vectors:
        """For a turn, which waits for no download."""
        flag = self.is_multilingual(message.text)
        vectors = self.embed(_to_embed(message, flag), flag, or_zeros=True)
        return replace(message, has_tuned=self._is_built_in).labels(vectors, flag, False, watched)

    def subjects(self, texts: Sequence[str], multilingual: bool) -> Vectors:
        return subjects.subjects(self.embed([clauses.to_embed(t) for t in texts], multilingual), multilingual)

    def read(self, history: History, sources: Sequence[Source], *, download: bool = True) -> list[Source]:
        """Have `history` hold the versions, in order of time. Returns those that had no reading, with one."""
        ordered = sorted(sources, key=lambda each: (each.at, each.seq))
        for source in ordered:
            history.add(source)
        unread = [
            each for each in ordered if not each.reading and each.memory.state in ("current", "superseded")
        ]
        for start in range(0, len(unread), 100):
            for source in self.readings(history, unread[start : start + 100], download=download):
                assert source.reading
                history.add(replace(source, reading=linked(history, source, source.reading)))
        return [history.entries[each.seq].source for each in unread]

    def readings(
        self, history: History, sources: Sequence[Source], *, download: bool = True
    ) -> Iterator[Source]:
        """All are embedded at once, and each is judged when it is asked for, after the one before it."""
        is_mixed = history.multilingual.values.any() or any(each.multilingual for each in sources)
        plans = [self._plan(history, source, download, bool(is_mixed)) for source in sources]
        vectors = {}
        for flag in {each.multilingual for each in plans}:
            texts = [t for each in plans if each.multilingual == flag for some in each.texts for t in some]
            vectors[flag] = dict(zip(texts, self.embed(texts, flag, or_zeros=not download), strict=True))
        for source, (flag, messages, wanted) in zip(sources, plans, strict=True):
            found: list[tuple[Stretch, Vectors]] = []
            pretending = history.is_pretending(source)
            earlier = [(each.stretch, each.words) for each in history.earlier(source)]
            for message, its in zip(messages, wanted, strict=True):
                found += divide(message, np.array([vectors[flag][t] for t in its]), flag, pretending, earlier)
                earlier = [(each, each.span.of(message.text)) for each, _ in found]
                pretending = is_pretending_after([each for each, _ in found], pretending)
            yield replace(source, reading=self._finished(history, source, found, flag, download))

    def _plan(self, history: History, source: Source, download: bool, is_mixed: bool) -> _Plan:
        text, spans = source.memory.text, source.said_by(assistant=False)
        said = " ".join(span.of(text) for span in spans)
        hint = source.multilingual or (is_mixed and not said.isascii())
        flag = self.is_multilingual(said, hint=hint, download=download)
        pairs = zip(spans, history.replies(source), strict=True) if source.settled is None else ()
        messages = [
            replace(message, has_tuned=self._is_built_in)
            for span, reply in pairs
            if (message := Message.of(text, span, reply, is_note=source.is_note)).spans
        ]
        return _Plan(flag, messages, [_to_embed(message, flag) for message in messages])

    def _finished(
        self,
        history: History,
        source: Source,
        found: list[tuple[Stretch, Vectors]],
        flag: bool,
        download: bool,
    ) -> Reading:
        """What a person settled, or an LLM distilled, takes the place of what the network found there."""
        text = source.memory.text
        given = source.settled
        if given is None:
            given = [_of_fact(history, fact, found) for fact in source.facts]
        words = [clauses.to_embed(each.words(text)) * (each.kind != "foreign") for each in given]
        found = [pair for pair in found if not any(_covers(each, pair[0]) for each in given)]
        found += zip(given, self.embed(words, flag, or_zeros=not download), strict=True)
        found.sort(key=lambda pair: pair[0].start)
        if source.is_note and len(text) > PART_SIZE:
            found = [pair for pair in found if pair[0].is_statement]
        elif source.is_note and len(found) == 1 and source.settled is None:
            found = [(replace(found[0][0], name=""), found[0][1])]
        vectors = np.array([vector for _, vector in found], np.float32).reshape(-1, 384)
        vectors = subjects.subjects(vectors, flag)
        urgent = (vectors @ subjects.typical_allergy(flag) - _LIKE_ALLERGY).clip(0).tolist()
        stretches = [
            replace(each, sure=round(min(1, each.sure + more), 2)) if each.kind == "health" else each
            for (each, _), more in zip(found, urgent, strict=True)
        ]
        return Reading(stretches, vectors, flag)


def _to_embed(message: Message, multilingual: bool) -> list[str]:
    """To the English model all text in another language looks alike, so then the words alone decide."""
    is_read = multilingual or not needs_multilingual(message.said)
    return [text * is_read for text in message.to_embed()]


def _covers(given: Stretch, found: Stretch) -> bool:
    """The network's finding stays if the quotation leaves much of it out: the LLM may have missed a fact."""
    return min(given.end, found.end) - max(given.start, found.start) >= max(1, found.end - found.start - 12)


def _of_fact(history: History, fact: Fact, found: Sequence[tuple[Stretch, Vectors]]) -> Stretch:
    stretch = Stretch(fact.start, fact.start + len(fact.quote), "fact", name=mark(fact.text), fact=fact.text)
    under = next(
        (each for each, _ in found if each.is_statement and each.span.overlaps(stretch.span)), stretch
    )
    closed = []
    for uid, start in fact.replaces:
        lines = (
            history.lines[row]
            for entry in history.entries.values()
            if entry.source.uid == uid
            for row in entry.rows
        )
        closed += [
            (line.id, CLOSES) for line in lines if line.stretch.is_statement and line.stretch.end > start
        ][:1]
    kind = "constraint" if fact.standing and under.kind == "fact" else under.kind
    return replace(stretch, kind=kind, change=under.change, lifts=under.lifts, links=tuple(closed))
