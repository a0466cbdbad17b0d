"""The builder process. It takes its jobs in turns, a pack at a time, so a long one holds up no other."""

from __future__ import annotations

import asyncio
import json
import os
import queue
import sys
import threading
import time
import traceback
from collections import deque
from pathlib import Path
from typing import IO, Any, NoReturn

import psutil

from graphmem.builder.causes import as_graphmem_error
from graphmem.builder.jobs import Job, Jobs
from graphmem.builder.resources import BuilderResources, StartAfresh
from graphmem.errors import ModelError, UsageError
from graphmem.settings import Settings

_MAX_MEMORY = 1_500_000_000
_MIN_GROWTH = 300_000_000  # Under a large embedder, a restart would free little and come after every pack.


class Child:
    def __init__(self, settings: Settings, replies: IO[str]) -> None:
        self._settings = settings
        self._replies = replies
        self._resources = BuilderResources(settings)
        self._inbox: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._memory_limit = 0

    def listen(self, requests: IO[str]) -> NoReturn:
        for line in requests:
            request = json.loads(line)
            if request["job"] == "stop":
                with self._resources.writing:
                    _exit()
            self._inbox.put(request)
        _exit()  # The parent is dead.

    async def serve(self) -> None:
        jobs = Jobs(self._resources)
        running: deque[tuple[int, Job]] = deque()
        while True:
            while not (running and self._inbox.empty()):
                try:
                    request = self._inbox.get(timeout=self._settings.builder_idle)
                except queue.Empty:
                    _exit()
                running.append((request["id"], getattr(jobs, request["job"])(**request["arguments"])))
            id, job = running.popleft()
            if await self._advance(id, job):
                running.append((id, job))

    async def _advance(self, id: int, job: Job) -> bool:
        """Run a job's next turn. Returns whether it has more."""
        try:
            reply = await anext(job)
        except StartAfresh:
            _exit()
        except Exception as error:
            traceback.print_exc()
            failure = as_graphmem_error(error)
            self._reply(id, {"error": type(failure).__name__, "message": str(failure)})
            if self._resources.has_engine and not isinstance(failure, UsageError | ModelError):
                _exit()  # Cognee may be left with dead connections or half-open files.
            return False
        if reply:
            self._reply(id, reply)
        if reply and self._resources.has_engine:
            used = psutil.Process().memory_info().rss
            self._memory_limit = self._memory_limit or max(_MAX_MEMORY, used + _MIN_GROWTH)
            if used > self._memory_limit:
                _exit()
        return "result" not in reply

    def _reply(self, id: int, reply: dict[str, Any]) -> None:
        print(json.dumps({"id": id, **reply}), file=self._replies, flush=True)


def _exit() -> NoReturn:
    """Leave at once: libraries' threads must not keep a builder alive."""
    os._exit(0)


def _watch_parent(parent: int) -> NoReturn:
    """The pipe alone cannot tell of the parent's death, since a fork of the parent holds it open."""
    while os.getppid() == parent:
        time.sleep(0.5)
    _exit()


def main() -> None:
    threading.Thread(target=_watch_parent, args=(os.getppid(),), daemon=True).start()
    # The pipes move to private descriptors, out of reach of libraries that print or prompt.
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    start = json.loads(requests.readline())
    if start["folder"]:
        sys.path.append(start["folder"])
    child = Child(Settings(**start["settings"] | {"root": Path(start["settings"]["root"])}), replies)
    threading.Thread(target=child.listen, args=(requests,), daemon=True).start()
    asyncio.run(child.serve())


if __name__ == "__main__":
    main()
