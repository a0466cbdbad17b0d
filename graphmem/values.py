"""What graphmem's calls return."""

from __future__ import annotations

import hashlib
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from graphmem.display import Displayed, Table
from graphmem.scope import Scope

T = TypeVar("T")
Kind: TypeAlias = Literal["semantic", "episodic", "procedural"]
KINDS: tuple[str, ...] = get_args(Kind)
State: TypeAlias = Literal["current", "superseded", "expired", "merged", "forgotten"]
_ORIGIN = ("Scope", "Date", "Source")
OnPending: TypeAlias = Literal["build", "raise", "stale"]
Tool: TypeAlias = Callable[..., Awaitable[str]]


@dataclass(frozen=True, kw_only=True)
class Memory:
    """One version of a memory. `id` is the same for all its versions."""

    id: str
    text: str
    scope: Scope
    key: str | None
    kind: Kind
    at: datetime
    recorded_at: datetime
    thread: str | None
    speaker: str | None
    expires_at: datetime | None
    pinned: bool
    metadata: Mapping[str, Any] = field(hash=False)
    source: str | None
    state: State
    closed_at: datetime | None
    """When this version stopped being current."""
    build: Literal["pending", "ready", "failed"]
    version: str = ""
    """For `update(if_version=...)`. It changes with the text and with each field that `update` sets."""
    author: str | None = None
    """Who wrote this version, as a token or the caller's code said."""


@dataclass(frozen=True, kw_only=True)
class Saved(Memory):
    """A memory, with what saving it did."""

    outcome: str
    """added, updated or unchanged."""
    redacted: tuple[str, ...] = ()
    """The categories that the privacy screen removed."""


class Remembered(list[Saved]):
    """The exchanges that were saved. Others were `repeated` from before, or were `off_the_record`."""

    def __init__(self, saved: Iterable[Saved] = (), *, repeated: int = 0, off_the_record: int = 0) -> None:
        super().__init__(saved)
        self.repeated = repeated
        self.off_the_record = off_the_record


@dataclass(frozen=True, kw_only=True)
class Hit(Memory):
    """A memory that a search found."""

    score: float
    via: tuple[str, ...]
    """Why it was found."""
    path: tuple[str, ...] = ()
    """The entities along which the graph reached it."""
    excerpt: str
    """The part that matched: all of a short memory."""
    relevant: bool = True
    """False when it is merely the least bad."""


class Results(list[T], Displayed):
    """What a read found. `pending` and `failed` count the memories that it could not see."""

    def __init__(self, found: Iterable[T] = (), *, pending: int = 0, failed: int = 0) -> None:
        super().__init__(found)
        self.pending = pending
        self.failed = failed


class Hits(Results[Hit]):
    """Hits, best first."""

    def _table(self) -> Table:
        rows = [(f"{h.score:.2f}", h.excerpt, *_origin(h), "\n".join(h.via)) for h in self]
        notes = unbuilt_notes(self.pending, self.failed) or ([] if self else ["No memories."])
        return Table(("Score", "Memory", *_ORIGIN, "Found by"), rows, notes)


@dataclass(frozen=True)
class Statement:
    """Something lasting that a user said about themselves, from the memory `memory_id`."""

    text: str
    at: datetime
    memory_id: str
    current: bool
    """False once an LLM has found it replaced by a later statement."""
    standing: bool
    """A constraint or a standing instruction, which every context gets."""
    speaker: str | None = None
    quote: str | None = None
    """If an LLM distilled it, the user's words that support it. Otherwise `text` is their own words."""
    id: str = ""
    """For `get`, `update`, `pin`, `forget` and `erase`."""
    pinned: bool = False
    version: str = ""
    """For `update(if_version=...)`."""


class Profile(Results[Statement]):
    """Standing statements, then the others, then replaced ones; each group oldest first."""

    def _table(self) -> Table:
        kinds = ["replaced" if not each.current else "standing" if each.standing else "" for each in self]
        rows = [(each.at.date(), kind, each.id, each.text) for each, kind in zip(self, kinds, strict=True)]
        notes = unbuilt_notes(self.pending, self.failed) or ([] if self else ["Nothing lasting is known."])
        return Table(("Date", "Kind", "Id", "Statement"), rows, notes)


