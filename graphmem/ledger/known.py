"""Users' statements: found once for each version, kept in the ledger, and held in memory by readers.

The builder finds them as it builds. A reader finds any that are missing, as in a store of an older release,
and those of what the user has only just said.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, Row

from graphmem.errors import StorageError
from graphmem.extraction.speech import Span
from graphmem.ledger import statements
from graphmem.ledger.database import Database
from graphmem.ledger.reading import batches, memory_fields
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.statements import source_of
from graphmem.statements.choosing import SURELY_LASTING
from graphmem.statements.finding import Found, find, has_substance
from graphmem.statements.judge import Judged
from graphmem.statements.judges import Judges
from graphmem.statements.known import Known, Stated
from graphmem.values import Memory

_CACHED_USERS = 256
_log = logging.getLogger("graphmem")


@dataclass(frozen=True)
class _Loaded:
    epoch: int
    revision: int = -1
    by_seq: dict[int, list[Stated]] = field(default_factory=dict)
    fresh: dict[int, tuple[int, list[Stated]]] = field(default_factory=dict)
    """Of the versions that await their build, each with its revision."""
    known: Known | None = None
    """Of the built versions alone."""


class UserStatements:
    """Safe for several threads: what is loaded is replaced, never changed."""

    def __init__(self, judges: Judges) -> None:
        self.judges = judges
        self._users: dict[int, _Loaded] = {}

    def read(
        self, connection: Connection, stored: StoredScope, fresh: Sequence[Row[Any]] = ()
    ) -> Callable[[Database], Known]:
        """Fetch what has changed. Call the result after the transaction, since it may run a model.

        The statements of the `fresh` versions, which are not built, are given too, and not kept.
        """
        before = self._users.get(stored.id)
        before = before if before and before.epoch == stored.epoch else _Loaded(stored.epoch)
        # A thread with a later transaction may have loaded what this one sees as fresh.
        fresh = [row for row in fresh if row.scope_id == stored.id and row.seq not in before.by_seq]
        is_behind = before.revision < stored.revision
        rows = statements.changed(connection, stored.id, before.revision) if is_behind else []
        found = statements.of(connection, [row.seq for row in rows if row.stated])

        def finish(database: Database) -> Known:
            for some in batches([row for row in rows if not row.stated], 200):
                found.update(self._find(database, stored, some))
            by_seq = before.by_seq | self._stated(stored, rows, found)
            unbuilt = self._find_fresh(stored, fresh, before.fresh) if fresh else before.fresh
            more = {row.seq: stated for row in fresh if (stated := unbuilt[row.seq][1])}
            known = kept = None if rows else before.known
            if more or not known:
                known = Known(each for some in (by_seq | more).values() for each in some)
                kept = kept if more else known
            self._users.pop(stored.id, None)
            revision = max(stored.revision, before.revision)
            self._users[stored.id] = _Loaded(stored.epoch, revision, by_seq, unbuilt, kept)
            for id in list(self._users)[:-_CACHED_USERS]:
                self._users.pop(id, None)
            return known

        return finish

    def _find_fresh(
        self, stored: StoredScope, rows: Sequence[Row[Any]], before: dict[int, tuple[int, list[Stated]]]
    ) -> dict[int, tuple[int, list[Stated]]]:
        """No model is downloaded for these: a turn would wait for it, and the builder fetches it anyway."""
        new = [row for row in rows if row.seq not in before or before[row.seq][0] != row.revision]
        found = find(self.judges, [source_of(row, stored.multilingual) for row in new], download=False)
        stated = self._stated(stored, new, dict(zip((row.seq for row in new), found, strict=True)))
        known = before | {row.seq: (row.revision, stated.get(row.seq, [])) for row in new}
        return {row.seq: known[row.seq] for row in rows}

    def _find(
        self, database: Database, stored: StoredScope, rows: Sequence[Row[Any]]
    ) -> dict[int, list[Found]]:
        """Find these versions' statements, and keep them if the store can be written."""
        sources = [source_of(row, row.multilingual) for row in rows]
        found = dict(zip((row.seq for row in rows), find(self.judges, sources), strict=True))
        if found and not database.read_only:
            try:
                with database.write(stored.scope) as connection:
                    statements.store(connection, found, {})
            except StorageError as error:  # As for a reader whose database role cannot write.
                _log.warning("A user's statements were not kept, so each process finds them anew. %s", error)
        return found

    def _stated(
        self, stored: StoredScope, rows: Sequence[Row[Any]], found: dict[int, list[Found]]
    ) -> dict[int, list[Stated]]:
        flat = [each for row in rows for each in found.get(row.seq, ())]
        judged = iter(
            self.judges.judge(
                [f.text for f in flat], [f.vector for f in flat], [f.multilingual for f in flat]
            )
        )
        return {
            row.seq: [_with_source(row, stored, each, next(judged)) for each in found[row.seq]]
            for row in rows
            if found.get(row.seq)
        }


def _with_source(row: Row[Any], stored: StoredScope, found: Found, judged: Judged) -> Stated:
    source = source_of(row)
    fact = next((fact for fact in source.facts if (fact.start, fact.text) == found[:2]), None)
    is_whole = source.is_note and found.text == row.text.strip()
    if fact:
        judged = replace(judged, lasting=1.0, standing=max(judged.standing, float(fact.standing)))
    elif row.pinned or (source.is_short_note and has_substance(found.text)):
        judged = replace(judged, lasting=max(judged.lasting, SURELY_LASTING))
    memory = replace(
        Memory(**memory_fields(row, stored.scope)), text=row.text if is_whole else "", metadata={}
    )
    span = Span(found.start, found.start + len(fact.quote if fact else found.text))
    return Stated(judged, memory, row.seq, row.uid, span, fact)
