"""The builder process. It serves the process that started it, and the root's other processes."""

from __future__ import annotations

import asyncio
import os
import socket
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn

import psutil

from graphmem.builder import build_job, datasets, protocol
from graphmem.builder.address import Address
from graphmem.builder.protocol import Message, Outbox
from graphmem.builder.resources import BuilderResources
from graphmem.engine.failures import as_graphmem_error
from graphmem.errors import GraphMemoryError, ModelError, UsageError
from graphmem.settings import Settings

_JOBS: dict[str, Callable[..., Awaitable[object]]] = {
    job.__name__: job for job in (build_job.build, build_job.warm_up, datasets.search, datasets.sweep)
}
_MAX_MEMORY = 1_500_000_000
_MIN_GROWTH = 300_000_000  # Under a large embedder, a restart would free little and follow every batch.
_POLL_SECONDS = 0.1
_TIDY_SECONDS = 2
_GREETING_SECONDS = 10
_STALLS_IN_A_TURN = 60  # One turn may take so many times `stall_timeout`, since an LLM can be slow.


class _Disconnected(BaseException):
    """The process that asked for a job is gone."""


class Child:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._resources = BuilderResources(settings)
        self._loop = asyncio.new_event_loop()
        self._tasks: set[asyncio.Task[None]] = set()
        self._asked: dict[Outbox, set[int]] = {}
        """The open requests of each process that is connected."""
        self._file: tuple[Path, Address] | None = None
        self._busy_at = time.monotonic()
        self._memory_limit = 0

    def run(self, requests: Iterator[Message], replies: IO[bytes], address_file: str | None) -> None:
        _in_thread(self._watch_parent, os.getppid())
        if address_file:
            with suppress(OSError):  # Then other processes start builders of their own, and all take turns.
                address, listener = Address.listen(file := self._settings.root / address_file)
                self._file = file, address
                _in_thread(self._admit, listener, address)
        _in_thread(self._serve_parent, requests, replies)
        self._loop.run_until_complete(self._run_until_idle())

    def _watch_parent(self, parent: int) -> NoReturn:
        """The pipe alone cannot tell of the parent's death, since a fork of the parent holds it open."""
        while os.getppid() == parent:
            time.sleep(0.5)
        self._exit()

    def _serve_parent(self, requests: Iterator[Message], replies: IO[bytes]) -> NoReturn:
        self._serve(requests, replies)
        self._exit()

    def _admit(self, listener: socket.socket, address: Address) -> None:
        while True:
            with suppress(ConnectionError):
                _in_thread(self._serve_guest, listener.accept()[0], address)

    def _serve_guest(self, line: socket.socket, address: Address) -> None:
        with line, suppress(OSError), line.makefile("rb") as incoming:
            line.settimeout(_GREETING_SECONDS)
            if protocol.is_next(incoming, address.guest_password):
                line.settimeout(None)
                line.sendall(address.builder_password.encode())
                self._serve(protocol.messages(incoming), line.makefile("wb"))

    def _serve(self, requests: Iterator[Message], replies: IO[bytes]) -> None:
        outbox, asked = Outbox(), set[int]()
        self._asked[outbox] = asked
        longest = _STALLS_IN_A_TURN * self._settings.stall_timeout
        outbox.start(replies, beats=lambda: bool(asked) and self._resources.turns.seconds < longest)
        outbox.put({})
        for request in requests:
            if request["job"] != "stop":
                asked.add(request["id"])
                self._loop.call_soon_threadsafe(self._begin, self._work(outbox, request))
            elif self._resources.engine:
                self._loop.call_soon_threadsafe(self._begin, self._stop())
            else:
                self._exit()
        del self._asked[outbox]
        outbox.close()

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := self._loop.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _work(self, outbox: Outbox, request: Message) -> None:
        id, job = request["id"], _JOBS[request["job"]]
        try:
            result = await job(self._resources, partial(self._step, outbox, id), **request["arguments"])
            outbox.put({"id": id, "result": result})
        except _Disconnected:
            pass
        except Exception as error:
            traceback.print_exc()
            failure = as_graphmem_error(error)
            outbox.put({"id": id, "error": type(failure).__name__, "message": str(failure)})
            if self._resources.engine and not isinstance(failure, UsageError | ModelError):
                self._exit()  # Cognee may be left with dead connections or half-open files.
        self._asked.get(outbox, set()).discard(id)
        self._busy_at = time.monotonic()
        self._check_memory()

    def _step(self, outbox: Outbox, id: int, step: Message) -> None:
        self._check_memory()
        if outbox not in self._asked:
            raise _Disconnected
        outbox.put({"id": id, "step": step})

    def _check_memory(self) -> None:
        """Stop if the process has grown too large, but not within a long text, which would start again."""
        if self._resources.engine and not self._resources.turns.suspended:
            used = psutil.Process().memory_info().rss
            self._memory_limit = self._memory_limit or max(_MAX_MEMORY, used + _MIN_GROWTH)
            if used > self._memory_limit:
                self._begin(self._stop())

    async def _run_until_idle(self) -> None:
        tidy_at = 0.0
        try:
            while self._tasks or time.monotonic() - self._busy_at < self._settings.builder_idle:
                await asyncio.sleep(_POLL_SECONDS)
                if self._resources.engine and time.monotonic() > tidy_at:
                    tidy_at = await self._tidy() + time.monotonic()
            await self._stop()
        finally:
            self._exit()

    async def _tidy(self) -> float:
        """What a builder does unasked, a little at a time. Returns the seconds until it should go on."""
        try:
            self._resources.drop_erased_users()
            if not await datasets.drop_surplus(self._resources):
                return _TIDY_SECONDS
        except GraphMemoryError:
            traceback.print_exc()  # Nobody waits for this. A job that needs the same will report it.
            return 30 * _TIDY_SECONDS
        self._busy_at = time.monotonic()
        return 0

    async def _stop(self) -> None:
        await self._resources.turns.exit_after_turn(self._exit)

    def _exit(self) -> NoReturn:
        """Leave at once: libraries' threads must not keep a builder alive."""
        try:
            if self._file and Address.read(self._file[0]) == self._file[1]:
                self._file[0].unlink()
            for outbox in list(self._asked):
                outbox.close(seconds=0.5)
        finally:
            os._exit(0)


def _in_thread(work: Any, *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def main() -> None:
    # The pipes move to private descriptors, out of reach of libraries that print or prompt.
    requests, replies = protocol.messages(os.fdopen(os.dup(0), "rb")), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if start := next(requests, None):
        if start["folder"]:
            sys.path.append(start["folder"])
        settings = Settings(**start["settings"] | {"root": Path(start["settings"]["root"])})
        Child(settings).run(requests, replies, start["address"])


if __name__ == "__main__":
    main()
