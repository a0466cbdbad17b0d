"""One connection to a builder: to the one that the store has, or else to a new child of this process."""

from __future__ import annotations

import asyncio
import itertools
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from graphmem.builder import protocol
from graphmem.builder.address import Address, file_for
from graphmem.builder.protocol import Message, Outbox
from graphmem.engine.environment import cognee_environment
from graphmem.errors import BuildError
from graphmem.settings import Settings

_START_SECONDS = 20  # For another process that is starting a builder.
_STOP_SECONDS = 20


def build_error(cause: str) -> Message:
    """The reply to a job that no builder can finish."""
    message = f"{cause}. Saved memories are kept, and the next build finishes the work."
    return {"error": BuildError.__name__, "message": message}


class Link:
    """It connects and reads on a thread of its own, and is of no more use once it has a `last_reply`."""

    def __init__(self, settings: Settings, *, shares: bool) -> None:
        self._settings, self._shares = settings, shares
        self._outbox = Outbox()
        self._lock = threading.RLock()  # The garbage collector may call `stop` at any point.
        self._ids = itertools.count()
        self._open: dict[int, tuple[asyncio.AbstractEventLoop, asyncio.Queue[Message]]] = {}
        self._child: subprocess.Popen[bytes] | None = None
        self._joined: tuple[psutil.Process, socket.socket] | None = None
        self.heard = 0
        """How many messages have come."""
        self.last_reply: Message | None = None
        """What every job that was open at the end is told: an error, or the builder's `exit_code`."""
        threading.Thread(target=self._run, name="graphmem-builder", daemon=True).start()

    def ask(self, job: str, arguments: Message) -> asyncio.Queue[Message]:
        """The queue gets the job's steps, and then its result, its error or `last_reply`."""
        replies = asyncio.Queue[Message]()
        with self._lock:
            if self.last_reply:
                replies.put_nowait(self.last_reply)
            else:
                self._open[id := next(self._ids)] = asyncio.get_running_loop(), replies
                self._outbox.put({"id": id, "job": job, "arguments": arguments})
        return replies

    def stop(self) -> None:
        """Leave another's builder. Let our own finish its current batch, and wait until it is gone."""
        self._end(build_error("The store was closed during a build"))
        if self._joined:
            with suppress(OSError):
                self._joined[1].shutdown(socket.SHUT_RDWR)
        if self._child:
            self._outbox.put({"job": "stop"})
            try:
                self._child.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self._child.kill()
                self._child.wait()

    def kill(self, cause: str) -> None:
        """For a builder that hangs, whoever started it: it may hold the store's lock."""
        self._end(build_error(cause))
        with suppress(psutil.Error):
            if process := self._child or (self._joined and self._joined[0]):
                process.kill()

    def _run(self) -> None:
        try:
            for message in self._connect():
                self.heard += 1
                self._deliver(message.get("id", -1), message)
            self._end({"exit_code": self._child.wait() if self._child else 0})
        except OSError as error:
            self._end(build_error(f"The builder could not start ({error})"))
        self._outbox.close()
        if self._joined:
            self._joined[1].close()

    def _deliver(self, id: int, reply: Message) -> None:
        with self._lock:
            if caller := self._open.get(id) if "step" in reply else self._open.pop(id, None):
                loop, replies = caller
                with suppress(RuntimeError):  # The caller's loop is closed. The ledger has the outcome.
                    loop.call_soon_threadsafe(replies.put_nowait, reply)

    def _end(self, reply: Message) -> None:
        with self._lock:
            self.last_reply = self.last_reply or reply
            for id in list(self._open):
                self._deliver(id, self.last_reply)

    def _connect(self) -> Iterator[Message]:
        with ExitStack() as starting:
            if file := file_for(self._settings) if self._shares else None:
                with suppress(OSError):  # A time-out too. The builder reports a root that cannot be written.
                    starting.enter_context(self._turn_to_start(file.parent))
            replies = (file and self._join(file)) or self._start(file)
            next(replies, None)  # A builder says that it is there once others can find it.
        return replies

    def _turn_to_start(self, root: Path) -> AbstractContextManager[object]:
        """If a start drags on, one process starts another. All at once would swamp a machine that is slow."""
        try:
            return FileLock(root / "builder-start.lock").acquire(_START_SECONDS)
        except Timeout:
            return FileLock(root / "builder-restart.lock").acquire(self._settings.stall_timeout)

    def _join(self, file: Path) -> Iterator[Message] | None:
        address = Address.read(file)
        if not (address and (process := address.process()) and (line := address.connect())):
            return None
        with self._lock:
            self._joined = None if self.last_reply else (process, line)
        with suppress(OSError):
            line.sendall(address.guest_password.encode())
            if self._joined and protocol.is_next(incoming := line.makefile("rb"), address.builder_password):
                self._outbox.start(line.makefile("wb"))
                return protocol.messages(incoming)
        self._joined = None
        line.close()
        return None

    def _start(self, file: Path | None) -> Iterator[Message]:
        environment = cognee_environment(self._settings, os.environ)
        # The child imports what the host would, a custom extractor included, but never from its own folder.
        search_path = [*filter(os.path.isabs, sys.path), str(Path(__file__).parents[2])]
        environment["PYTHONPATH"] = os.pathsep.join(search_path)
        with self._lock:
            if self.last_reply:
                return iter(())
            self._child = child = subprocess.Popen(
                [sys.executable, "-P", "-m", "graphmem.builder.child"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Cognee's own logs can quote memories.
                stderr=None if os.environ.get("GRAPHMEM_DEBUG") else subprocess.DEVNULL,
                cwd=self._settings.root,
                env=environment,
                # Ctrl-C is for the host, which then stops the builder between batches.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert child.stdin and child.stdout
        # Through the pipe, so that keys and passwords show in no process listing.
        settings = asdict(self._settings) | {"root": str(self._settings.root)}
        with suppress(OSError):  # Its exit code will tell.
            protocol.write(
                child.stdin,
                {"settings": settings, "folder": _working_folder(), "address": file and file.name},
            )
        self._outbox.start(child.stdin)
        return protocol.messages(child.stdout)


def _working_folder() -> str | None:
    try:
        return str(Path.cwd())
    except FileNotFoundError:
        return None
