"""Puts the hook into an agent's settings, takes it out again, and finds a project's past sessions."""

from __future__ import annotations

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from graphmem import atomic
from graphmem.errors import ConfigurationError
from graphmem.hook_folder import HookFolder
from graphmem.hooks import json_edit
from graphmem.hooks.agents import AGENTS
from graphmem.hooks.client import LONGEST
from graphmem.scope import Scope


def command(agent: str, root: Path | None) -> str:
    """It needs no PATH, and with -P no file of a project can stand in for a module."""
    where = ["--root", root.as_posix()] if root else []
    words = [Path(sys.executable).as_posix(), "-P", "-m", "graphmem", *where, "hook", agent]
    if sys.platform == "win32" and agent != "claude-code" and shlex.join(words) != " ".join(words):
        return "& " + " ".join(w if shlex.quote(w) == w else "'" + w.replace("'", "''") + "'" for w in words)
    return shlex.join(words)


def install(agent: str, file: Path, command: str | None) -> bool:
    """With no command, remove the hook. Returns whether the file changed."""
    file, ours = file.resolve(), re.compile(rf"graphmem\S* (?:--root .+ )?hook {agent}$")

    def is_our_hook(hook: Any) -> bool:
        return isinstance(hook, dict) and bool(ours.search(str(hook.get("command"))))

    def is_ours(group: Any) -> bool:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        return isinstance(hooks, list) and bool(hooks) and all(map(is_our_hook, hooks))

    try:
        text = before = (file.read_bytes().decode() if file.exists() else "") or json_edit.NEW_FILE
        for event in AGENTS[agent].events:
            text = json_edit.remove(text, ["hooks", event], is_ours)
            for group in range(json_edit.length(text, ["hooks", event])):  # The user may have added to ours.
                text = json_edit.remove(text, ["hooks", event, group, "hooks"], is_our_hook)
        for event, kind in AGENTS[agent].events.items() if command else ():
            # At a session's end the hook waits for nothing, and the agents allow only a little.
            timeout = {} if kind == "end" else {"timeout": (LONGEST + 3) * AGENTS[agent].ticks}
            text = json_edit.append(
                text, ["hooks", event], {"hooks": [{"type": "command", "command": command, **timeout}]}
            )
    except ValueError as error:
        raise ConfigurationError(
            f"{file} is not UTF-8 JSON settings ({error}). Mend it; it was not changed."
        ) from None
    if text == json_edit.NEW_FILE:
        file.unlink(missing_ok=True)
    elif text != before:
        mode = file.stat().st_mode if file.exists() else 0o600
        with atomic.replacing(file) as draft:
            draft.write_bytes(text.encode())
        file.chmod(mode)
    return text != before


def past_sessions(agent: str, project: Scope, hooks: HookFolder) -> list[Path]:
    """The files of those that no hook has heard."""
    found = []
    for file in sorted(AGENTS[agent].home().glob(AGENTS[agent].transcripts)):
        folder = _first(file, "cwd")
        if (marker := file.parents[1] / ".project_root").is_file():  # Gemini CLI's.
            folder = marker.read_text("utf-8", "replace").strip()
        is_ours = folder and Scope.project(folder) == project
        if is_ours and not hooks.has_heard(_first(file, "sessionId|id")):
            found.append(file)
    return found


def _first(transcript: Path, names: str) -> str:
    """The first text that has one of these names. A transcript may be too large to parse for that."""
    field = re.compile(rf'"(?:{names})":\s*("(?:[^"\\]|\\.)*")')
    with transcript.open(encoding="utf-8", errors="replace") as lines:
        return next((str(json.loads(found[1])) for line in lines if (found := field.search(line))), "")
