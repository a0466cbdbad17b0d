"""Reading memories and their counts from the ledger."""

from __future__ import annotations

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, func, or_, select

from graphmem import privacy, validity
from graphmem.errors import InvalidInputError, StaleVersionError
from graphmem.ledger import inputs
from graphmem.ledger.inputs import When, moment
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.scope import Scope
from graphmem.stretches import Stretch, statement_id
from graphmem.values import KINDS, Failure, Memory, Page, ScopeStatus, version_of

T = TypeVar("T")
STATES = ("current", "superseded", "expired", "merged", "forgotten", "all")
_CONNECTIVES = {"and", "or", "not"}
_COMPARISONS = {"eq", "ne", "gt", "gte", "lt", "lte", "in", "nin", "contains", "icontains", "exists"}
IN_ORDER = (versions.c.at, versions.c.state == "current", versions.c.seq)
"""One memory's versions, oldest first. A text that was cut keeps its row, so `seq` alone would not do."""
_NOW: Any = bindparam(None, callable_=lambda: time.time(), type_=versions.c.expires_at.type)
PENDING = (
    (versions.c.build == "pending")
    & (versions.c.state != "forgotten")
    & validity.where_unexpired(versions.c, _NOW)
)
# Not `build = 'ready'`, which would make the planner use the index on `build`, and so read nearly all.
BUILT = versions.c.build.not_in(["pending", "failed"])
# A correction repairs a memory that failed to build, so only a current version counts as failed.
FAILED = (versions.c.build == "failed") & validity.where_current(versions.c, _NOW)
_LOCAL = versions.c.at + versions.c.utc_offset
_BY_SEQ = select(versions).where(versions.c.seq.in_(bindparam("seqs", expanding=True)))
_COUNTS = (
    select(versions.c.scope_id, versions.c.build, func.count())
    .where(versions.c.scope_id.in_(bindparam("scopes", expanding=True, literal_execute=True)))
    .group_by(versions.c.build, versions.c.scope_id)
)
_READY = _COUNTS.where(versions.c.build == "ready", validity.where_current(versions.c, _NOW))
_UNBUILT = _COUNTS.where(versions.c.build.in_(["pending", "failed"]), PENDING | FAILED)


def is_current(now: float) -> ColumnElement[bool]:
    return validity.where_current(versions.c, now)


def within(covered: Sequence[StoredScope]) -> ColumnElement[bool]:
    return in_scopes([stored.id for stored in covered])


def in_scopes(ids: Sequence[int]) -> ColumnElement[bool]:
    # Written out as numbers, since a store can have more scopes than a statement can have parameters.
    return versions.c.scope_id.in_(bindparam(None, list(ids), expanding=True, literal_execute=True))


