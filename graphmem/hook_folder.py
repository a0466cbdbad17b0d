"""The hooks' folder in a root. A message waits there only in redacted form, and where `erase` reaches it."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from graphmem.errors import PrivacyError
from graphmem.scope import Scope

HEARD = ".heard"
"""The ending of the empty file that is left of an old session, so that `setup` does not import it again."""
_DAY = 86400
_LONGEST_LOG = 100_000


class HookFolder:
    def __init__(self, root: Path) -> None:
        self.path = root / "hooks"
        self.inbox = self.path / "inbox"
        """The events that the resident process was not there to take."""
        self.sessions = self.path / "sessions"
        self.address = self.path / "resident.json"
        """The resident process's port and passwords. It ends if this is deleted."""
        self.servers = self.path / "servers.json"
        self.log = self.path / "problems.log"

    def make(self) -> None:
        for folder in (self.path, self.inbox, self.sessions):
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

    def load(self, file: Path) -> Any:
        """An event or a session. None if there is none."""
        try:
            return read(file)
        except ValueError:  # As after a power cut.
            self.note(f"{file} was damaged, and is deleted.")
            file.unlink()
            return None

    def redacted(self, text: str, longest: int, policy: Mapping[str, str] | None = None) -> str | None:
        """A message as it may wait here, by default under a user's policy. None if that refuses it."""
        from graphmem import privacy  # A hook that the resident process answers has no time for this.

        try:
            # The first cut may split a secret, which the second then drops.
            screened = privacy.screen(_ends(text, 2 * longest), policy or privacy.policy_for(True, {}))
        except PrivacyError as error:
            self.note(f"An exchange was refused. {error}")
            return None
        return _ends(screened.text, longest)

    def lock(self) -> AbstractContextManager[object]:
        """Held while a waiting message is handled or erased."""
        from filelock import FileLock

        return FileLock(self.path / "messages.lock")

    def erase(self, project: Scope, is_erased: Callable[[str], bool] = bool) -> None:
        """Drop a project's waiting exchanges that have such a message. Call it before the ledger is erased.

        None is left in the place of a prompt, so that the reply which is still to come goes too.
        """
        if not (project.is_project and self.path.is_dir()):
            return

        def goes(scope: Mapping[str, Any], turn: list[dict[str, str] | None]) -> bool:
            return Scope(**scope) == project and any(each and is_erased(each["content"]) for each in turn)

        with self.lock():
            in_project = set()
            for file in self.sessions.glob("*.json"):
                if not (before := self.load(file)):
                    continue
                session = before | {"unsaved": [each for each in before["unsaved"] if not goes(*each)]}
                if Scope(**session["project"]) == project:
                    in_project.add(session["id"])
                    session |= {"told": [], "last": ""}  # A digest could confirm a guess.
                if goes(session["project"], session["open"]):
                    session["open"] = [None]
                if session != before:
                    write(file, session)
            for file in sorted(self.inbox.glob("*.json")):
                if not (event := self.load(file)):
                    continue
                # Outside a repository, a subfolder belongs to the project only if its session started there.
                has_stayed = event["session"] in in_project and Path(event["folder"]).is_relative_to(
                    project.name
                )
                if has_stayed or Scope.project(event["folder"]) == project:
                    in_project.add(event["session"])
                    if event["text"] and is_erased(event["text"]):
                        write(file, event | {"text": None})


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


def _ends(text: str, longest: int) -> str:
    """The middle of a long message is a pasted log or file."""
    return text if len(text) <= longest else f"{text[: longest // 2]}\n[…]\n{text[-longest // 2 :]}"
