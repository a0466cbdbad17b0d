"""What an event does to its session: what the agent is told, and when an exchange is saved."""

from __future__ import annotations

import time
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from graphmem import privacy
from graphmem.errors import GraphMemoryError, InvalidInputError
from graphmem.files.chats.coding_agents import typed
from graphmem.hook_folder import HEARD, HookFolder, read, write
from graphmem.hooks.agents import PATIENCE
from graphmem.hooks.briefing import OwnStore, digest
from graphmem.hooks.team_server import TeamServer
from graphmem.memory import GraphMemory
from graphmem.recall.terms import terms
from graphmem.scope import Scope
from graphmem.talk.exchanges import as_said

_LONGEST_TEXT = 20_000  # Characters. The middle of a longer message is a pasted log or file.
_LONGEST_QUERY = 1000
_ABANDONED, _FORGOTTEN = 6 * 3600, 30 * 86400  # Seconds since a session's last event.
_NO_SECRETS = dict.fromkeys(privacy.CATEGORIES, "keep") | {"secret": "redact"}


@dataclass(frozen=True)
class Event:
    name: str
    kind: str
    session: str
    folder: str
    text: str
    cause: str | None
    transcript: str | None
    at: float

    @property
    def is_opening(self) -> bool:
        return self.kind in ("start", "prompt")

    def is_awaited(self) -> bool:
        """Whether its hook would still get an answer."""
        return time.time() < self.at + PATIENCE[self.kind] - 0.1


@dataclass
class Session:
    """It is kept in a file, since it may outlast the resident process."""

    id: str
    folder: str = ""
    """Where it started."""
    away: str = ""
    """Where it is, while that is outside its folder."""
    project: dict[str, Any] = field(default_factory=dict)
    """Its scope, worked out at once: by the turn's end, the agent may have removed its worktree."""
    told: list[str] = field(default_factory=list)
    """Digests of what the agent has in its context."""
    has_rules: bool = False
    open: list[dict[str, str]] = field(default_factory=list)
    """The messages of the turn in progress."""
    unsaved: list[tuple[dict[str, Any], list[dict[str, str]]]] = field(default_factory=list)
    """Finished turns, each with its project, while the store or the server does not take them."""
    last: str = ""
    """The digest of the last message. A plugin and a settings file may both deliver it."""
    summaries: int = 0

    def hear(self, event: Event, text: str) -> None:
        self.folder = self.folder or event.folder
        away = "" if Path(event.folder).is_relative_to(self.folder) else event.folder
        has_left = event.is_opening and away != self.away
        if has_left or not self.project:
            self.end_turn()
            self.away, self.project = away, Scope.project(away or self.folder).to_json() | {"exact": True}
        if _has_new_context(self, event):
            self.told, self.has_rules, self.last = [], False, ""
        if text:
            if event.kind == "prompt":
                self.end_turn()  # The turn before was interrupted.
            at = datetime.fromtimestamp(event.at).astimezone().isoformat()
            self.open.append(
                {"role": "user" if event.kind == "prompt" else "assistant", "content": text, "at": at}
            )
            self.last = digest(event.kind + text)
        if event.kind in ("stop", "end"):
            self.end_turn()
        self.has_rules &= not has_left

    def end_turn(self) -> None:
        self.unsaved += [(self.project, self.open)] * bool(self.open)
        self.open = []


class Sessions:
    def __init__(self, memory: GraphMemory, folder: HookFolder) -> None:
        self._memory, self._own, self._folder = memory, OwnStore(memory), folder

    async def handle(self, event: Event) -> str:
        """Returns what the agent is told."""
        file, text = self._folder.session(event.session), _kept(event)
        session = self._load(file) or Session(event.session)
        if text and session.last == digest(event.kind + text):
            return ""
        session.hear(event, text)
        try:
            await self._save(session)
            return await self._tell(session, event, text) if event.is_opening and event.is_awaited() else ""
        finally:
            write(file, asdict(session))

    async def tidy(self) -> None:
        """Save what sessions have left behind, and clear away old files."""
        for file in self._folder.answers.iterdir():
            if time.time() - file.stat().st_mtime > _ABANDONED:
                file.unlink()
        for file in self._folder.sessions.glob("*.json"):
            session, age = self._load(file), time.time() - file.stat().st_mtime
            if session and age > _ABANDONED:
                session.end_turn()
            if session and session.unsaved:
                await self._save(session)
                write(file, asdict(session))
            elif not session or age > _FORGOTTEN:
                file.with_suffix(HEARD).touch()
                file.unlink()

    def _load(self, file: Path) -> Session | None:
        try:
            return Session(**saved) if (saved := read(file)) else None
        except ValueError:  # As after a power cut.
            self._folder.note(f"{file} was damaged, so its session starts afresh.")
            return None

    async def _tell(self, session: Session, event: Event, text: str) -> str:
        project, told = Scope(**session.project), set(session.told)
        query = text[:_LONGEST_QUERY] if len(terms(text[:_LONGEST_QUERY])) > 1 else ""  # Not "continue".
        with_rules = event.kind == "start" or not session.has_rules
        memories = TeamServer.of(self._folder, project) or self._own
        context = await memories.tell(project, query, with_rules, told)
        if with_rules:
            self._memory.background.start([project])  # An earlier process may have left some unbuilt.
        if not event.is_awaited():
            return ""
        session.told, session.has_rules = sorted(told), True
        return context

    async def _save(self, session: Session) -> None:
        while session.unsaved:
            project, messages = Scope(**session.unsaved[0][0]), session.unsaved[0][1]
            memories = TeamServer.of(self._folder, project) or self._own
            try:
                session.told += await memories.remember(project, messages, session.id[:200])
            except InvalidInputError as error:
                self._folder.note(f"An exchange was refused. {error}")
            except GraphMemoryError as error:
                self._folder.note(f"An exchange waits to be saved. {error}")
                return
            del session.unsaved[0]


def _kept(event: Event) -> str:
    """What a person or the agent said. Secrets go now, since the session's file holds it for a while."""
    if event.kind == "prompt":
        text = as_said(typed(event.text), "user")
    else:
        text = as_said(event.text, "assistant").removesuffix("[no response text]")  # Gemini CLI's words.
    # The first cut may split a secret, which the second then drops.
    return _ends(privacy.screen(_ends(text, 2 * _LONGEST_TEXT), _NO_SECRETS).text, _LONGEST_TEXT)


def _ends(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}\n[…]\n{text[-most // 2 :]}"


def _has_new_context(session: Session, event: Event) -> bool:
    """Gemini CLI announces an automatic compaction before each request, and seldom makes one."""
    if event.name == "BeforeAgent" or (event.kind, event.cause) == ("compact", "auto"):
        if not (event.transcript and Path(event.transcript).is_file()):
            return event.kind == "compact"
        before, session.summaries = (
            session.summaries,
            Path(event.transcript).read_bytes().count(b"<state_snapshot>"),
        )
        return session.summaries > before
    return event.kind == "compact" or (event.kind == "start" and event.cause not in ("resume", "fork"))
