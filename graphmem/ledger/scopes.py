"""Finding and creating scopes. A wrong name is an error here, never an empty result."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from sqlalchemy import Connection, Row, bindparam, select

from graphmem.errors import AmbiguousScopeError, InvalidInputError, RenamedScopeError, UnknownScopeError
from graphmem.ledger.schema import former_names, packed_scopes, scopes
from graphmem.privacy import policy_for
from graphmem.scope import Scope

ScopeLike: TypeAlias = Scope | str
Scopes: TypeAlias = ScopeLike | Iterable[ScopeLike] | None

_BY_KEY = select(scopes).where(scopes.c.key == bindparam("key"))
_SHARED = select(scopes).where(scopes.c.private.is_(False)).order_by(scopes.c.id)


@dataclass(frozen=True)
class StoredScope:
    id: int
    scope: Scope
    privacy: dict[str, str]
    revision: int
    epoch: int
    multilingual: bool

    @property
    def policy(self) -> dict[str, str]:
        """What the privacy screen does with each category here."""
        return policy_for(self.scope.private, self.privacy)


def _stored(row: Row[Any]) -> StoredScope:
    scope = Scope(row.name, private=row.private, tenant=row.tenant, app=row.app, exact=row.private)
    return StoredScope(row.id, scope, json.loads(row.privacy), row.revision, row.epoch, row.multilingual)


def named(scope: object) -> Scope:
    """A plain string stands for the shared scope of that name."""
    if isinstance(scope, str):
        return Scope(scope)
    if not isinstance(scope, Scope):
        raise InvalidInputError(
            f"scope must be a Scope or a shared scope's name, not {type(scope).__name__}. "
            'For example: scope=Scope("notes") or scope=Scope.user("user-id").'
        )
    return scope


def listed(wanted: Scopes) -> list[Scope] | None:
    """One scope or several as a list. None stays None."""
    if wanted is None:
        return None
    if isinstance(wanted, str) or not isinstance(wanted, Iterable):
        return [named(wanted)]
    if not (found := [named(scope) for scope in wanted]):
        raise InvalidInputError("The list of scopes is empty. Name a scope, or omit it for every shared one.")
    return list(dict.fromkeys(found))


def by_key(connection: Connection, key: str) -> StoredScope | None:
    row = connection.execute(_BY_KEY, {"key": key}).first()
    return _stored(row) if row else None


def by_id(connection: Connection, id: int) -> StoredScope | None:
    row = connection.execute(select(scopes).where(scopes.c.id == id)).first()
    return _stored(row) if row else None


def shared(connection: Connection) -> list[StoredScope]:
    return [_stored(row) for row in connection.execute(_SHARED)]


def every(connection: Connection, wanted: Scopes = None) -> list[StoredScope]:
    """The named scopes, or else all of them, private ones included."""
    if wanted is not None:
        return to_read(connection, wanted)
    return [_stored(row) for row in connection.execute(select(scopes).order_by(scopes.c.id))]


def to_read(connection: Connection, wanted: Scopes) -> list[StoredScope]:
    """The named scopes, or else every shared one. A user with no memories yet is left out."""
    if wanted is None:
        return shared(connection)
    found = []
    for scope in listed(wanted) or ():
        if stored := find(connection, scope):
            found.append(stored)
        elif not scope.private:
            raise _unknown(connection, scope)
    return found


def find(connection: Connection, wanted: ScopeLike) -> StoredScope | None:
    """The scope's row, or None if a write to it would create one."""
    scope = named(wanted)
    if stored := by_key(connection, scope.node_set):
        return stored
    refuse_former_name(connection, scope)
    twins = select(scopes.c.id).where(scopes.c.caseless_key == scope.caseless_key)
    if scope.private and not scope.exact and connection.scalar(twins):
        raise AmbiguousScopeError(
            "This user id differs from an existing one only by letter case. Check its spelling, or pass "
            "exact=True (--exact) if these really are two users."
        )
    if isinstance(wanted, str):
        raise _unknown(connection, scope)
    return None


def refuse_former_name(connection: Connection, scope: Scope) -> None:
    if new := renamed_to(connection, scope):
        raise RenamedScopeError(
            f"{scope!r} has been renamed: use {new!r}. To start afresh under the old name, "
            "first call free_name, or run `graphmem free-name`.",
            new,
        )


def renamed_to(connection: Connection, old: Scope) -> Scope | None:
    row = connection.execute(select(scopes).join(former_names).filter_by(key=old.node_set)).first()
    return _stored(row).scope if row else None


def to_write(connection: Connection, wanted: ScopeLike) -> StoredScope:
    """The scope's row. A `Scope` object creates it; a plain string must name an existing one."""
    if stored := find(connection, wanted):
        return stored
    scope = named(wanted)
    insert = scopes.insert().values(key=scope.node_set, caseless_key=scope.caseless_key, **scope.to_json())
    return _stored(connection.execute(insert.returning(scopes)).one())


def set_privacy(connection: Connection, scope_id: int, chosen: dict[str, str]) -> None:
    connection.execute(scopes.update().filter_by(id=scope_id).values(privacy=json.dumps(chosen)))


def next_revision(connection: Connection, scope_id: int) -> int:
    """The number with which to stamp changed versions, so that readers fetch them."""
    bump = scopes.update().filter_by(id=scope_id).values(revision=scopes.c.revision + 1)
    if (revision := connection.scalar(bump.returning(scopes.c.revision))) is None:
        raise UnknownScopeError("The scope was renamed or erased meanwhile. Nothing was changed.")
    return int(revision)


def next_epoch(connection: Connection, scope_id: int) -> None:
    """Make readers load the scope afresh."""
    connection.execute(scopes.update().filter_by(id=scope_id).values(epoch=scopes.c.epoch + 1))
    connection.execute(packed_scopes.delete().where(packed_scopes.c.scope_id == scope_id))


def _unknown(connection: Connection, scope: Scope) -> UnknownScopeError:
    names = {stored.scope.name.casefold(): stored.scope.name for stored in shared(connection)}
    typed = scope.name.casefold()
    nearest = difflib.get_close_matches(typed, names, n=3, cutoff=0.5)
    nearest += [name for name in names if name not in nearest and (typed in name or name in typed)]
    if nearest:
        hint = f"Did you mean {' or '.join(repr(names[name]) for name in nearest[:3])}?"
    elif names:
        hint = f"There are: {', '.join(map(repr, list(names.values())[:8]))}{', ...' * (len(names) > 8)}."
    else:
        hint = "This store has no shared scopes yet; `graphmem doctor` shows which root it is."
    return UnknownScopeError(
        f"There is no shared scope named {scope.name!r}. {hint} "
        f"To create it, save with Scope({scope.name!r}), or with --create on the command line."
    )
