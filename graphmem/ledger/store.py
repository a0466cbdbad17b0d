"""The ledger's operations, each one transaction. They are synchronous, and need no builder or model."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from graphmem import privacy
from graphmem.errors import InvalidInputError, UnknownMemoryError
from graphmem.ledger import audit, inputs, meta, queries, records, removed_rows, scopes, snapshots
from graphmem.ledger.database import open_database
from graphmem.ledger.parts import WriteParts
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import ScopeLike, Scopes, StoredScope
from graphmem.scope import Scope
from graphmem.settings import Settings
from graphmem.stretches import memory_id_of
from graphmem.values import AuditEntry, Memory, Page, Saved, Snapshot, Status
from graphmem.voices import LABEL


class Store:
    def __init__(self, settings: Settings, write_parts: WriteParts) -> None:
        self.settings = settings
        self.database = open_database(settings, write_parts)

    def close(self) -> None:
        self.database.close()

    def policy(self, scope: ScopeLike) -> dict[str, str]:
        """What the privacy screen does with each category in this scope."""
        with self.database.read() as connection:
            stored = scopes.find(connection, scope)
        return stored.policy if stored else privacy.policy_for(scopes.named(scope).private, {})

    def set_policy(self, scope: ScopeLike, chosen: Mapping[str, str]) -> dict[str, str]:
        """Change some of a scope's choices, creating the scope if need be."""
        with self.database.write(scopes.named(scope)) as connection:
            stored = scopes.to_write(connection, scope)
            policy = privacy.policy_for(stored.scope.private, {**stored.privacy, **chosen})
            scopes.set_privacy(connection, stored.id, {**stored.privacy, **chosen})
            if not stored.scope.private:
                audit.log(connection, "privacy", stored.scope, 0)
        return policy

    def add_one(self, scope: ScopeLike, row: inputs.Row, *, overwrite: bool = True) -> Saved:
        draft = inputs.draft(row, scopes.named(scope), self.policy(scope))
        return self._save(scope, [draft], overwrite=overwrite)[0]

    def add(self, scope: ScopeLike, rows: Iterable[inputs.Row]) -> list[Saved]:
        return self._save(scope, inputs.drafts(rows, scopes.named(scope), self.policy(scope)))

    def _save(
        self, scope: ScopeLike, drafts: Sequence[inputs.Draft], *, overwrite: bool = True
    ) -> list[Saved]:
        with self.database.write(scopes.named(scope)) as connection:
            meta.check_embedder(connection, self.settings.embedder_name)
            writer = Writer(connection, scopes.to_write(connection, scope), by_hand=True)
            return [writer.save(draft, overwrite=overwrite) for draft in drafts]

    def update(
        self,
        /,
        id: str,
        text: str | None,
        scope: ScopeLike | None = None,
        if_version: str | None = None,
        **fields: Any,
    ) -> Saved:
        """With no `text`, it keeps the one that is current when the change is made."""
        stored = self.locate(id, scope)
        draft = inputs.change(text, fields, stored.scope, stored.policy)
        with self.database.write(stored.scope) as connection:
            writer, current = Writer(connection, stored, by_hand=True), _to_correct(connection, id)
            queries.check_version(queries.version(current), if_version)
            draft = dataclasses.replace(draft, text=draft.text or current.text)
            if text is None and (draft.at, draft.thread, draft.speaker) == (None, None, None):
                return writer.amend(current, draft)
            return writer.correct(current, draft)

    def replace(self, id: str, text: str, scope: Scope, pinned: bool | None) -> tuple[Saved, list[str]]:
        """A model's correction. If it has just saved the same text, that copy is merged and named."""
        stored = self.locate(id, scope)
        draft = inputs.draft({"text": text, "pinned": pinned}, scope, stored.policy)
        with self.database.write(scope) as connection:
            writer, current = Writer(connection, stored, by_hand=True), _to_correct(connection, id)
            copies = [row for row in writer.same_memory(draft) if row.memory_id != id]
            if any(row.pinned for row in copies) and pinned is None:
                draft = dataclasses.replace(draft, pinned=True)
            if current.text != draft.text and LABEL.match(current.text):
                # What replaces an exchange is a note, and not a turn of that conversation.
                saved = writer.correct(current, dataclasses.replace(draft, kind="semantic"), keep=())
            else:
                saved = writer.correct(current, draft)
            for row in copies:
                writer.merge(id, row.memory_id)
                audit.log(connection, "consolidate", scope, 1, row.memory_id)
            return saved, [row.memory_id for row in copies]

    def forget(self, id: str, scope: ScopeLike | None = None, if_version: str | None = None) -> None:
        stored = self.locate(id, scope)
        with self.database.write(stored.scope) as connection:
            forget(Writer(connection, stored), id, if_version)

    def unmerge(self, id: str, scope: ScopeLike | None = None) -> Memory:
        """Make a merged duplicate current again, with its id, its fields and its own history."""
        stored = self.locate(id, scope)
        with self.database.write(stored.scope) as connection:
            merged = connection.execute(select(versions).filter_by(memory_id=id, state="merged")).first()
            if merged is None:
                raise InvalidInputError(
                    f"The memory {id} is not a merged duplicate. The kept memory's history lists those."
                )
            writer = Writer(connection, stored)
            if again := writer.saved_again(merged):
                raise InvalidInputError(f"The memory {id} has been saved again, as {again}. Use that one.")
            writer.change(versions.c.memory_id == id, merged_into=None)
            writer.change(versions.c.seq == merged.seq, state="current", closed_at=None)
            audit.log(connection, "unmerge", stored.scope, 1, id)
            return Memory(**queries.memory_fields(writer.fetch(merged.seq), stored.scope))

    def get(self, id: str, scope: ScopeLike | None = None) -> Memory:
        versions = [version for version in self.history(id, scope) if version.id == id]
        if current := next((version for version in versions if version.state == "current"), None):
            return current
        raise UnknownMemoryError(f"The memory {id} is {versions[-1].state}. `history` still shows it.")

    def history(self, id: str, scope: ScopeLike | None = None) -> list[Memory]:
        with self.database.read() as connection:
            stored = owner(connection, id, scope)
            return [
                Memory(**queries.memory_fields(row, stored.scope))
                for row in queries.family(connection, memory_id_of(id))
            ]

    def locate(self, id: str, scope: ScopeLike | None = None) -> StoredScope:
        with self.database.read() as connection:
            return owner(connection, id, scope)

    def page(self, wanted: Scopes, only: queries.Filter, limit: int, offset: int = 0) -> Page:
        with self.database.read() as connection:
            covered = scopes.to_read(connection, wanted)
            return queries.page(connection, covered, only, limit, offset)

    def status(self, wanted: Scopes = None) -> Status:
        with self.database.read() as connection:
            covered = scopes.every(connection, wanted)
            each = queries.statuses(connection, covered)
            return Status(
                self.settings.root,
                ready=sum(status.ready for status in each),
                pending=sum(status.pending for status in each),
                failed=sum(status.failed for status in each),
                scopes=tuple(each),
                failures=tuple(queries.failures(connection, covered)),
            )

    def scopes(self, *, private: bool) -> list[Scope]:
        with self.database.read() as connection:
            return [stored.scope for stored in (scopes.every if private else scopes.shared)(connection)]

    def resolve(self, scope: ScopeLike) -> Scope:
        """The scope that a write would go to. Raises as that write would."""
        with self.database.read() as connection:
            stored = scopes.find(connection, scope)
        return stored.scope if stored else scopes.named(scope)

    def snapshots(self) -> list[Snapshot]:
        with self.database.read() as connection:
            return snapshots.listed(connection)

    def audit(self) -> list[AuditEntry]:
        with self.database.read() as connection:
            return audit.entries(connection)

    def dump(self, wanted: Scopes = None) -> Iterator[records.Record]:
        """Every version of the named scopes, or of all, from one consistent view."""
        with self.database.read() as connection:
            yield from records.dump(connection, scopes.every(connection, wanted))


