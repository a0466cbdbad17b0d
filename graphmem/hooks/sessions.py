"""What an event does to its session: what the agent is told, and when an exchange is saved."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from graphmem.answers.briefing import digest
from graphmem.errors import GraphMemoryError, InvalidInputError
from graphmem.files.chats.coding_agents import typed
from graphmem.hook_folder import HEARD, HookFolder, write
from graphmem.hooks.agents import ANSWERED, PATIENCE
from graphmem.hooks.client import described
from graphmem.hooks.stores import store_of
from graphmem.memory import GraphMemory
from graphmem.recall.terms import terms
from graphmem.scope import Scope
from graphmem.talk.exchanges import as_said

_LONGEST_TEXT, _LONGEST_QUERY = 20_000, 1000  # Characters.
_ABANDONED, _FORGOTTEN = 6 * 3600, 30 * 86400  # Seconds since a session's last event.
_TIDY_EVERY = 60


@dataclass(frozen=True)
class Event:
    name: str
    kind: str
    session: str
    folder: str
    text: str | None
    """None if it was refused or erased."""
    cause: str | None
    transcript: str | None
    at: float

    def is_awaited(self) -> bool:
        """Whether its hook would still get an answer."""
        return time.time() < self.at + PATIENCE[self.kind] - 0.1


@dataclass
class Session:
    """It is kept in a file, since it may outlast the resident process. `HookFolder.erase` edits that too."""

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
    open: list[Any] = field(default_factory=list)
    """The messages of the turn in progress. If one is None, the turn is not to be saved."""
    unsaved: list[tuple[dict[str, Any], list[dict[str, str]]]] = field(default_factory=list)
    """Finished turns, each with its project, while the store or the server does not take them."""
    last: str = ""
    """The digest of the last message. A plugin and a settings file may both deliver it."""
    last_at: float | None = None
    """Its time. A hook that has left it in the inbox sends it again, for the answer."""
    is_answered: bool = False
    summaries: int = 0

    def follow(self, event: Event) -> None:
        """Note which project the agent is in, and whether it has lost its context."""
        self.folder = self.folder or event.folder
        away = "" if Path(event.folder).is_relative_to(self.folder) else event.folder
        if (event.kind in ANSWERED and away != self.away) or not self.project:
            self.end_turn()
            self.away, self.project = away, Scope.project(away or self.folder).to_json() | {"exact": True}
            self.has_rules = False
        if self._has_new_context(event):
            self.told, self.has_rules, self.last = [], False, ""

    def hear(self, event: Event, text: str | None) -> None:
        mark = digest(event.kind + text) if text else ""
        if text != "" and event.at != self.last_at and not (mark and mark == self.last):
            if is_prompt := event.kind == "prompt":
                self.end_turn()  # The turn before was interrupted.
            at = datetime.fromtimestamp(event.at).astimezone().isoformat()
            self.open.append(
                text and {"role": "user" if is_prompt else "assistant", "content": text, "at": at}
            )
            self.last, self.last_at, self.is_answered = mark, event.at, False
        if event.kind in ("stop", "end"):
            self.end_turn()

    def end_turn(self) -> None:
        if self.open and all(self.open):
            self.unsaved.append((self.project, self.open))
        self.open = []

    def _has_new_context(self, event: Event) -> bool:
        """Gemini CLI announces an automatic compaction before each request, and seldom makes one."""
        if event.name == "BeforeAgent" or (event.kind, event.cause) == ("compact", "auto"):
            if not (event.transcript and (transcript := Path(event.transcript)).is_file()):
                return event.kind == "compact"
            before, self.summaries = self.summaries, transcript.read_bytes().count(b"<state_snapshot>")
            return self.summaries > before
        return event.kind == "compact" or (event.kind == "start" and event.cause not in ("resume", "fork"))


class Sessions:
    def __init__(self, memory: GraphMemory, folder: HookFolder) -> None:
        self._memory, self._folder, self._in_order = memory, folder, asyncio.Lock()
        self.used, self._tidied = time.time(), 0.0

    async def answer(self, event: Event) -> str | None:
        """What the agent is told. None if it is too late, and so the hook leaves the event in the inbox."""
        async with self._in_order:
            await self._empty_inbox()
            if not event.is_awaited():
                return None
            with self._handling():
                return await self._handle(event, with_answer=event.kind in ANSWERED)
            return ""

    async def catch_up(self) -> None:
        """Handle the inbox. Now and then, save what sessions have left behind and clear away old ones."""
        async with self._in_order:
            await self._empty_inbox()
            if time.time() > self._tidied + _TIDY_EVERY:
                with self._handling():
                    await self._tidy()
                self._tidied = time.time()

    @contextmanager
    def _handling(self) -> Iterator[None]:
        """No erasure comes in between. Whatever is wrong with one event, it must not stop those behind it."""
        with self._folder.lock():
            try:
                yield
            except Exception as error:
                self._folder.note(described(error))

    async def _empty_inbox(self) -> None:
        for file in sorted(self._folder.inbox.glob("*.json")):
            with self._handling():
                try:
                    if queued := self._folder.load(file):
                        await self._handle(Event(**queued), with_answer=False)
                finally:
                    file.unlink(missing_ok=True)

    async def _handle(self, event: Event, *, with_answer: bool) -> str:
        file, self.used = self._folder.session(event.session), time.time()
        session = Session(**self._folder.load(file) or {"id": event.session})
        session.follow(event)
        session.hear(event, text := await self._kept(event, Scope(**session.project)))
        try:
            await self._save(session)
            is_repeat = text and session.is_answered
            return await self._brief(session, event, text or "") if with_answer and not is_repeat else ""
        finally:
            write(file, asdict(session))

    async def _kept(self, event: Event, project: Scope) -> str | None:
        """What a person or the agent said, redacted."""
        if not event.text:
            return event.text
        if event.kind == "prompt":
            text = as_said(typed(event.text), "user")
        else:
            text = as_said(event.text, "assistant").removesuffix("[no response text]")  # Gemini CLI's words.
        policy = None
        with suppress(GraphMemoryError):  # The message must outlast the database. Saving reports the error.
            policy = await self._memory.privacy(project)
        return self._folder.redacted(text, _LONGEST_TEXT, policy)

    async def _brief(self, session: Session, event: Event, text: str) -> str:
        project, told = Scope(**session.project), set(session.told)
        query = text[:_LONGEST_QUERY] if len(terms(text[:_LONGEST_QUERY])) > 1 else ""  # Not "continue".
        with_rules = event.kind == "start" or not session.has_rules
        context = await store_of(self._memory, project).brief(query, with_rules, told)
        if with_rules:
            self._memory.background.start([project])  # An earlier process may have left some unbuilt.
        if not event.is_awaited():
            return ""
        session.told, session.has_rules, session.is_answered = sorted(told), True, True
        return context

    async def _save(self, session: Session) -> None:
        while session.unsaved:
            project, messages = session.unsaved[0]
            try:
                store = store_of(self._memory, Scope(**project))
                session.told += await store.remember(messages, session.id[:200])
            except InvalidInputError as error:
                self._folder.note(f"An exchange was refused. {error}")
            except GraphMemoryError as error:
                self._folder.note(f"An exchange waits to be saved. {error}")
                return
            del session.unsaved[0]

    async def _tidy(self) -> None:
        for file in self._folder.sessions.glob("*.json"):
            age = time.time() - file.stat().st_mtime
            session = Session(**self._folder.load(file) or {"id": ""})
            if age > _ABANDONED:
                session.end_turn()
            if session.unsaved:
                await self._save(session)
                write(file, asdict(session))
            elif age > _FORGOTTEN or not session.id:
                file.with_suffix(HEARD).touch()
                file.unlink(missing_ok=True)
