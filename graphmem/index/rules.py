"""Judges the memories of shared scopes and projects for rules, and keeps that in step with the ledger."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, Row, exists, func, select

from graphmem import validity
from graphmem.graph import BuiltPart
from graphmem.ledger import parts, readings, schema
from graphmem.ledger.database import Database
from graphmem.ledger.queries import BUILT
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.recall.splitter import PART_SIZE
from graphmem.statements.conventions import judge
from graphmem.statements.history import History
from graphmem.statements.reader import Reader
from graphmem.statements.reversals import MAY_REVERSE, Judged, Rules
from graphmem.voices import own_words

_DOUBTFUL = 0.05  # From this chance by its wording, talk with no reading gets the slower classifier.
_MOST_NOTES = 2000  # A process starts with so many of the latest.

_OTHER = versions.alias()
_IS_SHORT = func.length(versions.c.text) <= PART_SIZE
_IS_SAVED = versions.c.origin.is_(None)  # As against imported from a file.
# Only the first version of an exchange has `heard`, and its corrections are talk too.
_WAS_HEARD = exists().where(_OTHER.c.memory_id == versions.c.memory_id, _OTHER.c.heard.is_not(None))
_IS_TALK = _IS_SAVED & versions.c.thread.is_not(None) & _WAS_HEARD
_MAY_STAND = versions.c.pinned | _IS_TALK | ((versions.c.kind == "procedural") & _IS_SHORT)
_VERSIONS = select(
    versions, _IS_TALK.label("is_talk"), *schema.readings.c["stretches", "vectors", "multilingual"]
).outerjoin(schema.readings)


@dataclass
class _Cached:
    identity: object
    revision: int = -1
    built: dict[int, Judged | None] = field(default_factory=dict)
    unbuilt: dict[Row[Any], Judged | None] = field(default_factory=dict)
    rules: Rules | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class RulesCache:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._lock = reader, threading.Lock()
        self._scopes: dict[int, _Cached] = {}

    def of(
        self, database: Database, stored: StoredScope, unbuilt: Sequence[Row[Any]], baseline: float
    ) -> Rules:
        """With those `unbuilt` versions that are the scope's. Hold no transaction: a model may run."""
        with self._lock:
            cached = self._scopes.get(stored.id)
            if cached is None or cached.identity != (stored.scope, stored.epoch):
                cached = self._scopes[stored.id] = _Cached((stored.scope, stored.epoch))
        with cached.lock:
            if cached.revision < stored.revision:
                self._catch_up(cached, database, stored)
            cached.unbuilt = {
                row: cached.unbuilt[row] if row in cached.unbuilt else self._judge(row, stored)
                for row in unbuilt
                if row.scope_id == stored.id and row.seq not in cached.built and _may_matter(row, stored)
            }
            held = filter(None, [*cached.built.values(), *cached.unbuilt.values()])
            judged = [each for each in held if validity.is_current(each.source.memory)]
            if cached.rules is None or cached.rules.judged != judged:
                cached.rules = Rules(judged, self._reader.embedders, baseline)
            return cached.rules

    def drop(self, erased: StoredScope) -> None:
        self._scopes.pop(erased.id, None)

    def _catch_up(self, cached: _Cached, database: Database, stored: StoredScope) -> None:
        with database.read() as connection:
            changed = _changed(connection, stored, cached.revision, has_any=bool(cached.built))
            rows = [row for row in changed if row.build == "ready" and _may_matter(row, stored)]
            built = parts.built_parts(connection, [row.seq for row in rows])
        for row in changed:
            cached.built.pop(row.seq, None)
        cached.built |= {row.seq: self._judge(row, stored, built.get(row.seq, ())) for row in rows}
        cached.revision = stored.revision

    def _judge(self, row: Row[Any], stored: StoredScope, built: Sequence[BuiltPart] = ()) -> Judged | None:
        """None for a note that can reverse nothing."""
        source, is_own, vectors = readings.source_of(row, stored), _is_own(row, stored), {}
        if built and len(built[0].vector):
            flag = built[0].multilingual
            vectors[flag] = built[0].vector
        else:
            said = own_words(row.text, row.speaker, row.text)
            flag = self._reader.embedders.is_english and self._reader.is_multilingual(said)
        says = judge(source := replace(source, multilingual=flag))
        if is_own and not source.reading and (stored.scope.private or says.best >= _DOUBTFUL):
            [read] = self._reader.readings(History(0), [source], download=False)
            says = judge(read)
        is_kept = is_own or says.best >= MAY_REVERSE
        return Judged(source, says, is_own or says.is_given, vectors) if is_kept else None


def _changed(connection: Connection, stored: StoredScope, since: int, *, has_any: bool) -> list[Row[Any]]:
    """Until something may stand, a shared scope's notes are not read."""
    own = _VERSIONS.where(versions.c.scope_id == stored.id)
    changed = own.where(versions.c.revision > since)
    if has_any or stored.scope.private:
        return [*connection.execute(changed)]
    if rows := [*connection.execute(changed.where(_MAY_STAND, BUILT))]:
        notes = own.where(BUILT, _IS_SAVED, _IS_SHORT, ~_MAY_STAND).order_by(versions.c.seq.desc())
        rows += connection.execute(notes.limit(_MOST_NOTES))
    return rows


def _is_own(row: Row[Any], stored: StoredScope) -> bool:
    """Whose words may be rules: in a shared scope only talk, and in a project whatever has statements too."""
    has_statements = stored.scope.private and row._mapping.get("stretches") != "[]"
    return bool(has_statements or row._mapping.get("is_talk", row.heard and row.origin is None))


def _may_matter(row: Row[Any], stored: StoredScope) -> bool:
    is_short_note = len(row.text) <= PART_SIZE and (row.origin is None or row.kind == "procedural")
    return row.state == "current" and bool(row.pinned or is_short_note or _is_own(row, stored))
