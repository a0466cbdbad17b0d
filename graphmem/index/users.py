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
from graphmem.statements.known import Known
from graphmem.statements.reader import Reader
from graphmem.stretches import Source

_CACHED_USERS = 256
_log = logging.getLogger("graphmem")


class Users:
    """The builder reads what it builds. What has no reading, as in an older store, is read here."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._known: dict[int, Known] = {}

    @contextmanager
    def known(
        self, database: Database, stored: StoredScope, fresh: Sequence[Row[Any]] = ()
    ) -> Iterator[Known]:
        """As `stored` has it or later, with the `fresh` versions. Hold no transaction: a model may run."""
        known = self._known.pop(stored.id, None)
        known = self._known[stored.id] = (
            known if known and known.epoch == stored.epoch else Known(stored.epoch)
        )
        for id in list(self._known)[:-_CACHED_USERS]:
            self._known.pop(id, None)
        with known.lock:
            if known.revision < stored.revision:
                self._catch_up(database, stored, known)
            # No model is downloaded for these: a turn would wait for it, and the builder fetches it anyway.
            self.reader.read(known, list(_unheld(known, stored, fresh)), download=False)
            yield known

    def _catch_up(self, database: Database, stored: StoredScope, known: Known) -> None:
        with database.read() as connection:
            now = scopes.by_id(connection, stored.id) or stored
            changed = readings.changed(connection, now, known.revision)
        read = self.reader.read(known, changed)
        known.revision = now.revision
        if read and not database.read_only:
            try:
                with database.write(stored.scope) as connection:
                    readings.store(connection, read)
            except StorageError as error:  # As for a reader whose database role cannot write.
                _log.warning("A user's statements were not kept, so each process finds them anew. %s", error)

    def drop(self) -> None:
        """After an erasure."""
        self._known, self.reader.recent = {}, {}


def _unheld(known: Known, stored: StoredScope, rows: Sequence[Row[Any]]) -> Iterator[Source]:
    for row in (row for row in rows if row.scope_id == stored.id):
        source, held = readings.source_of(row, stored), known.held.get(row.seq)
        if held is None or (held.source.memory.build != "ready" and held.source.settled != source.settled):
            yield source
        elif held.source.memory.build != "ready":
            yield replace(source, reading=held.source.reading)
