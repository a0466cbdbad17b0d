"""Gets, pins, corrects, forgets or erases what an id names: a memory, or one statement of a memory."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from sqlalchemy import Connection

from graphmem.errors import InvalidInputError, UnknownMemoryError
from graphmem.index import Index
from graphmem.ledger import builds, inputs, queries, readings, text_cuts
from graphmem.ledger.saving import is_respelled
from graphmem.ledger.scopes import ScopeLike, StoredScope
from graphmem.ledger.store import Store
from graphmem.statements.echoes import Echoes, is_small_talk
from graphmem.statements.history import History, Line
from graphmem.statements.linking import Timeline
from graphmem.statements.message import Message
from graphmem.stretches import LASTING, Source, Stretch, memory_id_of, statement_id
from graphmem.talk.removal import Removal
from graphmem.talk.withholding import is_among
from graphmem.values import Memory, Saved
from graphmem.voices import Span


@dataclass(frozen=True)
class _Named:
    """What an id names, in each version of its memory that has it."""

    index: Index
    stored: StoredScope
    id: str
    history: History
    versions: Sequence[Source]

    @classmethod
    def find(cls, store: Store, index: Index, stored: StoredScope, id: str) -> _Named:
        with store.database.read() as connection:
            versions = readings.of_memory(connection, stored, memory_id_of(id))
        return cls(index, stored, id, _history(store, index, stored), versions)

    @property
    def is_whole(self) -> bool:
        return self.id == memory_id_of(self.id)

    def stretches(self, source: Source) -> Sequence[Stretch]:
        if source.settled is not None or not self.stored.scope.private:
            return source.settled or ()
        with self.history.lock:
            held = self.history.held.get(source.seq)
            found = source.reading or (held and held.source.uid == source.uid and held.source.reading)
            found = found or next(self.index.reader.readings(self.history, [source], download=False)).reading
        return found.stretches if found else ()

    def statements(self) -> list[tuple[Source, Stretch]]:
        return [
            (source, each)
            for source in self.versions
            for each in self.stretches(source)
            if self.id == statement_id(source.memory.id, each.name) or (self.is_whole and each.may_last)
        ]

    def current(self) -> tuple[Source, Stretch]:
        if found := [pair for pair in self.statements() if pair[0].memory.state == "current"]:
            return found[0]
        raise UnknownMemoryError(
            f"There is no current statement with the id {self.id}. `profile` gives the ids."
        )

    def removal(self, *kept: str) -> Removal:
        found = self.statements()
        if not (found or self.is_whole):
            self.current()
        words = list(dict.fromkeys(each.span.of(source.memory.text) for source, each in found))
        with self.history.lock:
            others = [line.words for line in _told(self.history) if self.id not in (line.id, line.memory.id)]
            asked = [self.history.lines[row].words for row in np.flatnonzero(self.history.are("forget"))]
        # A statement goes with its repeats. A whole memory leaves other memories as they are.
        others = [each for each in others if self.is_whole or not any(is_among(w, [each]) for w in words)]
        echoes, memory_id = Echoes(self.index.reader, words, [*others, *kept]), memory_id_of(self.id)
        # A request to forget it gives it away too.
        requests = list(compress(asked, echoes.within([(each, Span(0, len(each)), False) for each in asked])))
        if not self.is_whole:
            said = [] if kept else [*words, *requests]
            replies = [] if kept else [reply for pair in found for reply in self._replies_to(*pair)]
            return Removal(self.stored, memory_id, said, echoes, self.stretches, replies=replies)
        messages = [side.of(each.memory.text).strip() for each in self.versions for _, side in each.sides()]
        return Removal(self.stored, memory_id, requests, echoes, self.stretches, [*words, *messages])

    def _replies_to(self, source: Source, statement: Stretch) -> list[str]:
        """The assistant's side of an exchange in which the user told and asked nothing else."""
        text = source.memory.text
        if any(each.is_statement and each != statement for each in self.stretches(source)):
            return []
        rest = " ".join(side.of(text) for side in source.said_by(assistant=False))
        if not is_small_talk(rest.replace(statement.span.of(text), "\n")):
            return []
        return [side.of(text).strip() for side in source.said_by(assistant=True)]


def _history(store: Store, index: Index, stored: StoredScope) -> History:
    if not stored.scope.private:
        return History(stored.epoch)
    with store.database.read() as connection:
        pending = builds.last_pending(connection, stored.id)
    with index.users.history(store.database, stored, pending) as history:
        return history


def _told(history: History) -> list[Line]:
    with history.lock:
        return [history.lines[row] for row in Timeline(history, list(history.held)).statements(*LASTING)]


