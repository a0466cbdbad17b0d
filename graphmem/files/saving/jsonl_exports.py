"""Loads a JSON Lines export: every version and session that the store lacks."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from graphmem import privacy
from graphmem.errors import InvalidInputError
from graphmem.files.progress import stoppable
from graphmem.files.saving.changes import Changes
from graphmem.files.values import Record
from graphmem.ledger import inputs, queries, records, scopes
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.sessions.rows import SessionRows
from graphmem.ledger.store import Store
from graphmem.scope import Scope
from graphmem.sessions import messages

_SECTIONS = ("goal", "finding", "hypothesis")


def load(store: Store, lines: Sequence[Record], into: Scope | None, changes: Changes) -> None:
    targets = [into] if into else list({records.scope_of(line) for line in lines})
    with store.database.write() as connection:
        covered = [stored for scope in targets if (stored := scopes.find(connection, scope))]
        before = connection.execute(
            select(versions).where(queries.within(covered)).filter_by(state="current")
        ).all()
        ledger_lines = (line for line in stoppable(lines) if line["type"] != "session")
        loaded = records.load(connection, ledger_lines, into=into)
        changes.counts.update(added=loaded.added, unchanged=loaded.unchanged)
        changes.redacted |= loaded.redacted
        # A later version from the export takes the place of the store's own.
        gained = {row.seq: row for row in before if row.memory_id in loaded.memory_ids}
        for seq, row in queries.by_seq(connection, list(gained)).items():
            if row.state != "current" and (stored := scopes.by_id(connection, row.scope_id)):
                changes.replaced(Writer(connection, stored), gained[seq])
                changes.counts.update(added=-1, updated=1)
        sessions = [_session(connection, line, into, changes) for line in lines if line["type"] == "session"]
        list(SessionRows(store, connection).load(stoppable(sessions)))
    if sessions:
        live = sum(session["expires_at"] > time.time() for session in sessions)
        changes.remarks.append(f"Sessions: {live} restored, {len(sessions) - live} expired.")


def _session(connection: Connection, line: Record, into: Scope | None, changes: Changes) -> Record:
    """The record, checked and screened, for the scope that it goes to."""
    stored = scopes.to_write(connection, into or records.scope_of(line))
    policy = stored.policy

    def screened(name: str, at: int, value: Any) -> tuple[str, tuple[int, Any]]:
        if isinstance(value, list):
            for message in value:
                inputs.label(message["role"], "role")
            results = [messages.screened(message, policy) for message in value]
            changes.redacted.update(category for _, found in results for category in found)
            return name, (int(at), [message for message, _ in results])
        note = privacy.screen(value["text"], policy)
        changes.redacted.update(note.redacted)
        section = inputs.choice(value["section"], "section", _SECTIONS)
        return privacy.screen_key(name, policy).text, (int(at), {"section": section, "text": note.text})

    try:
        entries = dict(screened(name, *entry) for name, entry in line["entries"].items())
        inputs.text(json.dumps(entries, ensure_ascii=False), "A session")
        state = {"session": inputs.label(line["session"], "session"), "expires_at": float(line["expires_at"])}
    except InvalidInputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise InvalidInputError("A session in it is not as graphmem writes it. Export again.") from None
    return {"type": "session", "scope": stored.scope.to_json(), "entries": entries, **state}
