"""The one process of a root that handles the hooks' events, in order, until it is idle."""

from __future__ import annotations

import asyncio
import os
import select
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from graphmem.hook_folder import HookFolder, read, write
from graphmem.hooks.client import described, ring

_TAKE_OVER = 40  # Seconds that a process which is ending may take to stop its builder.
_TIDY_EVERY = 60


def main(root: Path) -> None:
    folder = HookFolder(root)
    lock, deadline = FileLock(folder.path / "resident.lock"), time.time() + _TAKE_OVER
    while not lock.is_locked:
        if ring(folder) or time.time() > deadline:
            return
        with suppress(Timeout):
            lock.acquire(0.2)
    rung, ending = threading.Event(), threading.Event()
    # Before the slow imports, so that hooks start no second process meanwhile.
    bell = socket.create_server(("127.0.0.1", 0))
    write(folder.address, {"port": bell.getsockname()[1], "pid": os.getpid()})
    threading.Thread(target=_listen, args=(bell, folder, rung, ending), daemon=True).start()
    try:
        asyncio.run(_serve(folder, rung, ending))
    except Exception as error:
        folder.note(f"The resident process stopped. {described(error)}")
        folder.address.unlink(missing_ok=True)
        sys.exit(1)


def _listen(bell: socket.socket, folder: HookFolder, rung: threading.Event, ending: threading.Event) -> None:
    while not ending.is_set():
        with suppress(OSError):  # A hook hangs up at once.
            if select.select([bell], [], [], 1)[0]:
                bell.accept()[0].close()
        try:
            os.utime(folder.address)
        except FileNotFoundError:
            ending.set()
        rung.set()


@contextmanager
def _noting(folder: HookFolder) -> Iterator[None]:
    """Whatever is wrong with one event, it must not stop those behind it."""
    try:
        yield
    except Exception as error:
        folder.note(described(error))


async def _serve(folder: HookFolder, rung: threading.Event, ending: threading.Event) -> None:
    from graphmem.hooks.sessions import Event, Sessions
    from graphmem.memory import GraphMemory

    async def empty_inbox() -> bool:
        for file in (files := sorted(folder.inbox.glob("*.json"))):
            context = ""
            with _noting(folder):
                context = await sessions.handle(Event(**read(file)))
            file.unlink()
            write(folder.answers / file.name, context)
        return bool(files)

    async with GraphMemory(folder.path.parent) as memory:
        os.chdir(memory.root)
        sessions, used, tidied = Sessions(memory, folder), time.time(), 0.0
        while not ending.is_set() and time.time() < used + memory.settings.hook_idle:
            rung.clear()
            if await empty_inbox():
                used = time.time()
            elif time.time() > tidied + _TIDY_EVERY:
                with _noting(folder):
                    await sessions.tidy()
                tidied = time.time()
            await asyncio.to_thread(rung.wait, 1)
        folder.address.unlink(missing_ok=True)
        await empty_inbox()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
