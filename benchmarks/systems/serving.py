"""A system's side of the pipe. It needs only the standard library, since Mem0 has its own environment."""

from __future__ import annotations

import asyncio
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any, Protocol


class Adapter(Protocol):
    async def build(self, scope: str, rows: list[dict[str, str]], user: bool) -> None:
        """Save the memories, and return when they can be found."""

    async def search(self, scope: str, query: str, limit: int, user: bool, **options: Any) -> dict[str, Any]:
        """The `keys` found, best first, or a `context`."""

    async def close(self) -> None: ...


def serve(adapter: Callable[[], Adapter]) -> None:
    """Answer one JSON line with another. Calls are timed here, so the pipe is no part of any figure."""
    with os.fdopen(os.dup(1), "w") as replies, asyncio.Runner() as runner:
        os.dup2(2, 1)  # What a library prints goes to the log.
        system = adapter()
        for line in sys.stdin:
            print(json.dumps(runner.run(_answer(system, **json.loads(line)))), file=replies, flush=True)
        runner.run(system.close())


async def _answer(system: Adapter, job: str, calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    results = []
    for arguments in calls:
        start = time.perf_counter()
        result = await getattr(system, job)(**arguments)
        results.append({"seconds": time.perf_counter() - start, **(result or {})})
    return results
