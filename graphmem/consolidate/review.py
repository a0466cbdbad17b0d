"""Showing one scope's memories to the LLM. A prompt is made from one `Review`, so it never mixes scopes."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Row, select

from graphmem import prompt
from graphmem.consolidate.values import Skipped
from graphmem.ledger import reading
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.models import BadReply
from graphmem.models.chat import Chat, Shape
from graphmem.runtime import Runtime
from graphmem.store import Store
from graphmem.values import Memory

IS_CONVERSATION = (versions.c.kind != "procedural") & (
    (versions.c.kind == "episodic") | versions.c.thread.is_not(None)
)
_MOST_PASSAGES = 40
_MOST_CHARACTERS = 12_000


@dataclass(frozen=True)
class Passage:
    """A memory, or one part of a long one."""

    memory: Memory
    text: str


def fits(passages: Collection[Passage]) -> bool:
    """Whether these are few enough for one prompt."""
    return len(passages) <= _MOST_PASSAGES and sum(len(p.text) for p in passages) <= _MOST_CHARACTERS


@dataclass(frozen=True)
class Review:
    runtime: Runtime
    chat: Chat
    stored: StoredScope
    left_out: Collection[str]
    skipped: list[Skipped]

    def current(self, store: Store, which: ColumnElement[bool]) -> list[Row[Any]]:
        query = select(versions).where(reading.within([self.stored]), reading.is_current(time.time()), which)
        with store.database.read() as connection:
            rows = connection.execute(query.order_by(versions.c.at, versions.c.seq)).all()
        return [row for row in rows if row.memory_id not in self.left_out]

    def memory(self, row: Row[Any]) -> Memory:
        return Memory(**reading.memory_fields(row, self.stored.scope))

    async def ask(
        self, instructions: str, passages: Sequence[Passage], shape: type[Shape], notes: Sequence[str] = ()
    ) -> Shape | None:
        """The passages are numbered from 1. A bad reply is noted, and holds up no other passages."""
        entries = (
            prompt.entry(replace(passage.memory, id=str(number), text=passage.text), with_id=True)
            for number, passage in enumerate(passages, 1)
        )
        try:
            return await self.chat.fill("consolidation", instructions, prompt.frame(entries, notes), shape)
        except BadReply as error:
            self.skip([passage.memory for passage in passages], str(error))
            return None

    def skip(self, memories: Sequence[Memory], cause: str) -> None:
        self.skipped.append(Skipped(tuple(dict.fromkeys(memory.id for memory in memories)), cause))


def cited(passages: Sequence[Passage], numbers: Sequence[int]) -> list[Memory]:
    """The memories behind a reply's numbers, in the passages' order. A made-up number cites nothing."""
    found = (passage.memory for number, passage in enumerate(passages, 1) if number in numbers)
    return list({memory.id: memory for memory in found}.values())
