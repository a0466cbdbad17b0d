"""Build state: what awaits a build, and what each of Cognee's datasets holds."""

from __future__ import annotations

import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from graphmem.graph import BuiltPart
from graphmem.ledger import parts, schema, scopes
from graphmem.ledger.queries import PENDING, by_seq, in_scopes, is_current, within
from graphmem.ledger.schema import datasets, versions
from graphmem.ledger.scopes import StoredScope

BATCH_SIZE = 200
BATCH_CHARACTERS = 40_000
"""A batch is a few seconds of work. A longer text is a batch of its own."""


def last_seq(connection: Connection) -> int:
    return connection.scalar(select(func.max(versions.c.seq))) or 0


def backlog(connection: Connection, scope_ids: Sequence[int], upto: int) -> dict[int, int]:
    """For those of the scopes that have any, how many versions up to this one are pending."""
    query = select(versions.c.scope_id, func.count()).where(PENDING, versions.c.seq <= upto)
    theirs = query.where(in_scopes(scope_ids)).group_by(versions.c.scope_id)
    counts = dict(connection.execute(theirs).tuples().all())
    return {id: counts[id] for id in scope_ids if id in counts}


def latest_pending(
    connection: Connection, covered: Sequence[StoredScope], limit: int, largest_save: int
) -> Sequence[tuple[int, int]]:
    """The `seq` and length of the latest pending versions, but not of a save of over `largest_save`."""
    # The versions of one save have one revision.
    together = func.count().over(partition_by=(versions.c.scope_id, versions.c.revision))
    sized = select(versions.c.seq, together.label("together")).where(PENDING, within(covered)).subquery()
    small = select(sized.c.seq).where(sized.c.together <= largest_save).order_by(sized.c.seq.desc())
    latest = select(versions.c.seq, func.length(versions.c.text)).where(
        versions.c.seq.in_(small.limit(limit))
    )
    return connection.execute(latest.order_by(versions.c.seq.desc())).tuples().all()


def last_pending(connection: Connection, scope_id: int) -> list[Row[Any]]:
    """A batch's worth of the scope's latest pending versions, without the long texts."""
    short = func.length(versions.c.text) <= BATCH_CHARACTERS
    return _next_batch(connection, scope_id, PENDING & short, versions.c.seq.desc())


def next_pending(connection: Connection, scope_id: int) -> list[Row[Any]]:
    return _next_batch(connection, scope_id, PENDING)


def next_missing(connection: Connection, scope_id: int) -> list[Row[Any]]:
    """Confirmed memories that the scope's dataset lacks."""
    missing = (versions.c.build == "ready") & ~versions.c.in_dataset & is_current(time.time())
    return _next_batch(connection, scope_id, missing)


def _next_batch(
    connection: Connection,
    scope_id: int,
    which: ColumnElement[bool],
    order: ColumnElement[Any] = versions.c.seq,
) -> list[Row[Any]]:
    batch: list[Row[Any]] = []
    room = BATCH_CHARACTERS
    query = select(versions).where(versions.c.scope_id == scope_id, which).order_by(order)
    with connection.execute(query.limit(BATCH_SIZE)) as rows:
        for row in rows:
            room -= len(row.text)
            if batch and room < 0:
                break
            batch.append(row)
    return batch


def is_long(batch: Sequence[Row[Any]]) -> bool:
    return any(len(row.text) > BATCH_CHARACTERS for row in batch)


def retry_failed(connection: Connection, covered: Sequence[StoredScope]) -> None:
    failed = versions.update().where(versions.c.build == "failed", within(covered))
    connection.execute(failed.values(build="pending", error=None))


def mark_failed(connection: Connection, seq: int, cause: str) -> None:
    pending = versions.update().where(versions.c.seq == seq, versions.c.build == "pending")
    connection.execute(pending.values(build="failed", error=cause))


def start_over(connection: Connection, covered: Sequence[StoredScope], *, reextract: bool) -> None:
    """Make these scopes' memories pending, to be embedded again."""
    seqs = select(versions.c.seq).where(within(covered))
    if reextract:
        connection.execute(schema.parts.delete().where(schema.parts.c.seq.in_(seqs)))
        connection.execute(versions.update().where(within(covered)).values(facts=None))
    parts.clear_vectors(connection, seqs)
    connection.execute(schema.readings.delete().where(schema.readings.c.seq.in_(seqs)))
    connection.execute(versions.update().where(within(covered)).values(build="pending", error=None))
    for stored in covered:
        connection.execute(schema.scopes.update().filter_by(id=stored.id).values(multilingual=False))
        invalidate(connection, stored)


