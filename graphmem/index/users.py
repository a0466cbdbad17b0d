"""The users whose talk a process holds in memory, kept in step with the ledger."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sqlalchemy import Row

from graphmem.errors import StorageError
from graphmem.ledger import readings, scopes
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
        self._history: dict[int, History] = {}

    @contextmanager
    def history(
        self, database: Database, stored: StoredScope, fresh: Sequence[Row[Any]] = ()
    ) -> Iterator[History]:
        """As `stored` has it or later, with the `fresh` versions. Hold no transaction: a model may run."""
        history = self._history.pop(stored.id, None)
        history = self._history[stored.id] = (
            history if history and history.epoch == stored.epoch else History(stored.epoch)
        )
        for id in list(self._history)[:-_CACHED_USERS]:
            self._history.pop(id, None)
        with history.lock:
            if history.revision < stored.revision:
                self._catch_up(database, stored, history)
            # No model is downloaded for these: a turn would wait for it, and the builder fetches it anyway.
            self.reader.read(history, list(_unheld(history, stored, fresh)), download=False)
            yield history

    def _catch_up(self, database: Database, stored: StoredScope, history: History) -> None:
        with database.read() as connection:
            now = scopes.by_id(connection, stored.id) or stored
            changed = readings.changed(connection, now, history.revision)
        read = self.reader.read(history, changed)
        history.revision = now.revision
        if read and not database.read_only:
            try:
                with database.write(stored.scope) as connection:
                    readings.store(connection, read)
            except StorageError as error:  # As for a reader whose database role cannot write.
                _log.warning("A user's statements were not kept, so each process finds them anew. %s", error)

    def drop(self) -> None:
        """After an erasure."""
        self._history, self.reader.recent = {}, {}


def _unheld(history: History, stored: StoredScope, rows: Sequence[Row[Any]]) -> Iterator[Source]:
    for row in (row for row in rows if row.scope_id == stored.id):
        source, held = readings.source_of(row, stored), history.held.get(row.seq)
        if held is None or (held.source.memory.build != "ready" and held.source.settled != source.settled):
            yield source
        elif held.source.memory.build != "ready":
            yield replace(source, reading=held.source.reading)
