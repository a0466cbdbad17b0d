"""How the processes that use one root find the builder that one of them has started."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import socket
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from graphmem import atomic
from graphmem.ledger.root_marker import LEDGER_FILE
from graphmem.settings import Settings

_BUILD_SETTINGS = ("database_", "embedding_", "extract", "entity_", "ontology", "llm", "azure_")


def file_for(settings: Settings) -> Path:
    """Processes share a builder only if they have the same ledger, installation and build settings."""
    building = {name: value for name, value in asdict(settings).items() if name.startswith(_BUILD_SETTINGS)}
    ledger: object
    if settings.database_url:  # These fill in what the URL leaves out.
        ledger = sorted(item for item in os.environ.items() if item[0].startswith("PG"))
    else:  # Another file may be put in its place.
        ledger = (settings.root / LEDGER_FILE).stat().st_ino
    identity = json.dumps([settings.root.as_uri(), ledger, __file__, building])
    return settings.root / f"builder-{hashlib.sha256(identity.encode()).hexdigest()[:16]}.json"


def disown(settings: Settings) -> None:
    """Keep other processes from joining the builders that run now."""
    for file in settings.root.glob("builder-*.json"):
        file.unlink(missing_ok=True)


@dataclass(frozen=True)
class Address:
    """Only the store's owner can read its file. The two passwords authenticate each side to the other."""

    place: str | int
    """On Linux the name of an abstract socket, and elsewhere a port on the loopback interface."""
    pid: int
    started: float
    guest_password: str
    builder_password: str

    @classmethod
    def listen(cls, file: Path) -> tuple[Address, socket.socket]:
        name = f"\0graphmem-{secrets.token_hex(16)}" if sys.platform == "linux" else None
        listener, target = _socket(name or 0)
        listener.bind(target)
        listener.listen()
        place, process = name or listener.getsockname()[1], psutil.Process()
        address = cls(place, process.pid, process.create_time(), secrets.token_hex(), secrets.token_hex())
        with atomic.replacing(file) as draft:
            draft.write_text(json.dumps(asdict(address)))
        return address, listener

    @classmethod
    def read(cls, file: Path) -> Address | None:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads(file.read_text()))
        return None

    def process(self) -> psutil.Process | None:
        """None for the file of a builder that was killed, or that runs in another container."""
        with suppress(psutil.Error):
            if abs((process := psutil.Process(self.pid)).create_time() - self.started) < 2:
                return process
        return None

    def connect(self) -> socket.socket | None:
        line, target = _socket(self.place)
        if line.connect_ex(target):
            line.close()
            return None
        return line


def _socket(place: str | int) -> tuple[socket.socket, str | tuple[str, int]]:
    if isinstance(place, str):
        return socket.socket(socket.AF_UNIX), place
    made = socket.socket()
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made, ("127.0.0.1", place)
