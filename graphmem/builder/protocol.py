"""Messages between a builder and a process that it serves: JSON lines, over pipes or a socket."""

from __future__ import annotations

import json
import queue
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, TypeAlias

Message: TypeAlias = dict[str, Any]
Step: TypeAlias = Callable[[Message], None]
"""With which a job reports its progress, after each batch."""
BEAT_SECONDS = 0.5


def messages(incoming: IO[bytes]) -> Iterator[Message]:
    """Until the other side is gone."""
    with suppress(OSError), incoming:
        for line in incoming:
            if line.endswith(b"\n"):  # Else it was killed in mid-line.
                yield json.loads(line)


def is_next(incoming: IO[bytes], password: str) -> bool:
    return secrets.compare_digest(incoming.read(len(password)), password.encode())


def write(outgoing: IO[bytes], message: Message) -> None:
    outgoing.write(json.dumps(message).encode() + b"\n")
    outgoing.flush()


class Outbox:
    """Written by a thread of its own, so that a stopped reader blocks nobody."""

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._done = threading.Event()

    def put(self, message: Message) -> None:
        self._queue.put(message)

    def start(self, outgoing: IO[bytes], beats: Callable[[], bool] | None = None) -> None:
        """While `beats` returns true, an empty message is sent as a heartbeat when there is no other."""
        threading.Thread(target=self._run, args=(outgoing, beats), name="graphmem-out", daemon=True).start()

    def close(self, seconds: float = 0) -> None:
        """Wait up to `seconds` for the queued messages to be written."""
        self._queue.put(None)
        self._done.wait(seconds)

    def _run(self, outgoing: IO[bytes], beats: Callable[[], bool] | None) -> None:
        with suppress(OSError), outgoing:  # The reading side notices that the other has gone.
            while True:
                try:
                    message = self._queue.get(timeout=BEAT_SECONDS if beats else None)
                except queue.Empty:
                    if not (beats and beats()):
                        continue
                    message = {}
                if message is None:
                    break
                write(outgoing, message)
        self._done.set()
