"""graphmem, through its public API with default settings."""

from __future__ import annotations

from typing import Any

from benchmarks.systems.serving import serve
from graphmem import GraphMemory, Scope
from graphmem.recall import weights


class Graphmem:
    def __init__(self) -> None:
        self._memory = GraphMemory()

    async def build(self, scope: str, rows: list[dict[str, str]], user: bool) -> None:
        await self._memory.add_many(rows, scope=_scope(scope, user))
        await self._memory.build(scope=_scope(scope, user))

    async def search(self, scope: str, query: str, limit: int, user: bool, **options: Any) -> dict[str, Any]:
        if "query_type" in options:
            reply = await self._memory.cognee_search(query, scope=_scope(scope, user), limit=limit, **options)
            return {"context": reply.context}
        changed = options.pop("weights", {})
        shipped = {name: getattr(weights, name) for name in changed}
        vars(weights).update(changed)
        hits = await self._memory.search(query, scope=_scope(scope, user), limit=limit, **options)
        vars(weights).update(shipped)
        return {"keys": [hit.key for hit in hits], "relevant": [hit.relevant for hit in hits]}

    async def live(self, user: str, exchanges: list[list[str]], turn_by_turn: bool) -> None:
        from benchmarks.lives import agent  # Agent Framework must not count towards start-up.

        await agent.live(self._memory, Scope.user(user), exchanges, turn_by_turn)

    async def told(self, user: str, question: str, budget: int) -> dict[str, Any]:
        from benchmarks.lives import agent

        return {"context": await agent.told(self._memory, Scope.user(user), question, budget)}

    async def close(self) -> None:
        await self._memory.close()


def _scope(name: str, user: bool) -> Scope:
    return Scope.user(name) if user else Scope(name)


if __name__ == "__main__":
    serve(Graphmem)
