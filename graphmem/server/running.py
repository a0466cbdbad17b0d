"""Runs the application under uvicorn, with its builder kept warm."""

from __future__ import annotations

import asyncio
import ipaddress
import logging
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from graphmem import ConfigurationError, GraphMemory, GraphMemoryError
from graphmem.server.app import make_app
from graphmem.server.middleware import log

_LONGEST_REST = 60.0


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ConfigurationError(
            f"Cannot listen on {host}:{port} ({cause}). Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each body waits 40 ms for an ACK.
    return listener


async def serve(memory: GraphMemory, listener: socket.socket, rate: int, tell: Callable[[str], None]) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    log.setLevel(logging.INFO)
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # Its warnings quote the request.
    if not await memory.tokens():
        tell("There is no token yet, so every request is refused. Make one: graphmem token create --user ID")
    host, port = listener.getsockname()[:2]
    if not ipaddress.ip_address(host).is_loopback:
        tell("Other machines can reach this address, and tokens travel in the clear. Put TLS in front of it.")
    # uvicorn's access log would hold each request's path and query.
    config = uvicorn.Config(
        make_app(memory, rate=rate),
        log_config=None,
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=10,
    )
    # Once it has stopped, uvicorn raises the signal again, which would end us before the store is closed.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    warming = asyncio.ensure_future(_keep_warm(memory))
    tell(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}")
    try:
        await uvicorn.Server(config).serve([listener])
    finally:
        warming.cancel()
        with suppress(asyncio.CancelledError):
            await warming


async def _keep_warm(memory: GraphMemory) -> None:
    while True:
        try:
            await memory.warm_up()
        except GraphMemoryError as error:
            log.error("The builder is not ready. %s", error)
        await asyncio.sleep(min(_LONGEST_REST, memory.settings.builder_idle / 2))
