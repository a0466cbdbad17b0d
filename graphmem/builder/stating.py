"""The statements of a user's pack: their own words or, with an LLM, the facts distilled from those."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row

from graphmem.builder.resources import BuilderResources
from graphmem.graph import BuiltPart
from graphmem.ledger import facts, statements
from graphmem.ledger.inputs import moment
from graphmem.ledger.scopes import StoredScope, by_id
from graphmem.ledger.statements import source_of
from graphmem.models import load_chat
from graphmem.statements.finding import Found, Source, find, tells_of_self


class Stating:
    """They are found before the pack goes to Cognee, and stored as it is published."""

    def __init__(self, resources: BuilderResources, stored: StoredScope) -> None:
        self._resources = resources
        self._stored = stored
        self._found: dict[int, list[Found]] = {}
        self._facts: dict[int, str] = {}
        self._to_distil: set[int] = set()

    async def prepare(
        self, rows: Sequence[Row[Any]], built: Mapping[int, Sequence[BuiltPart]], *, by_llm: bool
    ) -> None:
        rows = sorted((row for row in rows if row.build != "ready"), key=lambda row: (row.at, row.seq))
        sources = {row.seq: source_of(row, any(part.multilingual for part in built[row.seq])) for row in rows}
        self._find(sources)
        talk = (row for row in rows if by_llm and row.facts is None and not sources[row.seq].is_note)
        unread = [row for row in talk if self._found[row.seq] or tells_of_self(sources[row.seq])]
        if unread:
            self._to_distil = {row.seq for row in unread}
            await self._distil(unread, sources)

    def is_done(self, seq: int) -> bool:
        """False for a version that a model's outage has cut short."""
        return seq in self._found and (seq in self._facts or seq not in self._to_distil)

    def store(self, connection: Connection, seqs: Sequence[int]) -> None:
        statements.store(
            connection, {seq: self._found[seq] for seq in seqs if seq in self._found}, self._facts
        )

    def _find(self, sources: Mapping[int, Source]) -> None:
        found = find(self._resources.statements.judges, list(sources.values()))
        self._found.update(zip(sources, found, strict=True))

    async def _distil(self, rows: Sequence[Row[Any]], sources: dict[int, Source]) -> None:
        """Only messages in which the user may tell something are sent, so most cost no tokens."""
        from graphmem.statements.distilling import Distiller

        resources = self._resources
        with resources.database.read() as connection:
            finish = resources.statements.read(connection, by_id(connection, self._stored.id) or self._stored)
        known = finish(resources.database)
        current = [
            each for each, is_current in zip(known.statements, known.current(), strict=True) if is_current
        ]
        distiller = Distiller(load_chat(resources.settings), resources.statements.judges, current)
        for row in rows:
            distilled = await distiller.distil(sources[row.seq], self._found[row.seq], moment(row.at))
            self._facts[row.seq] = facts.checked([asdict(fact) for fact in distilled], row.text, self._stored)
            self._find({row.seq: sources[row.seq]._replace(facts=facts.from_text(self._facts[row.seq]))})
            distiller.learn(row.uid, moment(row.at), self._found[row.seq], distilled)
