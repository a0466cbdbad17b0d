"""What the calls return. The fields are the library's, except that a result's `scope` is text."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict


@dataclass(frozen=True)
class Scope:
    """`Scope(name)` is shared. `Scope.user(id)` is the user for whom a back end's token acts."""

    name: str
    private: bool = field(default=False, kw_only=True)
    tenant: str | None = field(default=None, kw_only=True)
    app: str | None = field(default=None, kw_only=True)

    @classmethod
    def user(cls, id: str, *, tenant: str | None = None, app: str | None = None) -> Scope:
        return cls(id, private=True, tenant=tenant, app=app)


class _Value(BaseModel):
    """A field that a newer server adds is ignored."""

    model_config = ConfigDict(frozen=True)


class Memory(_Value):
    """One version of a memory. `id` is the same for all its versions."""

    id: str
    text: str
    scope: str
    key: str | None
    kind: str
    at: datetime
    recorded_at: datetime
    thread: str | None
    speaker: str | None
    expires_at: datetime | None
    pinned: bool
    metadata: dict[str, Any]
    source: str | None
    state: str
    closed_at: datetime | None
    build: str
    version: str
    author: str | None


class Saved(Memory):
    outcome: str
    redacted: tuple[str, ...]


class Hit(Memory):
    score: float
    via: tuple[str, ...]
    path: tuple[str, ...]
    excerpt: str
    relevant: bool


class Statement(_Value):
    """Something lasting that a user said about themselves."""

    id: str
    text: str
    at: datetime
    memory_id: str
    current: bool
    standing: bool
    speaker: str | None
    quote: str | None
    pinned: bool
    version: str


class Edge(_Value):
    """A relation, or a step of a path."""

    source: str
    label: str
    target: str
    memories: tuple[Memory, ...]
    quote: str
    basis: str
    replaced: bool
    replaced_by: Memory | None


class _Entity(_Value):
    name: str
    type: str
    also: tuple[str, ...]


class Node(_Entity):
    relations: tuple[Edge, ...]
    memories: tuple[Memory, ...]
    pending: int
    failed: int


class NodeSummary(_Entity):
    relation_count: int
    memory_count: int


class Me(_Value):
    """Whose a token is, and its shared scopes."""

    user: str | None
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    read_only: bool


class _Unbuilt:
    """With counts of the memories that the read could not see."""

    pending: int
    failed: int


class _Paged:
    total: int
    next_offset: int | None


class Remembered(list[Saved]):
    repeated: int
    off_the_record: int


class Hits(list[Hit], _Unbuilt):
    """The best first."""


class Profile(list[Statement], _Unbuilt):
    """Standing statements first."""


class Page(list[Memory], _Paged):
    """The latest first."""


class Nodes(list[NodeSummary], _Unbuilt, _Paged):
    """The most mentioned first."""


class Steps(list[Edge], _Unbuilt):
    """From the path's start. It is empty if nothing connects its ends."""