def batches(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def memory_fields(row: Row[Any], scope: Scope) -> dict[str, Any]:
    """A row of `versions` as the fields of a `Memory`."""
    return {
        "id": row.memory_id,
        "text": row.text,
        "scope": scope,
        "key": row.key,
        "kind": row.kind,
        "at": moment(row.at, row.utc_offset),
        "recorded_at": moment(row.recorded_at),
        "thread": row.thread,
        "speaker": row.speaker,
        "expires_at": None if row.expires_at is None else moment(row.expires_at),
        "pinned": row.pinned,
        "metadata": json.loads(row.metadata),
        "source": row.source,
        "state": validity.state_of(row),
        "closed_at": None if row.closed_at is None else moment(row.closed_at),
        "build": row.build,
        "version": version(row),
        "author": row.author,
    }


def version(row: Row[Any]) -> str:
    return version_of(row.uid, row.kind, row.pinned, row.expires_at, row.source, row.metadata)


def statement_version(memory: Memory, stretch: Stretch) -> str:
    """A change to another statement of its memory leaves it as it is."""
    if not stretch.name:
        return memory.version
    return version_of(stretch.span.of(memory.text), stretch.pinned, stretch.at)


def check_version(found: str, wanted: str | None) -> None:
    if wanted is not None and inputs.text(wanted, "if_version", 200) != found:
        raise StaleVersionError(
            "It has changed since that version, so this change was not made. Get it again, and then decide."
        )


def by_seq(connection: Connection, seqs: Sequence[int]) -> dict[int, Row[Any]]:
    return {row.seq: row for some in batches(seqs) for row in connection.execute(_BY_SEQ, {"seqs": some})}


def in_family(memory_id: str) -> ColumnElement[bool]:
    """A memory's versions, and those of the duplicates merged into it."""
    return or_(versions.c.memory_id == memory_id, versions.c.merged_into == memory_id)


def family(connection: Connection, memory_id: str) -> Sequence[Row[Any]]:
    return connection.execute(select(versions).where(in_family(memory_id)).order_by(*IN_ORDER)).all()


def _counts(connection: Connection, query: Select[Any], covered: Sequence[StoredScope]) -> Sequence[Row[Any]]:
    return connection.execute(query, {"scopes": [stored.id for stored in covered]}).all()


def unbuilt(connection: Connection, covered: Sequence[StoredScope]) -> Counter[str]:
    """How many versions are "pending" and how many "failed"."""
    totals: Counter[str] = Counter()
    for _, build, number in _counts(connection, _UNBUILT, covered):
        totals[build] += number
    return totals


def statuses(connection: Connection, covered: Sequence[StoredScope]) -> list[ScopeStatus]:
    counts = {stored.id: dict.fromkeys(("ready", "pending", "failed"), 0) for stored in covered}
    for query in (_READY, _UNBUILT):
        for scope_id, build, number in _counts(connection, query, covered):
            counts[scope_id][build] = number
    return [ScopeStatus(stored.scope, **counts[stored.id]) for stored in covered]


def failures(connection: Connection, covered: Sequence[StoredScope]) -> list[Failure]:
    names = {stored.id: stored.scope for stored in covered}
    rows = connection.execute(
        select(versions.c.memory_id, versions.c.key, versions.c.scope_id, versions.c.error)
        .where(FAILED, within(covered))
        .order_by(versions.c.seq)
    )
    return [Failure(row.memory_id, row.key, names[row.scope_id], row.error) for row in rows]


@dataclass(frozen=True)
class Filter:
    """Which memories to list."""

    kinds: frozenset[str] | None = None
    since: float | None = None
    until: float | None = None
    metadata: Mapping[str, Any] | None = None
    key: str | None = None
    key_prefix: str | None = None
    pinned: bool | None = None
    built: bool = False
    state: str = "current"
    days: tuple[bool, bool] = (False, False)
    """Whether `since` and `until` are bare dates, which mean each memory's own local day."""

    @classmethod
    def checked(
        cls,
        kind: str | Iterable[str] | None,
        since: When | None,
        until: When | None,
        metadata: Mapping[str, Any] | None,
        key: str | None,
        key_prefix: str | None,
        state: str = "current",
    ) -> Filter:
        return cls(
            inputs.choices(kind, "kind", KINDS),
            None if since is None else inputs.timestamp(since, "since"),
            None if until is None else inputs.timestamp(until, "until", end_of_day=True),
            None if metadata is None else inputs.metadata(metadata),
            None if key is None else inputs.label(key, "The key"),
            inputs.label(key_prefix, "key_prefix") if key_prefix else None,
            state=inputs.choice(state, "state", STATES),
            days=(inputs.is_day(since), inputs.is_day(until)),
        )

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.state == "current":
            yield is_current(time.time())
        elif self.state == "expired":
            yield (versions.c.state == "current") & ~is_current(time.time())
        elif self.state == "forgotten":
            yield (versions.c.state == "forgotten") & versions.c.listed_as.is_distinct_from("")
        elif self.state != "all":
            yield versions.c.state == self.state
        if self.kinds is not None:
            yield versions.c.kind.in_(self.kinds)
        if self.since is not None:
            yield (_LOCAL if self.days[0] else versions.c.at) >= self.since
        if self.until is not None:
            yield (_LOCAL if self.days[1] else versions.c.at) <= self.until
        if self.key is not None:
            yield versions.c.key == self.key
        if self.key_prefix:
            yield func.substr(versions.c.key, 1, len(self.key_prefix)) == self.key_prefix
        if self.pinned is not None:
            yield versions.c.pinned.is_(self.pinned)
        if self.built:
            yield versions.c.build == "ready"


def passing(connection: Connection, covered: Sequence[StoredScope], only: Filter) -> list[int]:
    """The versions that pass the filter, the latest first."""
    query = _latest_first(covered, only)
    if not (wanted := only.metadata):
        return list(connection.scalars(query))
    rows = connection.execute(query.add_columns(versions.c.metadata))
    if not (seqs := [row.seq for row in rows if _has(json.loads(row.metadata), wanted)]):
        _refuse_operators(wanted)
    return seqs


def _latest_first(covered: Sequence[StoredScope], only: Filter) -> Select[tuple[int]]:
    query = select(versions.c.seq).where(within(covered))
    if only.key and len(covered) == 1:  # The key was stored as the privacy screen left it.
        forms = [form(only.key, covered[0].policy).text for form in (privacy.screen_key, privacy.fixed_key)]
        query, only = query.where(versions.c.key.in_(forms)), replace(only, key=None)
    query = query.where(*only.conditions())
    return query.order_by(versions.c.at.desc(), versions.c.seq.desc())


def page(
    connection: Connection, covered: Sequence[StoredScope], only: Filter, limit: int, offset: int
) -> Page:
    if only.metadata:
        seqs = passing(connection, covered, only)
        total, seqs = len(seqs), seqs[offset : offset + limit]
    else:
        matching = _latest_first(covered, only)
        count = matching.with_only_columns(func.count(versions.c.seq)).order_by(None)
        total = connection.execute(count).scalar_one()
        wanted = matching.limit(min(limit, total)).offset(offset)
        seqs = list(connection.scalars(wanted)) if offset < total else []
    names = {stored.id: stored.scope for stored in covered}
    found = by_seq(connection, seqs)
    memories = [Memory(**memory_fields(found[seq], names[found[seq].scope_id])) for seq in seqs]
    if only.state == "forgotten":
        memories = [_as_forgotten(each, found[seq]) for each, seq in zip(memories, seqs, strict=True)]
    return Page(memories, total=total, next_offset=offset + limit if offset + limit < total else None)


def _as_forgotten(memory: Memory, row: Row[Any]) -> Memory:
    """The copy of a text from before a statement was cut out of it stands for that statement."""
    for each in json.loads(row.settled) if row.listed_as else ():
        if row.listed_as == statement_id(memory.id, each.get("name", "")):
            return replace(memory, id=row.listed_as, text=row.text[each["start"] : each["end"]])
    return memory


def _has(metadata: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """A value also matches its JSON spelling, since a command line can pass only text."""
    return all(
        name in metadata and value in (metadata[name], json.dumps(metadata[name]))
        for name, value in wanted.items()
    )


def _refuse_operators(wanted: Mapping[str, Any]) -> None:
    """For a filter that matched nothing: one in another tool's query language must not pass for "none"."""
    for name, value in wanted.items():
        if isinstance(value, str) and value.startswith(("{", "[")):  # From a command line.
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if (
            value == "*"
            or (name.lower().lstrip("$") in _CONNECTIVES and isinstance(value, list | dict))
            or (isinstance(value, dict) and any(key.lstrip("$") in _COMPARISONS for key in value))
        ):
            raise InvalidInputError(
                f"Nothing matches, and the metadata filter's {name[:40]!r} looks like an operator. A filter "
                'such as {"topic": "travel"} keeps the memories whose metadata equals every value given; it '
                "has no OR, NOT, comparisons or wildcards. Call once for each value, or filter the result "
                "yourself. For dates there are since and until."
            )