def invalidate(connection: Connection, stored: StoredScope) -> None:
    """After rows were deleted or rewritten: readers load the scope afresh, and its dataset is dropped."""
    scopes.next_epoch(connection, stored.id)
    condemn(connection, stored.scope.node_set)


def is_unchanged(connection: Connection, stored: StoredScope) -> bool:
    """Whether the scope still has this key, and no row of it has been deleted or rewritten since."""
    now = scopes.by_id(connection, stored.id)
    return now is not None and (now.scope, now.epoch) == (stored.scope, stored.epoch)


def publish(
    connection: Connection, scope_id: int, built: Mapping[int, Sequence[BuiltPart]], write: parts.WriteParts
) -> int:
    """Make a confirmed batch searchable. Returns how many versions became so."""
    sent = versions.c.seq.in_(list(built))
    if new := list(connection.scalars(select(versions.c.seq).where(sent, versions.c.build != "ready"))):
        write(connection, {seq: built[seq] for seq in sorted(new)})
        confirmed = {"build": "ready", "error": None, "revision": scopes.next_revision(connection, scope_id)}
        connection.execute(versions.update().where(versions.c.seq.in_(new)).values(confirmed))
    return len(new)


def still_stored(connection: Connection, rows: Sequence[Row[Any]]) -> set[int]:
    """Those of the versions that have been neither erased nor cut since they were read."""
    now = by_seq(connection, [row.seq for row in rows])
    return {row.seq for row in rows if row.seq in now and now[row.seq].uid == row.uid}


def begin_fill(connection: Connection, key: str) -> str:
    """Record that a dataset is about to be written to. Only `end_fill` says that it went well."""
    token = secrets.token_hex(8)
    if not note_use(connection, key):
        connection.execute(datasets.insert().values(scope_key=key, used_at=time.time()))
    connection.execute(datasets.update().filter_by(scope_key=key).values(pack=token))
    return token


def end_fill(connection: Connection, key: str, token: str, seqs: Sequence[int]) -> None:
    ours = datasets.update().filter_by(scope_key=key, pack=token, condemned=False)
    if connection.execute(ours.values(pack=None)).rowcount:
        connection.execute(versions.update().where(versions.c.seq.in_(seqs)).values(in_dataset=True))
    else:  # Meanwhile something was erased or reset, or this builder lost its lock.
        begin_fill(connection, key)
        condemn(connection, key)


def note_use(connection: Connection, key: str) -> bool:
    """False if there is no such dataset."""
    used = datasets.update().filter_by(scope_key=key).values(used_at=time.time())
    return bool(connection.execute(used).rowcount)


def surplus_dataset(connection: Connection, kept: int) -> str | None:
    """The key of a dataset that is not among the `kept` most recently used."""
    latest = select(datasets.c.scope_key).order_by(datasets.c.used_at.desc())
    return connection.scalar(latest.offset(kept).limit(1))


def condemn(connection: Connection, key: str) -> None:
    """Order a dataset to be dropped before any other use."""
    connection.execute(datasets.update().filter_by(scope_key=key).values(condemned=True))


def condemned(connection: Connection) -> list[str]:
    return list(connection.scalars(select(datasets.c.scope_key).where(datasets.c.condemned)))


def is_unsound(connection: Connection, key: str) -> bool:
    """Whether the dataset must be dropped. Only the holder of the scope's lock can tell."""
    doubtful = (
        select(datasets).filter_by(scope_key=key).where(datasets.c.condemned | datasets.c.pack.is_not(None))
    )
    return connection.execute(doubtful).first() is not None


def holds_retired(connection: Connection, scope_id: int) -> bool:
    """Whether the dataset holds text that is forgotten, expired or superseded."""
    retired = (versions.c.scope_id == scope_id, versions.c.in_dataset, ~is_current(time.time()))
    return connection.scalar(select(versions.c.seq).where(*retired).limit(1)) is not None


def dropped(connection: Connection, key: str | None = None) -> None:
    """Record that a dataset, or all, no longer exists."""
    rows, members = datasets.delete(), versions.update().where(versions.c.in_dataset)
    if key is not None:
        scope_id = select(schema.scopes.c.id).where(schema.scopes.c.key == key).scalar_subquery()
        rows, members = rows.filter_by(scope_key=key), members.filter_by(scope_id=scope_id)
    connection.execute(rows)
    connection.execute(members.values(in_dataset=False))
