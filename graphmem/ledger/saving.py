"""Writing memories: new ones, corrections, forgetting and merging. A correction is a new version."""

from __future__ import annotations

import difflib
import hashlib
import json
import re
import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, func, select

from graphmem import validity
from graphmem.access import acting
from graphmem.errors import KeyExistsError
from graphmem.ledger import audit, inputs, lineage, scopes
from graphmem.ledger.inputs import Draft
from graphmem.ledger.queries import IN_ORDER, in_family, is_current, memory_fields
from graphmem.ledger.readings import said_at
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.values import Saved

ID_PATTERN = r"m_[0-9a-f]{16}"
_IN_SCOPE = select(versions).where(versions.c.scope_id == bindparam("scope"))
_BY_KEY = _IN_SCOPE.where(versions.c.key == bindparam("key")).order_by(versions.c.seq)
_CURRENT_BY_KEY = _BY_KEY.where(versions.c.state == "current")
# A stored fingerprint is followed by the draft's tag, if it has one.
_BY_CONTENT = _IN_SCOPE.where(
    versions.c.fingerprint.between(bindparam("first"), bindparam("last")), versions.c.state == "current"
)
_INSERT = versions.insert().returning(versions)


def fingerprint(draft: Draft) -> str:
    """Equal for two drafts that are the same memory."""
    identity = json.dumps([draft.text, draft.key, draft.thread, draft.speaker, draft.at])
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def is_respelled(old: str, new: str) -> bool:
    """Whether a correction only mends spelling: each word that differs is nearly the same, and no number."""
    before, after = (re.findall(r"\w+", text.casefold()) for text in (old, new))
    differing = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    return (
        old != new
        and len(before) == len(after)
        and len(differing) <= 3
        and all(_is_typo(*pair) for pair in differing)
    )


def _is_typo(old: str, new: str) -> bool:
    """One letter is added, dropped, changed or moved."""
    same = sum(block.size for block in difflib.SequenceMatcher(None, old, new).get_matching_blocks())
    return (
        same >= max(len(old) - 1, len(new) - 1, 2)
        and not any(map(str.isnumeric, set(old) ^ set(new)))
        and not old.isnumeric()
    )