def owner(connection: Connection, id: str, scope: ScopeLike | None = None) -> StoredScope:
    """The scope that holds a memory. With `scope`, a memory elsewhere is as unknown as none at all."""
    query = select(versions.c.scope_id).where(
        versions.c.memory_id == memory_id_of(inputs.text(id, "The id", 200))
    )
    stored = scopes.by_id(connection, connection.scalar(query.limit(1)) or 0)
    if stored is None or (scope is not None and stored.scope != scopes.named(scope)):
        if scope is not None:
            scopes.refuse_former_name(connection, scopes.named(scope))
        where = "" if scope is None else " in this scope"
        raise UnknownMemoryError(
            f"There is no memory with the id {id[:40]!r}{where}. Search and list give ids."
        )
    return stored


def forget(writer: Writer, id: str, if_version: str | None = None) -> None:
    removed_rows.note(writer.connection, family := queries.family(writer.connection, id))
    for row in family:
        if row.state == "current":
            queries.check_version(queries.version(row), if_version)
    if any(row.state != "forgotten" for row in family):
        writer.forget([id])
        writer.log("forget", id)


def _to_correct(connection: Connection, id: str) -> Row[Any]:
    """The memory's current version, even if it has expired."""
    own = select(versions).filter_by(memory_id=id)
    if current := connection.execute(own.filter_by(state="current")).first():
        return current
    if merged := connection.execute(own.filter_by(state="merged")).first():
        raise UnknownMemoryError(f"The memory {id} was merged into {merged.merged_into}. Update that one.")
    raise UnknownMemoryError(f"The memory {id} was forgotten. `unforget` brings it back.")
