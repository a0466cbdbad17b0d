"""Where sessions are kept. Every session has a ledger row, which holds its entries or names its Redis key.

Redis is reached only through those rows, and written only under `Database.sessions`, never within a write to
the ledger. So one transaction resets or erases sessions wherever they are, and leaves a tombstone for each
key that is still to be deleted.
"""

from __future__ import annotations

import json
import logging
import secrets
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Connection, select, tuple_

from graphmem.errors import ConfigurationError, GraphMemoryError
from graphmem.ledger import meta, scopes
from graphmem.ledger.queries import batches
from graphmem.ledger.records import Record, scope_of
from graphmem.ledger.root_marker import MARKER
from graphmem.ledger.schema import sessions
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.sessions.entries import Change, Entries, from_json
from graphmem.ledger.sessions.redis_server import RedisServer
from graphmem.ledger.store import Store
from graphmem.scope import Scope

_TOMBSTONE = "~"  # Goes before the scope's key, which never starts with it.
_IS_TOMBSTONE = sessions.c.scope_key.startswith(_TOMBSTONE)
_ROW_OUTLIVES_KEY = 3600  # Seconds, so that most writes to Redis need none to the ledger.
_POSTGRES_IDENTITY = (
    "SELECT oid || '/' || 'sessions'::regclass::oid FROM pg_database WHERE datname = current_database()"
)
_log = logging.getLogger("graphmem")
_servers: weakref.WeakKeyDictionary[Store, RedisServer] = weakref.WeakKeyDictionary()
Fetched: TypeAlias = Mapping[str, Entries]
"""What Redis holds, by key."""


@dataclass(frozen=True)
class _Row:
    scope_key: str
    session_id: str
    expires_at: float = 0
    entries: Entries = field(default_factory=dict)
    redis_key: str | None = None


