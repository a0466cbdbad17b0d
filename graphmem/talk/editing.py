"""Gets, changes, forgets or brings back a memory, or one statement of a memory."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from graphmem.access import acting
from graphmem.errors import InvalidInputError
from graphmem.index import Index
from graphmem.ledger import forgetting, inputs, queries, text_cuts
from graphmem.ledger import store as ledger
from graphmem.ledger.saving import Writer, is_respelled
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import ScopeLike, StoredScope
from graphmem.ledger.store import Store
from graphmem.statements.dividing import as_one
from graphmem.statements.echoes import Echoes
from graphmem.statements.message import Message
from graphmem.stretches import LASTING, memory_id_of
from graphmem.talk.removal import Removal
from graphmem.talk.target import Target, profile_of
from graphmem.talk.withholding import not_among
from graphmem.values import Memory, Saved

_SHORT_ANSWER = 20  # Characters.


def removal(store: Store, index: Index, stored: StoredScope, id: str) -> Removal:
    return Removal(Target(store, index, stored, id))


def get(store: Store, index: Index, id: str, scope: ScopeLike | None) -> Memory:
    if id == memory_id_of(id):
        return store.get(id, scope)
    return Target(store, index, store.locate(id, scope), id).as_memory()


def update(
    store: Store, index: Index, id: str, text: str | None, scope: ScopeLike | None, fields: dict[str, Any]
) -> Saved:
    if id == memory_id_of(id):
        return store.update(id, text, scope, **fields)
    given = {name: value for name, value in fields.items() if value is not None}
    if_version, stored = given.pop("if_version", None), store.locate(id, scope)
    if other := given.keys() - {"at", "pinned"}:
        raise InvalidInputError(
            f"A statement has no {min(other)!r} of its own. Update its memory, {memory_id_of(id)}."
        )
    text = None if text is None else " ".join(inputs.memory_text(text).split())
    draft = inputs.change(text, given, stored.scope, stored.policy)
    target = Target(store, index, stored, id)
    with store.database.write(stored.scope) as connection:
        target.reload(connection)
        queries.check_version(version := target.as_memory().version, if_version)
        _change_statement(connection, target, draft)
        target.reload(connection)
        new = target.as_memory()
    outcome = "unchanged" if new.version == version else "updated"
    return Saved(**vars(new), outcome=outcome, redacted=draft.redacted)


def _change_statement(connection: Connection, target: Target, draft: inputs.Draft) -> None:
    source, old = target.current()
    stored, text, before = target.stored, source.memory.text, target.stretches(source)
    new = replace(old, pinned=old.pinned if draft.pinned is None else draft.pinned, at=draft.at or old.at)
    if draft.text in ("", old.words(text)):
        text_cuts.settle(connection, stored, source.seq, [new if each == old else each for each in before])
        return
    if says_new := not is_respelled(old.words(text), draft.text):
        message = Message.of(draft.text, is_note=True)
        judged = as_one(message, target.reader.labels(message, LASTING)) if message.spans else old
        lead = old.lead if len(draft.text) < _SHORT_ANSWER else ""
        kind = judged.kind if judged.is_statement and not lead else old.kind
        new = replace(
            judged, name=old.name, kind=kind, lead=lead, pinned=new.pinned, at=draft.at or time.time()
        )
    new = replace(new, start=old.start, end=old.start + len(draft.text), fact=None)
    stop = text[old.end - 1]  # Without it, the next sentence would run on.
    ending = stop if stop in ".!。！" and draft.text[-1].isalnum() else ""
    text, others = text_cuts.spliced(text, before, [old.span], draft.text + ending)
    row = queries.by_seq(connection, [source.seq])[source.seq]
    after = sorted([*others, new], key=lambda each: each.start)
    text_cuts.rewrite(connection, stored, row, text, after, "superseded", before)
    connection.execute(versions.update().filter_by(seq=row.seq).values(acting()._asdict()))
    if says_new:
        Removal(target, correction=draft.text).from_ledger(connection, "superseded")


def forget(
    store: Store, index: Index, id: str, scope: ScopeLike | None, if_version: str | None = None
) -> None:
    stored = store.locate(id, scope)
    if not stored.scope.private and id == memory_id_of(id):
        return store.forget(id, scope, if_version)
    target = Target(store, index, stored, id)
    # It may run a model, so it is prepared before the write, and again only after a change.
    removal, seen = Removal(target), [each.uid for each in target.versions]
    with store.database.write(stored.scope) as connection:
        target.reload(connection)
        if seen != [each.uid for each in target.versions]:
            removal = Removal(target)
        if target.is_whole:
            for source in target.versions:  # So that what it told is known when a later reply repeats it.
                text_cuts.settle(connection, stored, source.seq, target.stretches(source))
            ledger.forget(Writer(connection, stored), id, if_version)
        elif if_version is not None:
            queries.check_version(target.as_memory().version, if_version)
        forgetting.recording(connection, stored, id, lambda: removal.from_ledger(connection, "forgotten"))
        live = [source for source, _ in target.statements() if source.memory.state != "forgotten"]
        if live and not target.is_whole:  # One of the copies stands for the statement in lists.
            uid = next((each for each in live if each.memory.state == "current"), live[-1]).uid
            copy = versions.update().filter_by(scope_id=stored.id, cut_for=id, uid=uid)
            connection.execute(copy.values(listed_as=id))


def unforget(store: Store, index: Index, id: str, scope: ScopeLike | None) -> Memory:
    target = Target(store, index, stored := store.locate(id, scope), id)
    known = [*target.words(), *(line.words for line in profile_of(target.history))]
    with store.database.write(stored.scope) as connection:
        writer, last = Writer(connection, stored), forgetting.last_version(connection, target.memory_id)
        echoes = Echoes(index.reader, not_among(forgetting.forgotten_words(connection, stored), known), known)
        if target.is_whole:
            if last.listed_as == "":
                raise InvalidInputError(
                    'Its statements were forgotten one by one. list(state="forgotten") gives their ids.'
                )
            for each in filter(None, (id, last.merged_into)):
                forgetting.revive(writer, each)
        elif last.state == "forgotten" and last.listed_as is None:
            raise InvalidInputError(f"Its whole memory is forgotten. Bring back {target.memory_id} first.")
        forgetting.uncut(writer, id, lambda piece: text_cuts.spliced(piece, (), echoes.of(piece))[0])
        if target.is_whole:
            return Memory(**queries.memory_fields(forgetting.last_version(connection, id), stored.scope))
        target.reload(connection)
        return target.as_memory()
