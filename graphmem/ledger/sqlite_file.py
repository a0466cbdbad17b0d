"""Keeps hold of the ledger's file, against two ways in which SQLite would lose an acknowledged write."""

from __future__ import annotations

import os
import struct
import sys
import weakref
from pathlib import Path

from graphmem.errors import StorageError

_SHARED_BYTES = (0x40000002, 510)  # The range that SQLite locks to say "in use".


class FileWatch:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = os.open(path, os.O_RDONLY)
        self.close = weakref.finalize(self, os.close, self._file)
        if sys.platform == "linux":
            import fcntl

            # SQLite's own lock ends when the host closes any descriptor of the file, as after copying
            # the store. The next process to leave would then delete the log that this one still writes
            # to. A lock on the open file description survives that.
            lock = struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, *_SHARED_BYTES, 0)
            fcntl.fcntl(self._file, fcntl.F_OFD_SETLKW, lock)

    def check(self) -> None:
        """SQLite goes on using a file that was deleted or emptied."""
        held = os.fstat(self._file)
        if not held.st_size or not self._path.exists() or not os.path.samestat(self._path.stat(), held):
            raise StorageError(
                f"The ledger at {self._path} was emptied, deleted or moved while it was open. "
                "Nothing was read or saved. Call close(), or open a new GraphMemory."
            )
