"""Starts the builder on first need, and hands it requests as JSON lines.

Every request can be repeated safely, since the builder finds its work in the ledger. So when the
child exits, on purpose or not, the open requests go to a new one.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import graphmem.errors as errors
from graphmem.builder.delegation import Workers
from graphmem.engine.environment import cognee_environment
from graphmem.errors import BuildError, GraphMemoryError
from graphmem.settings import Settings

_CRASHES_ALLOWED = 2
_STOP_SECONDS = 20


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
        self._child: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()
        self._workers = Workers(settings)
        self.delegates = True
        """Whether to leave builds and deletions to workers, while there are any."""

    async def run(
        self, job: str, on_step: Callable[[dict[str, Any]], None] | None = None, **arguments: Any
    ) -> Any:
        """Run a job to its end. If the caller is cancelled, the job goes on without it."""
        if self._owner != os.getpid():  # After a fork, the child and its requests are the parent's.
            self._lock, self._open, self._child, self._owner = threading.RLock(), {}, None, os.getpid()
            self._workers = Workers(self._settings)
        if self.delegates and await self._workers.wait_for_job(job, arguments, on_step):
            return None
        request = _Request(
            {"id": next(self._ids), "job": job, "arguments": arguments}, asyncio.get_running_loop()
        )
        with self._lock:
            self._open[request.message["id"]] = request
            self._submit(request)
        while "step" in (reply := await request.replies.get()):
            if on_step:
                on_step(reply["step"])
        if "error" in reply:
            kind: type[GraphMemoryError] = getattr(errors, reply["error"])
            raise kind(reply["message"])
        return reply["result"]

    def stop(self) -> None:
        """Let the builder finish the pack in hand, and wait until it is gone."""
        if self._owner != os.getpid():
            return
        self._workers.close()
        with self._lock:
            child, self._child = self._child, None
            for request in list(self._open.values()):
                self._fail(request, "The store was closed during a build")
            if child is None:
                return
            _send(child, {"job": "stop"})
        try:
            child.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()

    def _submit(self, request: _Request) -> None:
        try:
            self._child = self._child or self._start()
        except OSError as error:
            self._fail(request, f"The builder could not start ({error})")
        else:
            _send(self._child, request.message)

    def _start(self) -> subprocess.Popen[bytes]:
        environment = cognee_environment(self._settings, os.environ)
        # The child imports what the host would, a custom extractor included, but never from its own folder.
        search_path = [*filter(os.path.isabs, sys.path), str(Path(__file__).parents[2])]
        environment["PYTHONPATH"] = os.pathsep.join(search_path)
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "graphmem.builder.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Cognee's own logs can quote memories.
            stderr=None if os.environ.get("GRAPHMEM_DEBUG") else subprocess.DEVNULL,
            cwd=self._settings.root,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the host, which then stops the builder between packs.
        )
        # Through the pipe, so that keys and passwords show in no process listing.
        settings = asdict(self._settings) | {"root": str(self._settings.root)}
        _send(child, {"settings": settings, "folder": _working_folder()})
        threading.Thread(target=self._listen, args=(child,), name="graphmem-builder", daemon=True).start()
        return child

    def _listen(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdin and child.stdout
        with child.stdout:
            for line in child.stdout:
                if line.endswith(b"\n"):  # Else it was killed in mid-line.
                    self._route(json.loads(line))
        code = child.wait()
        with self._lock:
            with contextlib.suppress(OSError):
                child.stdin.close()
            if self._child is child:
                self._child = None
                self._resubmit(code)

    def _route(self, reply: dict[str, Any]) -> None:
        with self._lock:
            if request := self._open.get(reply["id"]):
                request.crashes = 0
                if "step" not in reply:
                    del self._open[reply["id"]]
                request.deliver(reply)

    def _resubmit(self, code: int) -> None:
        for request in list(self._open.values()):
            request.crashes += code != 0
            if request.crashes > _CRASHES_ALLOWED:
                self._fail(
                    request, f"The builder keeps dying (exit code {code}; GRAPHMEM_DEBUG=1 shows its log)"
                )
            else:
                self._submit(request)

    def _fail(self, request: _Request, cause: str) -> None:
        del self._open[request.message["id"]]
        message = f"{cause}. Saved memories are kept, and the next build finishes the work."
        request.deliver({"error": BuildError.__name__, "message": message})


def _send(child: subprocess.Popen[bytes], message: dict[str, Any]) -> None:
    assert child.stdin
    # If the child has just exited, its listener resubmits the request.
    with contextlib.suppress(OSError):
        child.stdin.write(json.dumps(message).encode() + b"\n")
        child.stdin.flush()


def _working_folder() -> str | None:
    try:
        return str(Path.cwd())
    except FileNotFoundError:
        return None