class Writer:
    """Changes to one scope within one transaction."""

    def __init__(self, connection: Connection, stored: StoredScope, *, by_hand: bool = False) -> None:
        """`by_hand` is for a caller's own change. An import and `consolidate` keep their own log."""
        self._by_hand = by_hand
        self.connection = connection
        self.stored = stored
        self.now = time.time()

    @cached_property
    def revision(self) -> int:
        return scopes.next_revision(self.connection, self.stored.id)

    def save(self, draft: Draft, *, overwrite: bool = True) -> Saved:
        draft = self.with_stored_key(draft)
        latest = [] if draft.key is None else self._by_key(_CURRENT_BY_KEY, draft.key)
        history = latest or self.same_memory(draft)  # A key can have thousands of old versions.
        if not history and draft.tag and draft.key is None:
            history = self._claim_earlier(draft)
        if draft.key and not overwrite and any(map(validity.is_current, history)):
            raise KeyExistsError(f"The key {draft.key!r} is taken. Choose another, or allow overwriting.")
        return self._save(draft, history)

    def append(self, draft: Draft) -> Saved:
        """Save a new turn. The same words may have been said before, unless at the same time."""
        return self._save(draft, [] if draft.at is None else self.same_memory(draft))

    def same_memory(self, draft: Draft) -> Sequence[Row[Any]]:
        """The versions under the draft's key, or for a keyless draft the current one with its content."""
        if (key := self.with_stored_key(draft).key) is not None:
            return self._by_key(_BY_KEY, key)
        first = fingerprint(draft) + draft.tag
        lookup = {"scope": self.stored.id, "first": first, "last": first if draft.tag else first + "z"}
        return self.connection.execute(_BY_CONTENT, lookup).all()[:1]

    def _claim_earlier(self, draft: Draft) -> Sequence[Row[Any]]:
        """The memory that an earlier run saved for a redacted text. Nothing stored tells what was redacted.

        So each text claims a different one of those that are stored exactly as it would be.
        """
        content, expiry = fingerprint(draft), versions.c.expires_at
        same = {"metadata": "{}", "source": None} | self._attributes(replace(draft, ttl=None))
        earlier = _BY_CONTENT.filter_by(**same).where(
            versions.c.recorded_at < inputs.STARTED / 1e9,
            expiry.is_not(None) if draft.ttl else expiry.is_(None),
        )
        lookup = {"scope": self.stored.id, "first": f"{content}0", "last": f"{content}t{inputs.STARTED}"}
        if row := self.connection.execute(earlier.limit(1), lookup).first():
            self.connection.execute(
                versions.update().filter_by(seq=row.seq).values(fingerprint=content + draft.tag)
            )
        return [row] if row else []

    def saved_again(self, closed: Row[Any]) -> str | None:
        """The id of another current memory that is the same as this version, its keeper aside."""
        same = select(versions.c.memory_id).filter_by(scope_id=self.stored.id, fingerprint=closed.fingerprint)
        ids = self.connection.scalars(same.where(is_current(self.now))).all()
        return next((id for id in ids if id not in (closed.memory_id, closed.merged_into)), None)

    def with_stored_key(self, draft: Draft) -> Draft:
        """A memory keeps its key, though the privacy screen would now take more out of it."""
        if draft.fixed_key and self._by_key(_BY_KEY.limit(1), draft.fixed_key):
            return replace(draft, key=draft.fixed_key, fixed_key=None)
        return draft

    def _by_key(self, query: Select[Any], key: str) -> Sequence[Row[Any]]:
        return self.connection.execute(query, {"scope": self.stored.id, "key": key}).all()

    def correct(
        self, current: Row[Any], draft: Draft, keep: Sequence[str] = ("thread", "speaker", "source")
    ) -> Saved:
        """Save a new version that keeps whatever the draft does not mention."""
        kept: dict[str, Any] = {name: getattr(current, name) for name in keep}
        kept["metadata"] = json.loads(current.metadata)
        if (current.expires_at or 0) > self.now:
            kept["ttl"] = current.expires_at - self.now
        if is_respelled(current.text, draft.text) or (current.dated and draft.text == current.text):
            kept["at"] = said_at(current)
            kept["utc_offset"] = current.utc_offset if draft.at is None else None
        kept = {name: value for name, value in kept.items() if getattr(draft, name) is None}
        return self._save(replace(draft, key=current.key, origin=current.origin, **kept), [current])

    def _save(self, draft: Draft, history: Sequence[Row[Any]]) -> Saved:
        """`history` is the memory's current version or, if it has none, all its versions."""
        content = fingerprint(draft)
        current = next((row for row in history if row.state == "current"), None)
        if current and current.fingerprint.startswith(content) and validity.is_current(current):
            return self.amend(current, draft, self._is_said_again(current, draft))
        if current and draft.at is not None and draft.at < current.at:
            older = select(versions).filter_by(memory_id=current.memory_id, state="superseded")
            if same := self.connection.execute(
                older.where(versions.c.fingerprint.startswith(content))
            ).first():
                return self._saved(same, draft, "unchanged")
        earlier = [row.at for row in history if row is current or not row.dated]
        values = {
            "uid": secrets.token_hex(16),
            "memory_id": history[0].memory_id if history else f"m_{secrets.token_hex(8)}",
            "scope_id": self.stored.id,
            "revision": self.revision,
            "state": "current",
            "build": "pending",
            "fingerprint": content + draft.tag,
            "text": draft.text,
            "key": draft.key,
            "thread": draft.thread,
            "speaker": draft.speaker,
            # An undated correction counts as the latest, even after a future date or a clock set back.
            "at": max([self.now, *earlier]) if draft.at is None else draft.at,
            "dated": draft.at is not None,
            "recorded_at": self.now,
            "kind": current.kind if current else "semantic",
            "pinned": current.pinned if current else False,
            "metadata": "{}",
            "heard": draft.heard,
            **acting()._asdict(),
        }
        row = self.connection.execute(_INSERT, values | self._attributes(draft)).one()
        if current and row.at >= current.at:
            self.change(versions.c.seq == current.seq, state="superseded", closed_at=row.at)
        elif current:
            self.put_in_order(row.memory_id)
            row = self.fetch(row.seq)
        return self._saved(row, draft, "updated" if current else "added")

    def amend(self, current: Row[Any], draft: Draft, is_said_again: bool = False) -> Saved:
        """The same memory again: take up any new attributes, with no new version and no build."""
        changes = {k: value for k, value in self._attributes(draft).items() if getattr(current, k) != value}
        if is_said_again:
            changes["recorded_at"] = self.now
        if not changes:
            return self._saved(current, draft, "unchanged")
        self.change(versions.c.seq == current.seq, **changes)
        if changes.keys() & {"kind", "utc_offset"}:
            scopes.next_epoch(self.connection, self.stored.id)
        moved_only = changes.keys() <= {"source", "origin", "utc_offset", "recorded_at"}
        return self._saved(self.fetch(current.seq), draft, "unchanged" if moved_only else "updated")

    def _is_said_again(self, current: Row[Any], draft: Draft) -> bool:
        """A user who goes back to an earlier fact, in the same words, makes it the latest."""
        if not self.stored.scope.private or current.dated or draft.origin or draft.pinned is not None:
            return False
        since = _IN_SCOPE.where(versions.c.recorded_at > current.recorded_at).limit(1)
        return self.connection.execute(since, {"scope": self.stored.id}).first() is not None

    def _attributes(self, draft: Draft) -> dict[str, Any]:
        given = {
            "kind": draft.kind,
            "pinned": draft.pinned,
            "source": draft.source,
            "origin": draft.origin,
            "utc_offset": draft.utc_offset,
            "expires_at": None if draft.ttl is None else self.now + draft.ttl,
            "metadata": None if draft.metadata is None else json.dumps(draft.metadata, ensure_ascii=False),
        }
        return {name: value for name, value in given.items() if value is not None}

    def put_in_order(self, memory_id: str) -> None:
        """The version with the latest `at` is current, and each other closes where the next begins."""
        rows = self.connection.execute(
            select(versions.c.seq, versions.c.at, versions.c.state, versions.c.closed_at)
            .where(versions.c.memory_id == memory_id, versions.c.state.in_(["current", "superseded"]))
            .order_by(*IN_ORDER)
        ).all()
        for row, following in zip(rows, [*rows[1:], None], strict=False):
            state, closed_at = ("superseded", following.at) if following else ("current", None)
            if (row.state, row.closed_at) != (state, closed_at):
                self.change(versions.c.seq == row.seq, state=state, closed_at=closed_at)

    def forget(self, memory_ids: Iterable[str]) -> None:
        ids = set(memory_ids)
        for memory_id in ids | lineage.rules_from(self.connection, self.stored.id, ids):
            self.change(
                in_family(memory_id) & (versions.c.state != "forgotten"),
                state="forgotten",
                forgotten_at=self.now,
                closed_at=func.coalesce(versions.c.closed_at, self.now),
            )

    def merge(self, keeper: str, duplicate: str) -> None:
        """Close a duplicate. It stays in the keeper's history, and is forgotten and erased with it."""
        family = in_family(duplicate)
        self.change(family, merged_into=keeper)
        self.change(family & (versions.c.state == "current"), state="merged", closed_at=self.now)

    def change(self, which: ColumnElement[bool], **values: Any) -> None:
        self.connection.execute(versions.update().where(which).values(revision=self.revision, **values))

    def log(self, action: str, memory_id: str) -> None:
        """Only in shared scopes: what users do in their own is private."""
        if not self.stored.scope.private:
            audit.log(self.connection, action, self.stored.scope, 1, memory_id)

    def fetch(self, seq: int) -> Row[Any]:
        return self.connection.execute(select(versions).where(versions.c.seq == seq)).one()

    def _saved(self, row: Row[Any], draft: Draft, outcome: str) -> Saved:
        if outcome == "updated" and self._by_hand:
            self.log("update", row.memory_id)
        elif outcome == "added" and row.author and not row.origin:
            self.log("add", row.memory_id)
        return Saved(**memory_fields(row, self.stored.scope), outcome=outcome, redacted=draft.redacted)
