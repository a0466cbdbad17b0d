"""The folder in a root through which hooks reach the resident process, and where both note problems."""

from __future__ import annotations

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

HEARD = ".heard"
"""The ending of the empty file that is left of an old session, so that `setup` does not import it again."""
_DAY = 86400
_LONGEST_LOG = 100_000


class HookFolder:
    def __init__(self, root: Path) -> None:
        self.path = root / "hooks"
        self.inbox, self.answers, self.sessions = (self.path / n for n in ("inbox", "answers", "sessions"))
        self.address = self.path / "resident.json"
        """The resident process touches it each second, and ends if it is deleted."""
        self.servers = self.path / "servers.json"
        self.log = self.path / "problems.log"

    def make(self) -> None:
        for folder in (self.path, self.inbox, self.answers, self.sessions):
            folder.mkdir(mode=0o700, exist_ok=True)

    def session(self, id: str) -> Path:
        return self.sessions / f"{hashlib.sha256(id.encode(errors='replace')).hexdigest()[:32]}.json"

    def has_heard(self, id: str) -> bool:
        return self.session(id).exists() or self.session(id).with_suffix(HEARD).exists()

    def note(self, problem: str) -> None:
        with suppress(OSError):  # There is nowhere left to say it.
            is_full = self.log.exists() and self.log.stat().st_size > _LONGEST_LOG
            with self.log.open("w" if is_full else "a", encoding="utf-8", errors="replace") as log:
                log.write(f"{_stamp(time.time())} {' '.join(problem.split())}\n")

    def problems(self) -> list[str]:
        """Those of the last day, oldest first."""
        lines = self.log.read_text("utf-8", "replace").splitlines() if self.log.exists() else []
        return [line for line in lines if line >= _stamp(time.time() - _DAY)]


def write(file: Path, value: object) -> None:
    """Whole or not at all. `atomic` would cost a hook two imports and a wait for the disk."""
    draft = file.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(value), encoding="ascii")
    draft.replace(file)


def read(file: Path) -> Any:
    """None if it is not there."""
    try:
        return json.loads(file.read_bytes())
    except FileNotFoundError:
        return None


def _stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(seconds))
