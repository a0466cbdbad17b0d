"""Hands the builder requests, and gives up on one that has fallen silent.

Every request can be repeated safely, since the builder finds its work in the ledger. So when the
builder exits, on purpose or not, the open requests go to the next: that is how one is taken over.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import graphmem.errors as errors
from graphmem.builder.connection import Link
from graphmem.builder.delegation import Workers
from graphmem.builder.protocol import BEAT_SECONDS
from graphmem.errors import BuildError, GraphMemoryError
from graphmem.settings import Settings

_CRASHES_ALLOWED = 2


@dataclass
class _Request:
    message: dict[str, Any]
    loop: asyncio.AbstractEventLoop
    replies: asyncio.Queue[dict[str, Any]] = field(default_factory=asyncio.Queue)
    crashes: int = 0

    def deliver(self, reply: dict[str, Any]) -> None:
        # A closed loop means that the caller is gone. The ledger has the outcome all the same.
        with contextlib.suppress(RuntimeError):
            self.loop.call_soon_threadsafe(self.replies.put_nowait, reply)


class BuilderClient:
    """Safe to use from any thread and any event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.RLock()  # The garbage collector may call `stop` at any point.
        self._ids = itertools.count()
        self._open: dict[int, _Request] = {}
        self._link: Link | None = None
        self._heard = 0
        self._owner = os.getpid()
        self._workers = Workers(settings)
        self.delegates = True
        """Whether to leave builds and deletions to workers, while there are any."""

    async def run(
        self, job: str, on_step: Callable[[dict[str, Any]], None] | None = None, **arguments: Any
    ) -> Any:
        """Run a job to its end. If the caller is cancelled, the job goes on without it."""
        if self._owner != os.getpid():  # After a fork, the child and its requests are the parent's.
            self._lock, self._open, self._link, self._owner = threading.RLock(), {}, None, os.getpid()
            self._workers = Workers(self._settings)
        if self.delegates and await self._workers.wait_for_job(job, arguments, on_step):
            return None
        request = _Request(
            {"id": next(self._ids), "job": job, "arguments": arguments}, asyncio.get_running_loop()
        )
        with self._lock:
            self._open[request.message["id"]] = request
            self._submit(request)
        while "step" in (reply := await self._next_reply(request)):
            if on_step:
                on_step(reply["step"])
        if "error" in reply:
            kind: type[GraphMemoryError] = getattr(errors, reply["error"])
            raise kind(reply["message"])
        return reply["result"]

    def stop(self) -> None:
        if self._owner == os.getpid():
            self._workers.close()
            if link := self._abandon("The store was closed during a build"):
                link.stop()

    async def _next_reply(self, request: _Request) -> dict[str, Any]:
        """Silence is counted in beats, so that a host that was itself asleep blames no builder."""
        seconds, heard, beats = self._settings.stall_timeout, self._heard, 0
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(BEAT_SECONDS):
                    return await request.replies.get()
            heard, beats = self._heard, beats + 1 if heard == self._heard else 0
            if beats * BEAT_SECONDS >= max(seconds, 2 * BEAT_SECONDS):
                cause = f"The builder was ended after {seconds:g} s of silence (GRAPHMEM_STALL_TIMEOUT)"
                if link := self._abandon(cause):
                    link.kill()

    def _abandon(self, cause: str) -> Link | None:
        with self._lock:
            link, self._link = self._link, None
            for request in list(self._open.values()):
                self._fail(request, cause)
        return link

    def _submit(self, request: _Request) -> None:
        # PostgreSQL locks each scope apart, so there each worker adds a builder.
        shares = self.delegates or not self._settings.database_url
        self._link = self._link or Link(self._settings, self._route, self._resubmit, shares=shares)
        self._link.send(request.message)

    def _route(self, reply: dict[str, Any]) -> None:
        with self._lock:
            self._heard += 1
            if request := self._open.get(reply.get("id", -1)):
                request.crashes = 0
                if "step" not in reply:
                    del self._open[reply["id"]]
                request.deliver(reply)

    def _resubmit(self, link: Link, end: int | OSError) -> None:
        with self._lock:
            if self._link is not link:
                return
            self._link = None
            for request in list(self._open.values()):
                request.crashes += end != 0
                if isinstance(end, OSError):
                    self._fail(request, f"The builder could not start ({end})")
                elif request.crashes > _CRASHES_ALLOWED:
                    cause = f"The builder keeps dying (exit code {end}; GRAPHMEM_DEBUG=1 shows its log)"
                    self._fail(request, cause)
                else:
                    self._submit(request)

    def _fail(self, request: _Request, cause: str) -> None:
        del self._open[request.message["id"]]
        message = f"{cause}. Saved memories are kept, and the next build finishes the work."
        request.deliver({"error": BuildError.__name__, "message": message})
