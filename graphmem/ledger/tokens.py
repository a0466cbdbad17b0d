"""Tokens, kept as digests. A user's id travels in the token itself, so that erasing them leaves none here."""

from __future__ import annotations

import base64
import hashlib
import hmac
import json
import re
import secrets
import time
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, select, true

from graphmem.access import Rights, Token
from graphmem.errors import InvalidInputError
from graphmem.ledger import audit, inputs, scopes
from graphmem.ledger.schema import tokens
from graphmem.ledger.store import Store
from graphmem.scope import Scope

# Its id, its secret, and its user's id.
_FORM = re.compile(r"gm_([0-9a-f]{12})_[0-9a-f]{64}_([\w-]{0,4000})", re.ASCII)
_BY_ID = select(tokens).where(tokens.c.id == bindparam("id"))


def create(store: Store, rights: Rights, name: str | None, ttl: inputs.Duration | None) -> str:
    _check(rights)
    user, id, now = rights.user, secrets.token_hex(6), time.time()
    claim = base64.urlsafe_b64encode(user.name.encode() if user else b"").decode().rstrip("=")
    token = f"gm_{id}_{secrets.token_hex(32)}_{claim}"
    kept = {
        "backend": rights.backend,
        "tenant": user.tenant if user else rights.tenant,
        "app": user.app if user else rights.app,
        "reads": [scope.name for scope in rights.reads],
        "writes": [scope.name for scope in rights.writes],
        "read_only": rights.read_only,
    }
    row = {
        "id": id,
        "digest": _digest(token),
        "name": None if name is None else inputs.label(name, "The token's name"),
        "user_key": user and user.node_set,
        "rights": json.dumps(kept, ensure_ascii=False),
        "created_at": now,
        "expires_at": None if ttl is None else now + inputs.duration(ttl),
    }
    with store.database.write() as connection:
        for scope in (*([user] if user else []), *rights.reads, *rights.writes):
            scopes.to_write(connection, scope)
        connection.execute(tokens.insert(), row)
        audit.log(connection, "create token", user, 0, id)
    return token


def check(store: Store, token: str) -> Token | None:
    """None for a token that is unknown, altered, revoked or expired."""
    if not (form := _FORM.fullmatch(token)):
        return None
    with store.database.read() as connection:
        row = connection.execute(_BY_ID, {"id": form[1]}).first()
        if row is None or not hmac.compare_digest(row.digest, _digest(token)):
            return None
        if row.expires_at is not None and row.expires_at <= time.time():
            return None
        found = _token(row, base64.urlsafe_b64decode(form[2] + "==").decode())
        if found.rights.user is None or found.rights.user.node_set == row.user_key:
            return found
        renamed = scopes.by_key(connection, row.user_key)
    return _token(row, renamed.scope.name) if renamed else None


def listed(store: Store) -> list[Token]:
    with store.database.read() as connection:
        rows = connection.execute(select(tokens).order_by(tokens.c.created_at)).all()
        users = [row.user_key and scopes.by_key(connection, row.user_key) for row in rows]
    return [_token(row, stored.scope.name if stored else "") for row, stored in zip(rows, users, strict=True)]


def revoke(store: Store, which: str) -> None:
    """By its id, or by the token itself."""
    form = _FORM.fullmatch(inputs.text(which, "The token's id", 5000))
    with store.database.write() as connection:
        if not _revoke(connection, tokens.c.id == (form[1] if form else which)):
            raise InvalidInputError("There is no such token. `graphmem token list` gives the ids.")


def _revoke(connection: Connection, which: ColumnElement[bool]) -> bool:
    rows = connection.execute(tokens.delete().where(which).returning(tokens)).all()
    for row in rows:
        audit.log(connection, "revoke token", row.user_key and Scope.of_key(row.user_key), 0, row.id)
    return bool(rows)


def follow(connection: Connection, old: Scope, new: Scope, *, merge: bool) -> None:
    """Tokens follow a renamed scope. They lose a merged one, or they would gain access to the other."""
    own = tokens.c.user_key == old.node_set if old.private else true()
    for row in connection.execute(select(tokens).where(own)).all():
        rights, this = json.loads(row.rights), tokens.c.id == row.id
        if old.private:
            rights |= {"tenant": new.tenant, "app": new.app}
        for name in ("reads", "writes"):
            others = [each for each in rights[name] if Scope(each) != old]
            rights[name] = others if merge or others == rights[name] else [*others, new.name]
        is_left = rights["backend"] or rights["reads"] or rights["writes"] or row.user_key
        if (merge and old.private) or not is_left:
            _revoke(connection, this)
        else:
            user_key = new.node_set if old.private else row.user_key
            kept = json.dumps(rights, ensure_ascii=False)
            connection.execute(tokens.update().where(this).values(user_key=user_key, rights=kept))


def _check(rights: Rights) -> None:
    if rights.user and (rights.backend or not rights.user.private):
        raise InvalidInputError("A token is one user's (--user ID) or a back end's (--backend), not both.")
    if not (rights.user or rights.backend or rights.reads or rights.writes):
        raise InvalidInputError("Say what the token is for: --user ID, --backend or --scope NAME.")
    if not rights.backend and (rights.tenant is not None or rights.app is not None):
        raise InvalidInputError(
            "A tenant and an app belong to a user or a back end. Add --user ID or --backend."
        )
    if any(scope.private for scope in (*rights.reads, *rights.writes)):
        raise InvalidInputError("A token reads and writes no private scope but its user's.")
    if rights.read_only and rights.writes:
        raise InvalidInputError("A read-only token writes to no scope. Use --scope in place of --write-to.")
    Scope.user("any", tenant=rights.tenant, app=rights.app)  # Checks those two.


def _token(row: Row[Any], user: str) -> Token:
    kept = json.loads(row.rights)
    rights = Rights(**kept | {name: tuple(map(Scope, kept[name])) for name in ("reads", "writes")})
    holder = "an erased user" if row.user_key else "shared scopes"
    if user:
        scope = Scope.user(user, tenant=rights.tenant, app=rights.app, exact=True)
        rights, holder = replace(rights, user=scope, tenant=None, app=None), str(scope)
    elif rights.backend:
        holder = ", ".join(
            ["a back end", *(f"{name} {kept[name]}" for name in ("tenant", "app") if kept[name])]
        )
    return Token(
        id=row.id,
        name=row.name,
        holder=holder,
        rights=rights,
        created_at=inputs.moment(row.created_at),
        expires_at=row.expires_at and inputs.moment(row.expires_at),
    )


def _digest(token: str) -> str:
    """The secret is 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()
