"""What was found in a user's memories: their spans (readings), an LLM's facts, and a person's edits."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, exists, select

from graphmem import privacy
from graphmem.errors import InvalidInputError
from graphmem.ledger import inputs
from graphmem.ledger.queries import BUILT, batches, in_family, memory_fields, within
from graphmem.ledger.schema import parts, readings, snapshot_records, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.stretches import KINDS, Fact, Reading, Source, Stretch
from graphmem.values import Memory

_READ = BUILT & versions.c.state.in_(["current", "superseded"])
_WITH_READING = select(
    versions,
    *readings.c["stretches", "vectors", "multilingual"],
    exists().where(parts.c.seq == versions.c.seq, parts.c.multilingual).label("has_multilingual_part"),
).outerjoin(readings)
_DEFAULTS = {field.name: field.default for field in fields(Stretch)}


def changed(connection: Connection, stored: StoredScope, since: int) -> list[Source]:
    """What was built or retired after a revision. With -1, all that is built and may matter."""
    may_matter = (
        readings.c.stretches.is_distinct_from("[]") | versions.c.thread.is_not(None) | versions.c.pinned
    )
    wanted = _READ & may_matter if since < 0 else BUILT | (versions.c.state != "current")
    query = _WITH_READING.where(versions.c.scope_id == stored.id, versions.c.revision > since, wanted)
    return [source_of(row, stored) for row in connection.execute(query)]


def missing(connection: Connection, covered: Sequence[StoredScope]) -> dict[int, list[int]]:
    """By a user's scope's id, the built versions that have no reading, as after a migration or a restore."""
    users = within([stored for stored in covered if stored.scope.private])
    query = select(*versions.c["scope_id", "seq"]).outerjoin(readings).where(users, _READ)
    found: dict[int, list[int]] = {}
    for scope_id, seq in connection.execute(query.where(readings.c.seq.is_(None))):
        found.setdefault(scope_id, []).append(seq)
    return found


def of_memory(connection: Connection, stored: StoredScope, memory_id: str) -> list[Source]:
    """Every version of a memory and its merged duplicates: in the ledger, or else in snapshots."""
    found = [source_of(row, stored) for row in connection.execute(_WITH_READING.where(in_family(memory_id)))]
    return found or list(_in_snapshots(connection, stored, memory_id))


def _in_snapshots(connection: Connection, stored: StoredScope, memory_id: str) -> Iterator[Source]:
    kept = select(snapshot_records.c.record).filter_by(memory_id=memory_id, scope_key=stored.scope.node_set)
    for record in map(json.loads, connection.scalars(kept)):
        given: dict[str, Any] = {field.name: record.get(field.name) for field in fields(Memory)}
        at = inputs.timestamp(record["at"], "at")
        given.update(scope=stored.scope, at=inputs.moment(at), state="forgotten")
        memory = Memory(**given)
        settled = from_text(json.dumps(record["settled"])) if "settled" in record else None
        yield Source(0, record["version"], memory, at, settled=settled)


def of_version(connection: Connection, stored: StoredScope, seq: int) -> Source:
    return source_of(connection.execute(_WITH_READING.where(versions.c.seq == seq)).one(), stored)


def source_of(row: Row[Any], stored: StoredScope) -> Source:
    """From a row of `versions`, with or without its reading."""
    columns, reading = row._mapping, None
    if columns.get("stretches") is not None:
        stretches = from_text(row.stretches)
        vectors = np.frombuffer(row.vectors, "<f2").astype(np.float32).reshape(len(stretches), 384)
        reading = Reading(stretches, vectors, row.multilingual)
    return Source(
        row.seq,
        row.uid,
        Memory(**memory_fields(row, stored.scope)),
        said_at(row),
        columns.get("has_multilingual_part", stored.multilingual),
        facts_from_text(row.facts),
        None if row.settled is None else from_text(row.settled),
        reading,
    )


def said_at(row: Row[Any]) -> float:
    """An undated memory that is saved again counts from that later time."""
    return float(row.at if row.dated else max(row.at, row.recorded_at))


def store(connection: Connection, sources: Iterable[Source]) -> None:
    """Keep the readings of those versions that are built, have none, and have not changed meanwhile."""
    unread = select(*versions.c["seq", "uid", "settled"]).outerjoin(readings).where(readings.c.seq.is_(None))
    for some in batches(list(sources)):
        now = connection.execute(unread.where(BUILT, versions.c.seq.in_([each.seq for each in some])))
        same = {(row.seq, row.uid): None if row.settled is None else from_text(row.settled) for row in now}
        rows = [
            {
                "seq": each.seq,
                "stretches": to_text(each.reading.stretches),
                "vectors": each.reading.vectors.astype("<f2").tobytes(),
                "multilingual": each.reading.multilingual,
            }
            for each in some
            if each.reading and same.get((each.seq, each.uid), False) == each.settled
        ]
        if rows:
            connection.execute(readings.insert(), rows)


def to_text(stretches: Iterable[Stretch]) -> str:
    given = [{k: v for k, v in asdict(each).items() if v != _DEFAULTS[k]} for each in stretches]
    return json.dumps(given, ensure_ascii=False)


def from_text(stored: str) -> list[Stretch]:
    return [
        Stretch(**each | {"links": tuple(map(tuple, each.get("links", ())))}) for each in json.loads(stored)
    ]


def checked(listed: Sequence[Mapping[str, Any]], source: str, stored: StoredScope) -> str:
    """A record's settled stretches, in the form in which they are stored."""
    from pydantic import TypeAdapter

    try:
        stretches = TypeAdapter(list[Stretch]).validate_python(listed)
    except ValueError:
        stretches = [Stretch(0, 0, "")]
    if not all(0 <= each.start < each.end <= len(source) and each.kind in KINDS for each in stretches):
        raise InvalidInputError("Its statements are not as graphmem writes them.")
    return to_text(replace(s, fact=s.fact and _screened(s.fact, stored)) for s in stretches)


def facts_from_text(stored: str | None) -> list[Fact]:
    return [_fact(**each) for each in json.loads(stored or "[]")]


def checked_facts(listed: Any, source: str, stored: StoredScope) -> str:
    """Facts as they are stored, screened. Those whose place in the source is lost are left out."""
    try:
        facts = [_fact(**each | {"text": _screened(each["text"], stored)}) for each in listed]
    except ValueError as error:
        raise InvalidInputError(f"Its facts are not as graphmem writes them ({error}).") from None
    return json.dumps([asdict(f) for f in facts if source.startswith(f.quote, f.start)], ensure_ascii=False)


def _screened(fact: str, stored: StoredScope) -> str:
    return privacy.screen(inputs.text(fact, "A fact"), stored.policy).text


def _fact(text: str, quote: str, start: int, standing: bool, replaces: Iterable[tuple[str, int]]) -> Fact:
    return Fact(
        text, str(quote), int(start), bool(standing), tuple((str(uid), int(at)) for uid, at in replaces)
    )
