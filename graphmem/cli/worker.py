"""The command that builds for a team."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import signal
from typing import Annotated

import typer

from graphmem import GraphMemory
from graphmem.cli.app import command, run


@command()
def worker(
    interval: Annotated[float, typer.Option(metavar="SECONDS", help="How often to look for work.")] = 0.2,
) -> None:
    """Build whatever any process saves, until stopped. Several workers divide the scopes."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log = logging.getLogger("graphmem")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    run(lambda memory: _until_signal(memory, interval))


async def _until_signal(memory: GraphMemory, interval: float) -> None:
    working = asyncio.create_task(memory.work(interval=interval))
    for number in (signal.SIGTERM, signal.SIGINT):
        with contextlib.suppress(NotImplementedError):  # On Windows, asyncio.run cancels on Ctrl-C.
            asyncio.get_running_loop().add_signal_handler(number, working.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await working
