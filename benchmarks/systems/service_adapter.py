"""graphmem as one web worker of a chat service. It uses only what every release offers."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from typing import Any

import psutil
from agent_framework import Agent

from benchmarks.lives.agent import ScriptedClient, fail
from benchmarks.systems.graphmem_adapter import Graphmem
from benchmarks.systems.serving import serve
from graphmem import Scope
from graphmem.agents import GraphMemoryContextProvider


class Worker(Graphmem):
    async def turns(self, user: str, exchanges: Sequence[Sequence[str]]) -> dict[str, Any]:
        """For each turn, how much longer it takes with memory than without. The model answers at once."""
        client = ScriptedClient()
        provider = GraphMemoryContextProvider(self._memory, user=Scope.user(user), on_error=fail)
        plain, remembering = Agent(client), Agent(client, context_providers=[provider])
        added = []
        for said, client.reply in exchanges:
            without = await _timed(plain.run(said))
            added.append(await _timed(remembering.run(said)) - without)
        return {"added": added}

    async def save(self, user: str, text: str) -> None:
        await self._memory.add(text, scope=Scope.user(user))

    async def at_once(self, texts: dict[str, str], stagger: float = 0) -> dict[str, Any]:
        """Each user saves a text and searches. Gives how long each waits for a confirmed answer."""

        async def use(user: str, text: str) -> None:
            await self._memory.add(text, scope=Scope.user(user))
            if not await self._memory.search(text[:80], scope=Scope.user(user)):
                raise RuntimeError(f"{user} did not find their memory.")

        async def wait(place: int, user: str) -> float:
            await asyncio.sleep(place * stagger)
            return await _timed(use(user, texts[user]))

        return {"waits": await asyncio.gather(*(wait(place, user) for place, user in enumerate(texts)))}

    async def correct(self, user: str, times: int) -> None:
        for number in range(times):
            await self._memory.add(f"The counter stands at {number}.", scope=Scope.user(user), key="counter")

    async def context(self, user: str, shared: str, query: str) -> None:
        await self._memory.context(query, scope=[Scope.user(user), Scope(shared)])

    async def resident(self) -> dict[str, Any]:
        own = psutil.Process()
        return {"own": own.memory_info().rss, "builders": sum(c.memory_info().rss for c in own.children())}


async def _timed(work: Any) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


if __name__ == "__main__":
    serve(Worker)
