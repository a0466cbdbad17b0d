"""Gets, changes, forgets, brings back or erases what an id names: a memory, or one statement of a memory."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from sqlalchemy import Connection

from graphmem.access import acting
from graphmem.errors import InvalidInputError, UnknownMemoryError
from graphmem.index import Index
from graphmem.ledger import builds, forgetting, inputs, queries, readings, text_cuts
from graphmem.ledger import store as ledger
from graphmem.ledger.saving import Writer, is_respelled
from graphmem.ledger.schema import versions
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

    def reread(self, connection: Connection) -> _Named:
        return replace(self, versions=readings.of_memory(connection, self.stored, memory_id_of(self.id)))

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
    return _as_memory(id, *_Named.find(store, index, store.locate(id, scope), id).current())


def _as_memory(id: str, source: Source, stretch: Stretch) -> Memory:
    memory, text = source.memory, stretch.words(source.memory.text)
    at = inputs.moment(stretch.at) if stretch.at else memory.at
    version = queries.statement_version(memory, stretch)
    return replace(memory, id=id, text=text, at=at, pinned=memory.pinned or stretch.pinned, version=version)


def update(
    store: Store, index: Index, id: str, text: str | None, scope: ScopeLike | None, fields: dict[str, Any]
) -> Saved:
    if id == memory_id_of(id):
        return store.update(id, text, scope, **fields)
    given = {name: value for name, value in fields.items() if value is not None}
    if_version, stored = given.pop("if_version", None), store.locate(id, scope)
    if other := given.keys() - {"at", "pinned"}:
        raise InvalidInputError(
            f"A statement has no {min(other)!r} of its own. Update its memory, {memory_id_of(id)}."
        )
    text = None if text is None else " ".join(inputs.memory_text(text).split())
    draft = inputs.change(text, given, stored.scope, stored.policy)
    named = _Named.find(store, index, stored, id)
    with store.database.write(stored.scope) as connection:
        named = named.reread(connection)
        queries.check_version((old := _as_memory(id, *named.current())).version, if_version)
        _change(connection, named, draft)
        new = _as_memory(id, *named.reread(connection).current())
    outcome = "unchanged" if new.version == old.version else "updated"
    return Saved(**vars(new), outcome=outcome, redacted=draft.redacted)


def _change(connection: Connection, named: _Named, draft: inputs.Draft) -> None:
    stored, index, (source, old) = named.stored, named.index, named.current()
    words, before = old.words(source.memory.text), named.stretches(source)
    new = replace(old, pinned=old.pinned if draft.pinned is None else draft.pinned, at=draft.at or old.at)
    if draft.text in ("", words):
        text_cuts.settle(connection, stored, source.seq, [new if each == old else each for each in before])
        return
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
    connection.execute(versions.update().filter_by(seq=row.seq).values(acting()._asdict()))
    if is_new:
        named.removal(draft.text).from_ledger(connection, "superseded")


def forget(
    store: Store, index: Index, id: str, scope: ScopeLike | None, if_version: str | None = None
) -> None:
    stored = store.locate(id, scope)
    if not stored.scope.private and id == memory_id_of(id):
        return store.forget(id, scope, if_version)
    seen = _Named.find(store, index, stored, id)
    removal = seen.removal()  # It may run a model, so it is worked out again only after a change.
    with store.database.write(stored.scope) as connection:
        named = seen.reread(connection)
        if [each.uid for each in named.versions] != [each.uid for each in seen.versions]:
            removal = named.removal()
        if named.is_whole:
            for source in named.versions:  # So that what it told is known when a later reply repeats it.
                text_cuts.settle(connection, stored, source.seq, named.stretches(source))
            ledger.forget(Writer(connection, stored), id, if_version)
        elif if_version is not None:
            queries.check_version(_as_memory(id, *named.current()).version, if_version)
        forgetting.recording(connection, stored, id, lambda: removal.from_ledger(connection, "forgotten"))
        if not named.is_whole:
            uids = [source.uid for source, _ in named.statements() if source.memory.state != "forgotten"]
            copy = versions.update().filter_by(scope_id=stored.id, cut_for=id)
            current = [source.uid for source in named.versions if source.memory.state == "current"]
            for uid in sorted(uids, key=current.__contains__)[-1:]:
                connection.execute(copy.filter_by(uid=uid).values(listed_as=id))


def unforget(store: Store, index: Index, id: str, scope: ScopeLike | None) -> Memory:
    stored, memory_id = store.locate(id, scope), memory_id_of(id)
    named = _Named.find(store, index, stored, id)
    told = [each.span.of(source.memory.text) for source, each in named.statements()]
    known = [*told, *(line.words for line in _told(named.history))]
    with store.database.write(stored.scope) as connection:
        writer = Writer(connection, stored)
        gone = [
            words for words in forgetting.forgotten_words(connection, stored) if not is_among(words, known)
        ]
        echoes = Echoes(index.reader, gone, known)
        last = forgetting.last_version(connection, memory_id)
        if named.is_whole and last.listed_as == "":
            raise InvalidInputError(
                'Its statements were forgotten one by one. list(state="forgotten") gives their ids.'
            )
        if not named.is_whole and last.state == "forgotten" and last.listed_as is None:
            raise InvalidInputError(f"Its whole memory is forgotten. Bring back {memory_id} first.")
        for each in filter(None, (id, last.merged_into) if named.is_whole else ()):
            forgetting.revive(writer, each)
        forgetting.uncut(writer, id, lambda piece: text_cuts.spliced(piece, (), echoes.of(piece))[0])
        if not named.is_whole:
            return _as_memory(id, *named.reread(connection).current())
        return Memory(**queries.memory_fields(forgetting.last_version(connection, id), stored.scope))
