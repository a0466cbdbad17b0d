"""Who is acting, and what a token for `graphmem serve` allows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from graphmem.errors import InvalidInputError
from graphmem.scope import MAX_NAME, Scope


class Author(NamedTuple):
    """As the ledger's columns have it. `author_key` tells a user from their namesake in another tenant."""

    author: str | None = None
    author_key: str | None = None

    @classmethod
    def of(cls, who: Scope | str | None) -> Author:
        if who is None:
            return cls()
        if isinstance(who, Scope) and who.private:
            return cls(who.name, who.node_set)
        try:
            return cls(Scope.user(who).name)  # type: ignore[arg-type]
        except InvalidInputError:
            raise InvalidInputError(
                f"An author is Scope.user(id), or a name of 1 to {MAX_NAME} printable characters."
            ) from None

    def may_be(self, user: Scope) -> bool:
        return user.private and self.author == user.name and self.author_key in (None, user.node_set)


_acting: ContextVar[Author] = ContextVar("graphmem_author")


@contextmanager
def acting_as(author: Scope | str | None) -> Iterator[None]:
    """What this task or thread saves and changes within the block has this author, also through tools."""
    entered = _acting.set(acting() if author is None else Author.of(author))
    try:
        yield
    finally:
        _acting.reset(entered)


def acting() -> Author:
    return _acting.get(Author())


@dataclass(frozen=True, kw_only=True)
class Rights:
    """`reads` and `writes` are shared scopes. A scope that may be written may be read."""

    user: Scope | None = None
    backend: bool = False
    """It may act for any user of its `tenant` and `app`."""
    tenant: str | None = None
    app: str | None = None
    reads: tuple[Scope, ...] = ()
    writes: tuple[Scope, ...] = ()
    read_only: bool = False


@dataclass(frozen=True, kw_only=True)
class Token:
    """A token as the store knows it. That is never enough to use it."""

    id: str
    name: str | None
    holder: str
    """Whose it is, in words."""
    rights: Rights
    created_at: datetime
    expires_at: datetime | None
