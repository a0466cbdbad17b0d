"""Runs jobs in the builder, and gives up on one that has fallen silent.

Every job can be repeated safely, since the builder finds its work in the ledger. So when the
builder exits, on purpose or not, the open jobs go to the next: that is how one is taken over.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import threading
from collections.abc import Callable
from typing import Any

import graphmem.errors as errors
from graphmem.builder.connection import Link, build_error
from graphmem.builder.protocol import BEAT_SECONDS, Message
from graphmem.settings import Settings

_CRASHES_ALLOWED = 2


class BuilderClient:
    """Safe to use from any thread and any event loop."""

    def __init__(self, settings: Settings, *, shares: bool) -> None:
        """With `shares`, it uses the same builder as the root's other processes."""
        self._settings, self._shares = settings, shares
        self._lock = threading.Lock()
        self._link: Link | None = None
        self._owner = os.getpid()

    async def run(self, job: str, on_step: Callable[[Message], None] | None = None, **arguments: Any) -> Any:
        """Run a job to its end. If the caller is cancelled, the builder goes on with it."""
        crashes = 0
        while True:
            link = self._live_link()
            replies = link.ask(job, arguments)
            while "step" in (reply := await self._next_reply(link, replies)):
                crashes = 0
                if on_step:
                    on_step(reply["step"])
            if "result" in reply:
                return reply["result"]
            crashes += bool(code := reply.get("exit_code"))
            if crashes > _CRASHES_ALLOWED:
                reply = build_error(
                    f"The builder keeps dying (exit code {code}; GRAPHMEM_DEBUG=1 shows its log)"
                )
            if "error" in reply:
                raise getattr(errors, reply["error"])(reply["message"])

    def stop(self) -> None:
        if self._link and self._owner == os.getpid():
            self._link.stop()

    def _live_link(self) -> Link:
        if self._owner != os.getpid():  # After a fork, the link is the parent's.
            self._lock, self._link, self._owner = threading.Lock(), None, os.getpid()
        with self._lock:
            if self._link is None or self._link.last_reply:
                self._link = Link(self._settings, shares=self._shares)
            return self._link

    async def _next_reply(self, link: Link, replies: asyncio.Queue[Message]) -> Message:
        """Silence is counted in beats, so that a host that was itself asleep blames no builder."""
        seconds, heard, beats = self._settings.stall_timeout, link.heard, 0
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(BEAT_SECONDS):
                    return await replies.get()
            heard, beats = link.heard, beats + 1 if heard == link.heard else 0
            if beats * BEAT_SECONDS >= max(seconds, 2 * BEAT_SECONDS):
                link.kill(f"The builder was ended after {seconds:g} s of silence (GRAPHMEM_STALL_TIMEOUT)")
