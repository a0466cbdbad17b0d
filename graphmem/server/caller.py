"""The identity guard over HTTP: the token says whose memory a request may use, and its body cannot."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from graphmem import InvalidInputError, Rights, Scope, Token

USER_HEADER = "X-Graphmem-User"
ME = "@me"
"""Among a request's scopes, the user's own."""


class Refusal(Exception):
    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


class OtherScope(Refusal):
    def __init__(self, scope: Scope) -> None:
        super().__init__(403, "This token is not for that scope. GET /v1/me lists those that it is for.")
        self.scope = scope


@dataclass(frozen=True)
class Caller:
    rights: Rights
    user: Scope | None
    token_id: str

    @classmethod
    def of(cls, token: Token, headers: Mapping[str, str]) -> Caller:
        return cls(token.rights, _user(token.rights, headers), token.id)

    @property
    def author(self) -> Scope | str:
        return self.user or f"token:{self.token_id}"

    def may_know(self, scope: Scope) -> bool:
        if not (scope.private and self.rights.backend and self.user):
            return scope in self.readable
        return (scope.tenant, scope.app) == (self.user.tenant, self.user.app)

    @property
    def shared(self) -> list[Scope]:
        return list(dict.fromkeys([*self.rights.reads, *self.rights.writes]))

    @property
    def readable(self) -> list[Scope]:
        return [*([self.user] if self.user else []), *self.shared]

    @property
    def writable(self) -> list[Scope]:
        return [] if self.rights.read_only else [*([self.user] if self.user else []), *self.rights.writes]

    def own(self) -> Scope:
        if self.user is None:
            fix = (
                f"Name the user in the header {USER_HEADER}" if self.rights.backend else "Use a user's token"
            )
            raise Refusal(403, f"This request is about a user, and has none. {fix}.")
        return self.user

    def to_read(self, names: str | Sequence[str] | None) -> list[Scope]:
        """Never an empty list, or None, which would mean every shared scope."""
        if names is None:
            return self.readable or [self.own()]
        if not names:
            raise InvalidInputError("`scope` is empty. Name a scope, or leave it out.")
        return [self._named(name) for name in ([names] if isinstance(names, str) else names)]

    def to_write(self, name: str | None) -> Scope:
        if name is not None:
            return self.check_write(self._named(name))
        if self.user or self.rights.backend:  # A missing header must not make a user's words shared.
            return self.check_write(self.own())
        if len(self.writable) > 1:
            raise InvalidInputError(f"Say where, with `scope`: {', '.join(map(str, self.writable))}.")
        return self.check_write((self.writable or self.readable)[0])

    def check_write(self, scope: Scope) -> Scope:
        if scope not in self.writable:
            raise Refusal(403, "This token may read that scope, but not change it.")
        return scope

    def _named(self, name: str) -> Scope:
        """A scope that is not the token's is refused alike whether it exists or not."""
        if name == ME or (self.user and name == str(self.user)):
            return self.own()
        if Scope(name) not in self.shared:
            raise OtherScope(Scope(name))
        return Scope(name)


def _user(rights: Rights, headers: Mapping[str, str]) -> Scope | None:
    """The token's own user, or the one that a back end names."""
    name, tenant, app = (_header(headers, f"X-Graphmem-{part}") for part in ("User", "Tenant", "App"))
    if not rights.backend:
        own = (rights.user.name, rights.user.tenant, rights.user.app) if rights.user else (None, None, None)
        if any(given not in (None, known) for given, known in zip((name, tenant, app), own, strict=True)):
            raise Refusal(403, "Only a back end's token may name a user, a tenant or an app in a header.")
        return rights.user
    # A tenant's back end may name any of its apps, and an app's any of its tenants.
    is_bounded = rights.tenant is not None or rights.app is not None
    for given, known in ((tenant, rights.tenant), (app, rights.app)):
        if given not in (None, known) and (known is not None or not is_bounded):
            raise Refusal(403, "This token acts only for the users of its own tenant and app.")
    return None if name is None else Scope.user(name, tenant=rights.tenant or tenant, app=rights.app or app)


def _header(headers: Mapping[str, str], name: str) -> str | None:
    if (value := headers.get(name)) is None:
        return None
    try:
        return unquote_to_bytes(value.encode("latin-1")).decode()
    except UnicodeError:
        raise InvalidInputError(f"{name} must be UTF-8, percent-encoded as by encodeURIComponent.") from None
