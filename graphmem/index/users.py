"""The users whose talk a process holds in memory, kept in step with the ledger."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sqlalchemy import Row

from graphmem.errors import StorageError
from graphmem.ledger import readings
from graphmem.ledger.database import Database
from graphmem.ledger.scopes import StoredScope
from graphmem.statements.history import History
from graphmem.statements.reader import Reader
from graphmem.stretches import Source

_CACHED_USERS = 256
_log = logging.getLogger("graphmem")


class Users:
    """The builder reads what it builds. What has no reading, as in an older store, is read here."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._histories: dict[str, tuple[int, History]] = {}
        """By a scope's key, with its id: an erased user who comes back has another."""

    @contextmanager
    def history(
        self, database: Database, stored: StoredScope, unbuilt: Sequence[Row[Any]] = ()
    ) -> Iterator[History]:
        """As `stored` has it or later, with the `unbuilt` versions. Hold no transaction: a model may run."""
        key = stored.scope.node_set
        id, history = self._histories.pop(key, (None, None))
        if history is None or (id, history.epoch) != (stored.id, stored.epoch):
            history = History(stored.epoch)
        self._histories[key] = stored.id, history
        for oldest in list(self._histories)[:-_CACHED_USERS]:
            self._histories.pop(oldest, None)
        with history.lock:
            if history.revision < stored.revision:
                self._catch_up(database, stored, history)
            # No model is downloaded for these: a turn would wait for it, and the builder fetches it anyway.
            self.reader.read(history, list(_unheld(history, stored, unbuilt)), download=False)
            yield history

    def _catch_up(self, database: Database, stored: StoredScope, history: History) -> None:
        with database.read() as connection:
            changed = readings.changed(connection, stored, history.revision)
        read = self.reader.read(history, changed)
        history.revision = stored.revision
        if read and not database.read_only:
            try:
                with database.write(stored.scope) as connection:
                    readings.store(connection, read)
            except StorageError as error:  # As for a reader whose database role cannot write.
                _log.warning("A user's statements were not kept, so each process finds them anew. %s", error)

    def drop(self, key: str) -> None:
        """After an erasure in the scope with this key."""
        self._histories.pop(key, None)
        self.reader.recent = {}


def _unheld(history: History, stored: StoredScope, rows: Sequence[Row[Any]]) -> Iterator[Source]:
    for row in (row for row in rows if row.scope_id == stored.id):
        source, held = readings.source_of(row, stored), history.held.get(row.seq)
        if held is None or (held.source.memory.build != "ready" and held.source.settled != source.settled):
            yield source
        elif held.source.memory.build != "ready":
            yield replace(source, reading=held.source.reading)
