"""Showing one scope's memories to the LLM. A prompt is made from one `Review`, so it never mixes scopes."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection, select

from graphmem import prompt
from graphmem.consolidate.values import Skipped
from graphmem.ledger import queries
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.models.base import BadReply
from graphmem.models.chat import Chat, Shape
from graphmem.recall.splitter import split
from graphmem.scheduling.runtime import Runtime
from graphmem.values import Memory

IS_CONVERSATION = (versions.c.kind != "procedural") & (
    (versions.c.kind == "episodic") | versions.c.thread.is_not(None)
)
_MOST_PARTS = 40
_MOST_CHARACTERS = 12_000


@dataclass(frozen=True)
class MemoryPart:
    """A memory, or one part of a long one."""

    memory: Memory
    text: str


def parts_of(memories: Iterable[Memory]) -> list[MemoryPart]:
    return [MemoryPart(memory, text) for memory in memories for text in split(memory.text)]


def fits(parts: Collection[MemoryPart]) -> bool:
    """Whether these are few enough for one prompt."""
    return len(parts) <= _MOST_PARTS and sum(len(p.text) for p in parts) <= _MOST_CHARACTERS


@dataclass(frozen=True)
class Review:
    runtime: Runtime
    chat: Chat
    stored: StoredScope
    left_out: Collection[str]
    skipped: list[Skipped]

    def current(self, connection: Connection, which: ColumnElement[bool]) -> dict[int, Memory]:
        """By version, oldest first."""
        query = select(versions).where(queries.within([self.stored]), queries.is_current(time.time()), which)
        return {
            row.seq: Memory(**queries.memory_fields(row, self.stored.scope))
            for row in connection.execute(query.order_by(versions.c.at, versions.c.seq))
            if row.memory_id not in self.left_out
        }

    async def ask(
        self, instructions: str, parts: Sequence[MemoryPart], shape: type[Shape], notes: Sequence[str] = ()
    ) -> Shape | None:
        """The parts are numbered from 1. A bad reply is noted, and holds up no other parts."""
        entries = (
            prompt.entry(replace(part.memory, id=str(number), text=part.text), with_id=True)
            for number, part in enumerate(parts, 1)
        )
        try:
            return await self.chat.fill("consolidation", instructions, prompt.frame(entries, notes), shape)
        except BadReply as error:
            self.skip([part.memory for part in parts], str(error))
            return None

    def skip(self, memories: Sequence[Memory], cause: str) -> None:
        self.skipped.append(Skipped(tuple(dict.fromkeys(memory.id for memory in memories)), cause))


def cited(parts: Sequence[MemoryPart], numbers: Sequence[int]) -> list[Memory]:
    """The memories behind a reply's numbers, in the parts' order. A made-up number cites nothing."""
    found = (part.memory for number, part in enumerate(parts, 1) if number in numbers)
    return list({memory.id: memory for memory in found}.values())
