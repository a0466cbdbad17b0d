"""What differs between the coding agents: their events, and where they keep their settings."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


class Agent(NamedTuple):
    title: str
    events: Mapping[str, str]
    """Its name for each event that is hooked, with ours."""
    variable: str
    """The environment variable that moves its folder."""
    folder: str
    settings: str
    transcripts: str
    """A pattern for the files of its past sessions."""
    ticks: int = 1
    """Its unit for a hook's timeout, per second."""

    def home(self) -> Path:
        moved = os.environ.get(self.variable)
        if moved and self.variable != "GEMINI_CLI_HOME":  # That one stands for the user's home folder.
            return Path(moved)
        return Path(moved or Path.home(), self.folder)


_SESSION = {"SessionStart": "start", "SessionEnd": "end"}
_TURN = {"UserPromptSubmit": "prompt", "Stop": "stop"}
AGENTS = {
    "claude-code": Agent(
        "Claude Code", _SESSION | _TURN, "CLAUDE_CONFIG_DIR", ".claude", "settings.json", "projects/*/*.jsonl"
    ),
    "codex": Agent("Codex", _SESSION | _TURN, "CODEX_HOME", ".codex", "hooks.json", "*sessions/**/*.jsonl"),
    "gemini": Agent(
        "Gemini CLI",
        _SESSION | {"BeforeAgent": "prompt", "AfterAgent": "stop", "PreCompress": "compact"},
        "GEMINI_CLI_HOME",
        ".gemini",
        "settings.json",
        "tmp/*/chats/session-*.json*",
        ticks=1000,
    ),
}
PATIENCE = {"start": 10.0, "prompt": 5.0, "stop": 1.0, "compact": 0.5, "end": 0.5}
"""How many seconds a hook waits for the resident process, which takes a few to start."""
ANSWERED = ("start", "prompt")
"""The events at which an agent is told something."""
