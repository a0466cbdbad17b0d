"""Which of the people in a chat is the user. Until someone says, nobody is."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from sqlalchemy import select

from graphmem.display import listed
from graphmem.files.values import Piece
from graphmem.ledger import inputs, scopes
from graphmem.ledger.inputs import Draft
from graphmem.ledger.schema import versions
from graphmem.ledger.store import Store
from graphmem.scope import Scope
from graphmem.statements.history import USER
from graphmem.voices import role_of

ATTACHMENT = "Attachment"
"""The speaker of a file that came with a chat."""


class Speakers:
    """For one import. With no `me`, the names are those that the scope's earlier imports were given."""

    def __init__(self, store: Store, me: str | Sequence[str] | None) -> None:
        names = me if isinstance(me, list | tuple) else [me]
        self._given = None if me is None else {_plain(inputs.label(name, "me")) for name in names}
        self._named_before = cache(partial(_named_before, store))
        self._others, self._own = Counter[str](), set[str]()

    def attributed(self, scope: Scope, piece: Piece, draft: Draft) -> Draft:
        is_named = draft.speaker and not role_of(draft.speaker)
        if not (scope.private and draft.speaker and (piece.among_people or (self._given and is_named))):
            return draft
        names = self._named_before(scope) if self._given is None else self._given
        is_user = not names.isdisjoint((_plain(draft.speaker), _plain(piece.row["speaker"])))
        if is_user:
            self._own.add(draft.speaker)
        elif draft.speaker != ATTACHMENT:
            self._others[draft.speaker] += 1
        return replace(draft, metadata={**(draft.metadata or {}), USER: draft.speaker * is_user})

    @property
    def candidates(self) -> tuple[str, ...]:
        """The speakers, the most frequent first, if none is known to be the user."""
        return () if self._own else tuple(name for name, _ in self._others.most_common())

    def remark(self) -> str | None:
        if self._own:
            return f"Taken for the user: {listed(sorted(self._own), 5)}."
        if not self._others:
            return None
        cause = "No speaker has the name that you gave" if self._given else "Nobody is known to be the user"
        return (
            f"{cause}, so no words of this chat go into the profile. Import again with --me NAME (me=), "
            f"naming one of: {listed(list(self.candidates), 10)}."
        )


def _named_before(store: Store, scope: Scope) -> set[str]:
    with store.database.read() as connection:
        stored = scopes.find(connection, scope)
        query = select(versions.c.speaker, versions.c.metadata).distinct()
        query = query.filter_by(scope_id=stored.id if stored else 0, state="current").where(
            versions.c.origin.is_not(None), versions.c.metadata.startswith(f'{{"{USER}": ')
        )
        rows = connection.execute(query)
        return {_plain(name) for name, data in rows if name and json.loads(data) == {USER: name}}


def _plain(name: object) -> str:
    return " ".join(str(name).split()).casefold().removeprefix("@")
