"""The one process of a root that handles the hooks' events, in order, until it is idle."""

from __future__ import annotations

import asyncio
import json
import os
import secrets
import socket
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from graphmem.hook_folder import HookFolder, write
from graphmem.hooks.client import described

_TAKE_OVER = 40  # Seconds that a process which is ending may take to stop its builder.


def main(root: Path) -> None:
    folder = HookFolder(root)
    lock, deadline = FileLock(folder.path / "resident.lock"), time.time() + _TAKE_OVER
    while not lock.is_locked:
        try:
            lock.acquire(0.2)
        except Timeout:
            if folder.address.exists() or time.time() > deadline:
                return
    # Before the slow imports, so that a second process that hooks start meanwhile ends at once.
    port, hooks, own = socket.create_server(("127.0.0.1", 0)), secrets.token_hex(), secrets.token_hex()
    write(folder.address, {"port": port.getsockname()[1], "pid": os.getpid(), "hook": hooks, "resident": own})
    try:
        asyncio.run(_serve(folder, port, hooks.encode(), own.encode()))
    except Exception as error:
        folder.note(f"The resident process stopped. {described(error)}")
        folder.address.unlink(missing_ok=True)
        sys.exit(1)


async def _serve(folder: HookFolder, port: socket.socket, hooks_password: bytes, own_password: bytes) -> None:
    from graphmem.hooks.sessions import Event, Sessions
    from graphmem.memory import GraphMemory

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, json.JSONDecodeError):  # The hook has hung up.
            if secrets.compare_digest(await reader.readexactly(len(hooks_password)), hooks_password):
                writer.write(own_password)
                event = Event(**json.loads(await reader.read()))
                if (context := await sessions.answer(event)) is not None:
                    writer.write(json.dumps(context).encode())

    async with GraphMemory(folder.path.parent) as memory:
        os.chdir(memory.root)
        sessions = Sessions(memory, folder)
        with closing(await asyncio.start_server(answer, sock=port)):
            while folder.address.exists() and time.time() < sessions.used + memory.settings.hook_idle:
                await sessions.catch_up()
                await asyncio.sleep(0.5)
            folder.address.unlink(missing_ok=True)
        await sessions.catch_up()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
