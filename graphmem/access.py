"""What a token for `graphmem serve` allows."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from graphmem.scope import Scope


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
