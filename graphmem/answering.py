"""From hits to a reply."""

from __future__ import annotations

from graphmem import prompt
from graphmem.runtime import Runtime
from graphmem.values import Hits, Reply


async def answer(runtime: Runtime, query: str, hits: Hits) -> Reply:
    return Reply(prompt.of_hits(hits), hits)
