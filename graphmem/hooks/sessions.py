"""What an event does to its session: what the agent is told, and when an exchange is saved."""

from __future__ import annotations

import time
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from graphmem import privacy
from graphmem.errors import GraphMemoryError, InvalidInputError
from graphmem.files.chats.coding_agents import typed
from graphmem.hook_folder import HookFolder, read, write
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

    def is_awaited(self) -> bool:
        """Whether its hook would still get an answer."""
        return time.time() < self.at + PATIENCE[self.kind] - 0.1


@dataclass
class Session:
    """It is kept in a file, since it may outlast the resident process."""

    id: str
    folder: str
    told: list[str] = field(default_factory=list)
    """Digests of what the agent has in its context."""
    has_rules: bool = False
    open: list[dict[str, str]] = field(default_factory=list)
    """The messages of the turn in progress."""
    unsaved: list[tuple[str, list[dict[str, str]]]] = field(default_factory=list)
    """Finished turns, each with its folder, while the store or the server does not take them."""
    last: str = ""
    """The digest of the last message. A plugin and a settings file may both deliver it."""
    summaries: int = 0

    def end_turn(self) -> None:
        self.unsaved += [(self.folder, self.open)] * bool(self.open)
        self.open = []


class Sessions:
    def __init__(self, memory: GraphMemory, folder: HookFolder) -> None:
        self._own, self._folder = OwnStore(memory), folder

    async def handle(self, event: Event) -> str:
        """Returns what the agent is told."""
        file = self._folder.session(event.session)
        session = Session(**(read(file) or {"id": event.session, "folder": event.folder}))
        is_opening = event.kind in ("start", "prompt")
        text = _kept(event)
        if text and session.last == (last := digest(event.kind + text)):
            return ""
        if is_opening and not Path(event.folder).is_relative_to(session.folder):  # Not just a `cd` inwards.
            session.end_turn()
            session.folder, session.has_rules = event.folder, False
        if _is_compacted(session, event):
            session.told, session.has_rules = [], False
        if text:
            if event.kind == "prompt":
                session.end_turn()  # The turn before was interrupted.
            at = datetime.fromtimestamp(event.at).astimezone().isoformat()
            role = "user" if event.kind == "prompt" else "assistant"
            session.open.append({"role": role, "content": text, "at": at})
            session.last = last
        if event.kind in ("stop", "end"):
            session.end_turn()
        await self._save(session)
        context = await self._tell(session, event, text) if is_opening and event.is_awaited() else ""
        write(file, asdict(session))
        return context

    async def tidy(self) -> None:
        """Save what sessions have left behind, and clear away old files."""
        for file in self._folder.sessions.glob("*.json"):
            session, age = Session(**read(file)), time.time() - file.stat().st_mtime
            if age > _ABANDONED:
                session.end_turn()
            if session.unsaved:
                await self._save(session)
                write(file, asdict(session))
            elif age > _FORGOTTEN:
                file.unlink()
        for file in self._folder.answers.iterdir():
            if time.time() - file.stat().st_mtime > 60:
                file.unlink()

    def _memories(self, project: Scope) -> OwnStore | TeamServer:
        return TeamServer.of(self._folder, project) or self._own

    async def _tell(self, session: Session, event: Event, text: str) -> str:
        project, told = Scope.project(session.folder), set(session.told)
        query = text[:_LONGEST_QUERY] if len(terms(text[:_LONGEST_QUERY])) > 1 else ""  # Not "continue".
        with_rules = event.kind == "start" or not session.has_rules
        try:
            context = await self._memories(project).tell(project, query, with_rules, told)
        except GraphMemoryError as error:
            self._folder.note(f"{event.name} got no memories. {error}")
            return ""
        if event.is_awaited():
            session.told, session.has_rules = sorted(told), True
            return context
        return ""

    async def _save(self, session: Session) -> None:
        while session.unsaved:
            folder, messages = session.unsaved[0]
            project = Scope.project(folder)
            try:
                session.told += await self._memories(project).remember(project, messages, session.id[:200])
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
    text = privacy.screen(text, _NO_SECRETS).text
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}\n[…]\n{text[-half:]}"


def _is_compacted(session: Session, event: Event) -> bool:
    """Gemini CLI announces an automatic compaction before each request, and seldom makes one."""
    if event.name == "BeforeAgent" or (event.kind, event.cause) == ("compact", "auto"):
        if not (event.transcript and Path(event.transcript).is_file()):
            return event.kind == "compact"
        before, session.summaries = (
            session.summaries,
            Path(event.transcript).read_bytes().count(b"<state_snapshot>"),
        )
        return session.summaries > before
    return event.kind == "compact" or (event.kind == "start" and event.cause in ("compact", "clear"))
