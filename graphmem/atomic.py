"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path at which to make a file or a folder. Once on disk, it takes the target's place, owner-only."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".graphmem-", dir=target.parent) as staging:
        draft, old = Path(staging, "new"), Path(staging, "old")
        yield draft
        for path in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        draft.chmod(0o700 if draft.is_dir() else 0o600)
        if target.is_dir():
            target.rename(old)
        try:
            draft.replace(target)
        except BaseException:
            if old.exists():
                old.rename(target)
            raise
