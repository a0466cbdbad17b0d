"""A chat that was renamed between two exports keeps its first thread, so that no message is saved twice."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from graphmem.ledger import scopes
from graphmem.ledger.inputs import Draft
from graphmem.ledger.schema import versions
from graphmem.ledger.store import Store
from graphmem.scope import Scope

# What a rename leaves of a thread's name. A Slack channel has no id in it, but its times are unique.
_ID = re.compile(r"\([^()]*\)\Z| thread-\w+\Z|\A#(?=\S*\Z)")


class RenamedChats:
    """For one import into one scope. Short ids repeat, so two chats must share a message as well."""

    def __init__(self, store: Store, scope: Scope) -> None:
        self._threads: dict[int | None, list[str]] = defaultdict(list)
        self._first_names: dict[str | None, str] = {}
        with store.database.read() as connection:
            if stored := scopes.find(connection, scope):
                query = select(versions.c.thread, versions.c.speaker, versions.c.at).where(
                    versions.c.scope_id == stored.id, versions.c.origin.is_not(None)
                )
                for row in connection.execute(query.order_by(versions.c.seq)):
                    if signature := _signature(row):
                        self._threads[signature].append(sys.intern(row.thread))

    def under_first_names(self, drafts: Sequence[Draft]) -> list[Draft]:
        for draft in drafts:
            if threads := self._threads.get(_signature(draft)):
                self._first_names[draft.thread] = draft.thread if draft.thread in threads else threads[0]
        return [replace(draft, thread=self._first_names.get(draft.thread, draft.thread)) for draft in drafts]


def _signature(message: Any) -> int | None:
    id = _ID.search(message.thread or "")
    return hash((id[0], message.speaker, message.at)) if id else None
