"""The users whose talk a process holds in memory, kept in step with the ledger."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from graphmem.ledger import readings
from graphmem.ledger.database import Database
from graphmem.ledger.scopes import StoredScope
from graphmem.scope import Scope
from graphmem.statements.history import History
from graphmem.statements.reader import Reader
from graphmem.stretches import Source

_CACHED_USERS = 256


class User:
    """One user's history. Hold `lock` to use it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.lock = threading.RLock()
        self.history = History(-1)
        self._scope_id = 0  # An erased user who comes back has another.
        self._waiting: tuple[list[Source], int, list[Source]] | None = None

    def catch_up(self, connection: Connection, stored: StoredScope, unbuilt: Sequence[Row[Any]]) -> bool:
        """Take in what has changed. False if some has no reading yet, and so is left to `finish`."""
        if (self._scope_id, self.history.epoch) != (stored.id, stored.epoch):
            self._scope_id, self.history = stored.id, History(stored.epoch)
            self.history.lock = self.lock
        since = self.history.revision
        changed = readings.changed(connection, stored, since) if since < stored.revision else []
        seqs = {source.seq for source in changed}
        unheld = [source for source in _unheld(self.history, stored, unbuilt) if source.seq not in seqs]
        self._waiting = changed, max(since, stored.revision), unheld
        if all(source.reading for source in (*changed, *unheld)):
            self.finish()
        return self._waiting is None

    def finish(self) -> None:
        """Hold no transaction: a model may run. What it finds is not stored here."""
        if waiting := self._waiting:
            self._waiting, (changed, revision, unbuilt) = None, waiting
            self._reader.read(self.history, changed)
            self.history.revision = revision
            # No model is downloaded for these: a turn would wait for it, and the builder fetches it anyway.
            self._reader.read(self.history, unbuilt, download=False)


class Users:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._by_key: dict[str, User] = {}

    @contextmanager
    def locked(self, scopes: Iterable[Scope]) -> Iterator[dict[Scope, User]]:
        """The users among these scopes. Take them before a transaction, so that waiting holds none."""
        with ExitStack() as held:
            users = {}
            for scope in sorted((scope for scope in scopes if scope.private), key=lambda s: s.node_set):
                user = self._by_key.pop(scope.node_set, None) or User(self.reader)
                users[scope] = self._by_key[scope.node_set] = user
                held.enter_context(user.lock)
            for oldest in list(self._by_key)[:-_CACHED_USERS]:
                self._by_key.pop(oldest, None)
            yield users

    @contextmanager
    def history(
        self, database: Database, stored: StoredScope, unbuilt: Sequence[Row[Any]] = ()
    ) -> Iterator[History]:
        """As `stored` has it or later, with the `unbuilt` versions. Hold no transaction: a model may run."""
        with self.locked([stored.scope]) as users:
            user = users[stored.scope]
            with database.read() as connection:
                user.catch_up(connection, stored, unbuilt)
            user.finish()
            yield user.history

    def drop(self, key: str) -> None:
        """After an erasure in the scope with this key."""
        self._by_key.pop(key, None)
        self.reader.recent = {}


def _unheld(history: History, stored: StoredScope, rows: Sequence[Row[Any]]) -> Iterator[Source]:
    for row in (row for row in rows if row.scope_id == stored.id):
        source, held = readings.source_of(row, stored), history.entries.get(row.seq)
        if held is None or (held.source.memory.build != "ready" and held.source.settled != source.settled):
            yield source
        elif held.source.memory.build != "ready":
            yield replace(source, reading=held.source.reading)