class SessionRows:
    """A store's sessions, within one ledger transaction."""

    def __init__(self, store: Store, connection: Connection, fetched: Fetched | None = None) -> None:
        self._store, self._connection, self._fetched = store, connection, fetched or {}

    def row(self, scope: Scope, id: str) -> _Row:
        return next(self._rows(_address(scope.node_set, id)), _Row(scope.node_set, id))

    def change(self, wanted: ScopeLike, id: str, change: Change, ttl: float) -> _Row:
        """Apply a change, or for a session in Redis only make its row name a key that will last."""
        row = self.row(scopes.to_write(self._connection, wanted).scope, id)
        expires_at = time.time() + ttl
        if row.redis_key or self._store.settings.redis_url:
            _server(self._store)  # Raises if there is none to use.
            prefix = f"graphmem:{meta.get(self._connection, 'store_id')}:{row.scope_key}:"
            key = row.redis_key or prefix + secrets.token_hex(16)
            row = replace(row, expires_at=expires_at + _ROW_OUTLIVES_KEY, redis_key=key)
        else:
            row = replace(row, expires_at=expires_at, entries=change.applied_to(row.entries))
        self._put(row)
        # This locks other scopes' rows, so the transaction must wait for nothing after it.
        address = sessions.c.scope_key, sessions.c.session_id
        expired = select(*address).where(sessions.c.expires_at <= time.time()).limit(100)
        unclaimed = expired.with_for_update(skip_locked=True)
        self._connection.execute(sessions.delete().where(tuple_(*address).in_(unclaimed)))
        return row

    def drop_moved(self, scope: Scope, id: str, moved: Entries) -> None:
        """Drop from a row the entries that Redis now has. A restore may have added others since."""
        row = self.row(scope, id)
        self._put(replace(row, entries={name: e for name, e in row.entries.items() if name not in moved}))

    def remove(self, scope: Scope, id: str | None = None) -> None:
        """Remove one session or all of a scope's. `sweep` then deletes their Redis keys."""
        which = _address(scope.node_set, id)
        for row in self._rows(which):
            if row.redis_key:
                self._put(_Row(_TOMBSTONE + row.scope_key, row.redis_key, row.expires_at, {}, row.redis_key))
        self._connection.execute(sessions.delete().where(which))

    def rewrite(self, scope: Scope, changed: Callable[[Entries], Entries]) -> None:
        """Replace entries in the rows of a scope's sessions, and drop the rows that have expired."""
        own = _address(scope.node_set)
        self._connection.execute(sessions.delete().where(own, sessions.c.expires_at <= time.time()))
        for row in self._rows(own):
            if entries := changed(row.entries):
                self._put(replace(row, entries=row.entries | entries))

    def dump(self, scope: Scope) -> Iterator[Record]:
        """A scope's sessions, for a snapshot or a backup."""
        for row in self._rows(_address(scope.node_set)):
            if entries := _entries(self._store, row, self._fetched):
                state = {"session": row.session_id, "expires_at": row.expires_at, "entries": entries}
                yield {"type": "session", "scope": scope.to_json(), **state}

    def load(self, records: Iterable[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
        """Merge in the session records, under anything newer, and pass the other records on.

        They go to the ledger, so that a restore is one transaction. Their next change takes them to Redis.
        """
        for record in records:
            if record["type"] != "session":
                yield record
            elif record["expires_at"] > time.time():
                row = self.row(scope_of(record), record["session"])
                entries = from_json(record["entries"]) | row.entries
                self._put(replace(row, expires_at=max(row.expires_at, record["expires_at"]), entries=entries))

    def tombstones(self, scope: Scope | None = None) -> list[str]:
        """The Redis keys that are still to be deleted, of one scope or of all."""
        which = _address(_TOMBSTONE + scope.node_set) if scope else _IS_TOMBSTONE
        return [row.redis_key for row in self._rows(which) if row.redis_key]

    def redis_keys(self, scope: Scope | None) -> list[str]:
        which = _address(scope.node_set) if scope else ~_IS_TOMBSTONE
        return [row.redis_key for row in self._rows(which) if row.redis_key]

    @cached_property
    def _here(self) -> dict[str, str]:
        """What tells this store from its copies. A rename or a fail-over keeps the `identity`."""
        if self._store.settings.database_url:
            return {"identity": self._connection.exec_driver_sql(_POSTGRES_IDENTITY).scalar_one()}
        marker = (self._store.settings.root / MARKER).stat()
        return {"identity": f"{marker.st_dev}/{marker.st_ino}", "root": str(self._store.settings.root)}

    def _is_here(self, maker: dict[str, str]) -> bool:
        """A copy of a store has the original's rows, and must leave its Redis keys alone."""
        if maker["identity"] == self._here["identity"]:
            return True
        if "root" not in maker or "root" not in self._here:
            return False
        # Mounted anew in the same place, or moved to another disk.
        return maker["root"] == self._here["root"] or not Path(maker["root"], MARKER).exists()

    def _rows(self, which: ColumnElement[bool]) -> Iterator[_Row]:
        live = select(sessions).where(which, sessions.c.expires_at > time.time())
        for row in self._connection.execute(live).all():
            state = json.loads(row.state)
            key = state["redis_key"] if "redis_key" in state and self._is_here(state["made_by"]) else None
            yield _Row(row.scope_key, row.session_id, row.expires_at, from_json(state["entries"]), key)

    def _put(self, row: _Row) -> None:
        state: dict[str, Any] = {"entries": row.entries}
        if row.redis_key:
            state |= {"redis_key": row.redis_key, "made_by": self._here}
        values = {"expires_at": row.expires_at, "state": json.dumps(state, ensure_ascii=False)}
        update = sessions.update().where(_address(row.scope_key, row.session_id))
        if not self._connection.execute(update, values).rowcount:
            address = {"scope_key": row.scope_key, "session_id": row.session_id}
            self._connection.execute(sessions.insert(), address | values)


def read(store: Store, wanted: ScopeLike, id: str) -> Entries:
    with store.database.read() as connection:
        scopes.find(connection, wanted)  # A wrong name must not read as an empty session.
        row = SessionRows(store, connection).row(scopes.named(wanted), id)
    return _entries(store, row, {})


def _entries(store: Store, row: _Row, fetched: Fetched) -> Entries:
    if not (key := row.redis_key):
        return row.entries
    return row.entries | (fetched[key] if key in fetched else _server(store).read(key))


def apply(store: Store, wanted: ScopeLike, id: str, change: Change, ttl: float) -> None:
    scope, database = scopes.named(wanted), store.database
    with database.sessions(scope):
        with database.read() as connection:
            row = SessionRows(store, connection).row(scope, id)
        if not row.redis_key or row.expires_at < time.time() + ttl:
            # The key is committed before Redis has it, so that an erasure knows of it.
            with database.write(scope) as connection:
                row = SessionRows(store, connection).change(wanted, id, change, ttl)
        if row.redis_key:
            _server(store).write(row.redis_key, change, ttl=ttl, older=row.entries)
            if row.entries:
                with database.write(scope) as connection:
                    SessionRows(store, connection).drop_moved(scope, id, row.entries)


@contextmanager
def frozen(store: Store, scope: Scope | None) -> Iterator[Fetched]:
    """Keep sessions from changing, and fetch them from Redis for a write that will save and remove them."""
    with store.database.sessions(scope):
        with store.database.read() as connection:
            keys = SessionRows(store, connection).redis_keys(scope)
        yield {key: _server(store).read(key) for key in keys}


def rewrite_in_redis(store: Store, fetched: Fetched, changed: Callable[[Entries], Entries]) -> None:
    for key, held in fetched.items():
        _server(store).rewrite(key, changed(held))


def sweep(store: Store, scope: Scope | None = None) -> None:
    """Delete the Redis keys of removed sessions, and then their tombstones."""
    with store.database.read() as connection:
        keys = SessionRows(store, connection).tombstones(scope)
    if keys:
        _server(store).delete(keys)
        with store.database.write(scope) as connection:
            for some in batches(keys):
                connection.execute(sessions.delete().where(_IS_TOMBSTONE, sessions.c.session_id.in_(some)))


def sweep_or_warn(store: Store, scope: Scope | None = None) -> None:
    """For work that has succeeded whether or not Redis is up."""
    try:
        sweep(store, scope)
    except GraphMemoryError as error:
        _log.warning("Removed sessions stay in Redis until `graphmem build` or their expiry. %s", error)


def _address(scope_key: str, id: str | None = None) -> ColumnElement[bool]:
    in_scope = sessions.c.scope_key == scope_key
    return in_scope if id is None else in_scope & (sessions.c.session_id == id)


def _server(store: Store) -> RedisServer:
    if not store.settings.redis_url:
        raise ConfigurationError(
            "This store keeps sessions in Redis, but GRAPHMEM_REDIS_URL is not set here. Set it and retry."
        )
    if store not in _servers:
        server = _servers[store] = RedisServer(store.settings)
        weakref.finalize(store, server.close)
    return _servers[store]
