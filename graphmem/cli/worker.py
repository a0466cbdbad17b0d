"""The command that builds for a team."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import signal
from collections.abc import Awaitable
from typing import Annotated

import typer

from graphmem.cli.app import command, run
from graphmem.cli.operating import OlderThan
from graphmem.cli.removing import AllowReset


@command()
def worker(
    interval: Annotated[float, typer.Option(metavar="SECONDS", help="How often to look for work.")] = 0.2,
    purge_every: Annotated[
        str | None, typer.Option(metavar="TIME", help="Also purge, such as every 6h.")
    ] = None,
    older_than: OlderThan = None,
    allow_reset: AllowReset = False,
) -> None:
    """Build whatever any process saves, until stopped. Several workers divide the scopes."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log = logging.getLogger("graphmem")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    run(
        lambda memory: _until_signal(
            memory.work(interval=interval, purge_every=purge_every, older_than=older_than)
        ),
        allow_reset=allow_reset,
    )


async def _until_signal(work: Awaitable[None]) -> None:
    working = asyncio.ensure_future(work)
    for number in (signal.SIGTERM, signal.SIGINT):
        with contextlib.suppress(NotImplementedError):  # On Windows, asyncio.run cancels on Ctrl-C.
            asyncio.get_running_loop().add_signal_handler(number, working.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await working
