"""What an id names: a whole memory, or one statement of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from graphmem.errors import UnknownMemoryError
from graphmem.index import Index
from graphmem.ledger import builds, inputs, queries, readings
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.store import Store
from graphmem.statements.history import History, Line
from graphmem.statements.linking import Timeline
from graphmem.stretches import LASTING, Source, Stretch, memory_id_of, statement_id
from graphmem.values import Memory


class Target:
    def __init__(self, store: Store, index: Index, stored: StoredScope, id: str) -> None:
        self.reader, self.stored, self.id, self.memory_id = index.reader, stored, id, memory_id_of(id)
        self.is_whole = id == self.memory_id
        self.history = history_of(store, index, stored)
        with store.database.read() as connection:
            self.reload(connection)

    def reload(self, connection: Connection) -> None:
        self.versions = readings.of_memory(connection, self.stored, self.memory_id)

    def stretches(self, source: Source) -> Sequence[Stretch]:
        """Of any version in the scope, built or not."""
        if source.settled is not None or not self.stored.scope.private:
            return source.settled or ()
        with self.history.lock:
            held = self.history.entries.get(source.seq)
            found = source.reading or (held and held.source.uid == source.uid and held.source.reading)
            found = found or next(self.reader.readings(self.history, [source], download=False)).reading
        return found.stretches if found else ()

    def statements(self) -> list[tuple[Source, Stretch]]:
        """The statement, or all those of the whole memory, in each version."""
        return [
            (source, each)
            for source in self.versions
            for each in self.stretches(source)
            if self.id == statement_id(source.memory.id, each.name) or (self.is_whole and each.may_last)
        ]

    def words(self) -> list[str]:
        return list(dict.fromkeys(each.span.of(source.memory.text) for source, each in self.statements()))

    def current(self) -> tuple[Source, Stretch]:
        for source, statement in self.statements():
            if source.memory.state == "current":
                return source, statement
        raise UnknownMemoryError(
            f"There is no current statement with the id {self.id}. `profile` gives the ids."
        )

    def as_memory(self) -> Memory:
        source, statement = self.current()
        return replace(
            memory := source.memory,
            id=self.id,
            text=statement.words(memory.text),
            at=inputs.moment(statement.at) if statement.at else memory.at,
            pinned=memory.pinned or statement.pinned,
            version=queries.statement_version(memory, statement),
        )


def history_of(store: Store, index: Index, stored: StoredScope) -> History:
    """With the unbuilt memories. A shared scope's is empty."""
    if not stored.scope.private:
        return History(stored.epoch)
    with store.database.read() as connection:
        pending = builds.last_pending(connection, stored.id)
    with index.users.history(store.database, stored, pending) as history:
        return history


def profile_of(history: History) -> list[Line]:
    with history.lock:
        return [history.lines[row] for row in Timeline(history, list(history.entries)).statements(*LASTING)]
