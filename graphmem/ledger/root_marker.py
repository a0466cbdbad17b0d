"""What a root knows about its ledger, so that one that is lost is not taken for a new one.

The marker file lists the PostgreSQL schemas that the root has been used with. A second file exists
only while a new store has no ledger yet.
"""

from __future__ import annotations

import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

LEDGER_FILE = "ledger.sqlite"
MARKER = "graphmem.store"
UNFINISHED = "graphmem.creating"
_DAMAGED = "damaged-"


@dataclass(frozen=True)
class Marker:
    root: Path

    def create(self) -> None:
        (self.root / UNFINISHED).touch()
        (self.root / MARKER).touch()

    def had_ledger(self) -> bool:
        """Ask before looking at the ledger, which another process may be creating."""
        return (self.root / MARKER).exists() and not (self.root / UNFINISHED).exists()

    def servers(self) -> list[str]:
        try:
            return (self.root / MARKER).read_text(encoding="utf-8", errors="replace").splitlines()
        except FileNotFoundError:
            return []

    def opened(self, server: str | None) -> None:
        with suppress(OSError):  # A root that cannot be written can still be read.
            if server and server not in self.servers() and (self.root / MARKER).exists():
                # In place: its inode tells this store from its copies.
                with (self.root / MARKER).open("a", encoding="utf-8") as file:
                    file.write(server + "\n")
            (self.root / UNFINISHED).unlink(missing_ok=True)


def set_aside(root: Path, files: Iterable[Path]) -> None:
    """Keep what is left of a ledger in a folder of its own, for whoever wants to salvage it."""
    if found := [path for path in files if path.exists()]:
        folder = Path(tempfile.mkdtemp(prefix=time.strftime(f"{_DAMAGED}%Y%m%d-", time.gmtime()), dir=root))
        for path in found:
            path.rename(folder / path.name)


def damaged_ledgers(root: Path) -> list[Path]:
    """The folders that `set_aside` made, if they may still hold text."""
    return sorted({path.parent for path in root.glob(f"{_DAMAGED}*/*") if path.stat().st_size})