class Page(list[Memory], Displayed):
    """One page of memories. `next_offset` is None on the last."""

    def __init__(self, memories: Iterable[Memory], *, total: int, next_offset: int | None) -> None:
        super().__init__(memories)
        self.total = total
        self.next_offset = next_offset

    def _table(self) -> Table:
        rows = [(m.id, m.text, *_origin(m), m.kind) for m in self]
        more = f" The next page starts at offset {self.next_offset}." if self.next_offset else ""
        return Table(("Id", "Memory", *_ORIGIN, "Kind"), rows, [f"{len(self)} of {self.total}.{more}"])


@dataclass(frozen=True)
class Usage:
    """Tokens that hosted models reported."""

    input_tokens: int = 0
    output_tokens: int = 0
    embedding_tokens: int = 0


@dataclass(frozen=True)
class Reply(Displayed):
    """Prompt-ready `context`, the `hits` in it, and an `answer` when an LLM is configured."""

    context: str
    hits: Hits
    answer: str | None = None
    usage: Usage = Usage()

    @property
    def sources(self) -> Hits:
        return self.hits

    @property
    def pending(self) -> int:
        return self.hits.pending

    @property
    def failed(self) -> int:
        return self.hits.failed

    def _table(self) -> Table:
        sources = self.hits._table()
        return Table(sources.columns, sources.rows, [*filter(None, [self.answer]), *sources.notes])


@dataclass(frozen=True)
class Failure:
    """A memory that did not build, and why."""

    id: str
    key: str | None
    scope: Scope
    cause: str

    def __str__(self) -> str:
        name = f"{self.id} (key {self.key!r})" if self.key else self.id
        return f"{name}: {self.cause}"


@dataclass(frozen=True)
class ScopeStatus:
    scope: Scope
    ready: int
    pending: int
    failed: int


@dataclass(frozen=True)
class Status(Displayed):
    """How many current memories are searchable, and how many versions await a build or failed one."""

    root: Path
    ready: int
    pending: int
    failed: int
    scopes: tuple[ScopeStatus, ...]
    failures: tuple[Failure, ...]

    def _table(self) -> Table:
        counts = [(each.scope, each.ready, each.pending, each.failed) for each in self.scopes]
        total = f"{self.ready} ready, {self.pending} pending, {self.failed} failed, in {self.root}"
        return Table(("Scope", "Ready", "Pending", "Failed"), counts, [total, *map(str, self.failures)])


@dataclass(frozen=True)
class Progress:
    done: int
    total: int


@dataclass(frozen=True)
class BuildReport:
    built: int
    usage: Usage = Usage()


@dataclass(frozen=True)
class Snapshot:
    """What a reset removed. `scope` is None when it was the whole store."""

    id: str
    at: datetime
    scope: Scope | None
    memories: int


@dataclass(frozen=True)
class AuditEntry:
    """Something that was done to the store. It holds no content, and names a user only as an `author`."""

    at: datetime
    action: str
    scope: str | None
    memories: int
    subject: str | None
    """The id of the memory, snapshot or token, or a scope's former key."""
    author: str | None = None


@dataclass(frozen=True)
class Purged:
    """How many memories or statements, snapshots and sessions went, or would go."""

    expired: int
    forgotten: int
    snapshots: int
    sessions: int = 0

    def __str__(self) -> str:
        others = f"{counted(self.snapshots, 'snapshot')}, {counted(self.sessions, 'session')}"
        return f"{self.expired:,} expired, {self.forgotten:,} forgotten, {others}"


@dataclass(frozen=True)
class Health:
    """The whole store's backlog."""

    pending: int
    failed: int
    oldest_pending_seconds: float


def version_of(*state: object) -> str:
    return hashlib.blake2b(repr(state).encode(), digest_size=8).hexdigest()


def counted(number: int, noun: str = "memory") -> str:
    """For messages: "1 memory", "2,000 memories"."""
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def unbuilt_notes(pending: int, failed: int) -> list[str]:
    notes = {"still being built": pending, "failed to build": failed}
    return [
        f"Not searched: {counted(number, 'saved memory')} {state}."
        for state, number in notes.items()
        if number
    ]


def _origin(memory: Memory) -> tuple[object, ...]:
    return memory.scope, memory.at.date(), memory.source or ""


def to_json(value: Any) -> Any:
    """Any of these values as plain JSON data."""
    if value is None or isinstance(value, (str, int, float)):  # Most are, and the tests below are slow.
        return value
    if isinstance(value, Scope | Path):
        return str(value)
    if isinstance(value, datetime):
        return value.isoformat()
    if is_dataclass(value):
        return {entry.name: to_json(getattr(value, entry.name)) for entry in fields(value)}
    if isinstance(value, Mapping):
        return {name: to_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return value
