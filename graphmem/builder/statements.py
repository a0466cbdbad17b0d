"""The readings of a user's batch, with the facts that an LLM distils from it if there is one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Connection, Row

from graphmem.builder.resources import BuilderResources
from graphmem.graph import BuiltPart
from graphmem.ledger import readings
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope, by_id
from graphmem.models import load_chat
from graphmem.statements.history import History
from graphmem.stretches import Source


class StatementBuilder:
    """They are made before the batch goes to Cognee, and stored as it is published."""

    def __init__(self, resources: BuilderResources, stored: StoredScope) -> None:
        self._resources = resources
        self._stored = stored
        self._read: dict[int, Source] = {}
        self._facts: dict[int, str] = {}
        self._to_distil: set[int] = set()

    async def prepare(
        self, rows: Sequence[Row[Any]], built: Mapping[int, Sequence[BuiltPart]], *, by_llm: bool
    ) -> None:
        database, users = self._resources.database, self._resources.users
        sources = [
            replace(
                readings.source_of(row, self._stored),
                multilingual=any(p.multilingual for p in built[row.seq]),
            )
            for row in rows
            if row.build != "ready"
        ]
        with database.read() as connection:
            stored = by_id(connection, self._stored.id) or self._stored
        with users.history(database, stored) as history:
            self._read = {each.seq: each for each in users.reader.read(history, sources)}
        undistilled = {row.seq for row in rows if by_llm and row.facts is None and row.settled is None}
        if undistilled:
            await self._distil(history, undistilled)

    def is_done(self, seq: int) -> bool:
        """False for a version that a model's outage has cut short."""
        return bool(self._read) and (seq in self._facts or seq not in self._to_distil)

    def store(self, connection: Connection, seqs: Sequence[int]) -> None:
        for seq in self._facts.keys() & set(seqs):
            same = versions.update().where(versions.c.seq == seq, versions.c.uid == self._read[seq].uid)
            connection.execute(same.values(facts=self._facts[seq]))
        readings.store(connection, [self._read[seq] for seq in seqs if seq in self._read])

    async def _distil(self, history: History, seqs: set[int]) -> None:
        """Only messages in which the user may tell something are sent, so most cost no tokens."""
        from graphmem.statements.distilling import distil, may_tell

        reader, chat = self._resources.users.reader, load_chat(self._resources.settings)
        with history.lock:
            unread = [each for each in self._read.values() if each.seq in seqs and may_tell(history, each)]
        self._to_distil = {each.seq for each in unread}
        for source in unread:
            facts = [asdict(fact) for fact in await distil(chat, reader, history, source)]
            self._facts[source.seq] = readings.checked_facts(facts, source.memory.text, self._stored)
            distilled = replace(source, facts=readings.facts_from_text(self._facts[source.seq]), reading=None)
            with history.lock:
                [self._read[source.seq]] = reader.read(history, [distilled])
