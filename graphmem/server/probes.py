"""`/readyz` and `/metrics`. They need no token, so they hold only counts, and ask the store seldom."""

from __future__ import annotations

import asyncio
import math
import time

from fastapi import Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)

from graphmem import GraphMemory, GraphMemoryError, Health
from graphmem.server.middleware import log, reply

_FRESH_SECONDS = 0.5
_PATIENCE_SECONDS = 5


class Probes:
    def __init__(self, memory: GraphMemory) -> None:
        self._memory = memory
        self._checks: dict[bool, tuple[float, asyncio.Task[Health | None]]] = {}
        self._registry = registry = CollectorRegistry()
        labels = ["method", "route"]
        self._requests = Counter("graphmem_requests", "Requests.", [*labels, "status"], registry=registry)
        self._seconds = Histogram("graphmem_request_seconds", "Time to reply.", labels, registry=registry)
        self._up = Gauge("graphmem_store_up", "Whether the store can be read.", registry=registry)
        self._gauges = {
            field: Gauge(f"graphmem_{name}", meaning, registry=registry)
            for field, name, meaning in (
                ("pending", "pending_memories", "The backlog: versions that await a build."),
                ("oldest_pending_seconds", "oldest_pending_seconds", "The age of the oldest of those."),
                ("failed", "failed_memories", "Memories that failed to build."),
            )
        }

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)

    async def readyz(self) -> Response:
        is_ready = await self._health(write=True) is not None
        return reply({"status": "ready" if is_ready else "not ready"}, 200 if is_ready else 503)

    async def metrics(self) -> Response:
        health = await self._health(write=False)
        self._up.set(health is not None)
        for field, gauge in self._gauges.items():
            gauge.set(getattr(health, field) if health else math.nan)
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    async def _health(self, *, write: bool) -> Health | None:
        """Callers share one check, so that probes of a store that hangs do not pile up."""
        started, check = self._checks.get(write, (0, None))
        if check is None or (check.done() and time.monotonic() - started > _FRESH_SECONDS):
            check = asyncio.create_task(self._check(write))
            self._checks[write] = time.monotonic(), check
        await asyncio.wait([check], timeout=_PATIENCE_SECONDS)
        return check.result() if check.done() else None

    async def _check(self, write: bool) -> Health | None:
        try:
            return await self._memory.health(write=write)
        except GraphMemoryError as error:
            log.error("%s: %s", type(error).__name__, error)
            return None