def still_known(store: Store, index: Index, stored: StoredScope) -> list[str]:
    """The words of a user's statements, built or not."""
    return [line.words for line in _told(_history(store, index, stored))]


def removal(store: Store, index: Index, stored: StoredScope, id: str) -> Removal:
    return _Named.find(store, index, stored, id).removal()


def get(store: Store, index: Index, id: str, scope: ScopeLike | None) -> Memory:
    if id == memory_id_of(id):
        return store.get(id, scope)
    source, stretch = _Named.find(store, index, store.locate(id, scope), id).current()
    memory, text = source.memory, stretch.words(source.memory.text)
    at = inputs.moment(stretch.at) if stretch.at else memory.at
    return replace(memory, id=id, text=text, at=at, pinned=memory.pinned or stretch.pinned)


def pin(store: Store, index: Index, id: str, pinned: bool, scope: ScopeLike | None) -> Memory:
    if id == memory_id_of(id):
        store.pin(id, pinned, scope)
    else:
        _change(store, index, id, scope, {"pinned": pinned})
    return get(store, index, id, scope)


def update(
    store: Store, index: Index, id: str, text: str, scope: ScopeLike | None, fields: dict[str, Any]
) -> Saved:
    if id == memory_id_of(id):
        return store.update(id, text, scope, **fields)
    if other := {name for name, value in fields.items() if value is not None} - {"at", "pinned"}:
        raise InvalidInputError(
            f"A statement has no {min(other)!r} of its own. Update its memory, {memory_id_of(id)}."
        )
    redacted = _change(
        store, index, id, scope, {"text": " ".join(inputs.memory_text(text).split()), **fields}
    )
    outcome = "unchanged" if redacted is None else "updated"
    return Saved(**vars(get(store, index, id, scope)), outcome=outcome, redacted=redacted or ())


def _change(
    store: Store, index: Index, id: str, scope: ScopeLike | None, given: dict[str, Any]
) -> tuple[str, ...] | None:
    """Returns what the privacy screen took, or None if nothing changed."""
    stored = store.locate(id, scope)
    named, policy = _Named.find(store, index, stored, id), store.policy(stored.scope)
    with store.database.write(stored.scope) as connection:
        named = replace(named, versions=readings.of_memory(connection, stored, memory_id_of(id)))
        source, old = named.current()
        words, before = old.words(source.memory.text), named.stretches(source)
        draft = inputs.draft(given, stored.scope, policy) if "text" in given else inputs.Draft(words, **given)
        new = replace(old, pinned=old.pinned if draft.pinned is None else draft.pinned, at=draft.at or old.at)
        if draft.text == words:
            text_cuts.settle(
                connection, stored, source.seq, [new if each == old else each for each in before]
            )
            return None if new == old else ()
        if is_new := not is_respelled(words, draft.text):
            message = Message.of(draft.text, is_note=True)
            judged = message.as_one(index.reader.labels(message, LASTING)) if message.spans else old
            is_answer = len(draft.text) < 20 and old.lead
            new = replace(
                judged,
                name=old.name,
                pinned=new.pinned,
                at=draft.at or time.time(),
                lead=old.lead * bool(is_answer),
            )
            new = replace(new, kind=old.kind if is_answer or not new.is_statement else new.kind)
        stop = old.span.of(source.memory.text)[-1]  # Without it, the next sentence would run on.
        ending = stop * (stop in ".!。！" and draft.text[-1].isalnum())
        text, left = text_cuts.spliced(source.memory.text, before, [old.span], draft.text + ending)
        new = replace(new, start=old.start, end=old.start + len(draft.text), fact=None)
        row = queries.by_seq(connection, [source.seq])[source.seq]
        text_cuts.rewrite(
            connection, stored, row, text, sorted([*left, new], key=lambda s: s.start), "superseded", before
        )
        if is_new:
            named.removal(draft.text).from_ledger(connection, "superseded")
    return draft.redacted


def forget(store: Store, index: Index, id: str, scope: ScopeLike | None) -> None:
    stored = store.locate(id, scope)
    if not stored.scope.private and id == memory_id_of(id):
        return store.forget(id, scope)
    named = _Named.find(store, index, stored, id)
    removed = named.removal()
    # So that what it told is known when a later reply repeats it.
    told = {source.seq: named.stretches(source) for source in named.versions if named.is_whole}

    def with_its_echoes(connection: Connection) -> None:
        for seq, stretches in told.items():
            text_cuts.settle(connection, stored, seq, stretches)
        removed.from_ledger(connection, "forgotten")

    store.forget(id, scope, with_its_echoes)
