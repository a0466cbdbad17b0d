"""One conversation's short-term memory."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from graphmem import privacy, prompt
from graphmem.errors import InvalidInputError
from graphmem.ledger import inputs, scopes
from graphmem.ledger.inputs import Duration
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.sessions import rows
from graphmem.ledger.sessions.entries import Change, Entries, Entry
from graphmem.ledger.store import Store
from graphmem.scheduling.background import BackgroundBuilds
from graphmem.scheduling.runtime import Runtime
from graphmem.sessions import messages
from graphmem.sessions.messages import Message
from graphmem.sessions.working import WorkingMemory
from graphmem.talk import remembering
from graphmem.values import Remembered, Tool

DEFAULT_MAX_TOKENS = 4000
_MAX_NOTE = 8000
_MESSAGES, _NOTE, _GOAL = "messages:", "note:", "goal"


class Session:
    """Message history and working memory under one id in one scope. It holds no state of its own."""

    def __init__(
        self,
        runtime: Runtime,
        background: BackgroundBuilds,
        id: str,
        scope: ScopeLike,
        *,
        ttl: Duration | None = None,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        count_tokens: Callable[[str], int] = prompt.estimate_tokens,
    ) -> None:
        self.id = inputs.label(id, "The session's id")
        self.scope = scopes.named(scope)
        self._wanted = scope  # A plain string must name an existing scope.
        self._stored_id = _digest(self.id)  # An id may well be a phone number.
        self._runtime, self._background = runtime, background
        self._ttl = inputs.duration(runtime.settings.session_ttl if ttl is None else ttl)
        self._max_tokens = inputs.count(max_tokens, "max_tokens")
        self._count_tokens = count_tokens

    def __repr__(self) -> str:
        return f"Session({self.id!r}, scope={self.scope!r})"

    # Message history

    async def append(
        self, message: Mapping[str, Any] | Iterable[Mapping[str, Any]], /, *, id: str | None = None
    ) -> tuple[str, ...]:
        """Add one message, or several that stay together. Returns the categories that were redacted.

        An append with the `id` of an earlier one adds nothing, so it is safe to retry.
        """
        name = secrets.token_hex(16) if id is None else _digest(inputs.label(id, "The append's id"))
        return await self._runtime.call(self._append, name, messages.checked(message))

    async def messages(self, max_tokens: int | None = None) -> list[Message]:
        """The latest messages that fit the budget, oldest first."""
        budget = self._max_tokens if max_tokens is None else inputs.count(max_tokens, "max_tokens")
        everything = await self.transcript()
        return await self._runtime.in_thread(messages.trimmed, everything, budget, self._count_tokens)

    async def transcript(self) -> list[Message]:
        """Every message, oldest first."""
        entries = await self._runtime.call(self._read)
        return [message for _, entry in _in_order(entries, _MESSAGES) for message in entry.value]

    # Working memory

    async def set_goal(self, text: str | None) -> None:
        """Replace the goal, or with None remove it."""
        await self._runtime.call(self._note, "goal", "", text)

    async def set_finding(self, name: str, text: str) -> None:
        """Record something confirmed, in place of any finding or hypothesis of this name."""
        await self._runtime.call(self._note, "finding", name, inputs.text(text, "The finding"))

    async def set_hypothesis(self, name: str, text: str) -> None:
        """Record something still open, in place of any finding or hypothesis of this name."""
        await self._runtime.call(self._note, "hypothesis", name, inputs.text(text, "The hypothesis"))

    async def drop(self, name: str) -> None:
        """Remove the finding or hypothesis of this name, if there is one."""
        await self._runtime.call(self._note, "finding", name, None)

    async def working(self) -> WorkingMemory:
        entries = await self._runtime.call(self._read)
        sections: dict[str, dict[str, str]] = {"finding": {}, "hypothesis": {}}
        for name, entry in _in_order(entries, _NOTE):
            sections[entry.value["section"]][name] = entry.value["text"]
        goal = entries[_GOAL].value["text"] if _GOAL in entries else None
        return WorkingMemory(goal, sections["finding"], sections["hypothesis"])

    def tool(self) -> Tool:
        """`update_working_memory`, a plain async function bound to this session."""

        async def update_working_memory(
            section: Literal["goal", "finding", "hypothesis"], name: str, text: str
        ) -> str:
            """Keep track of the task in hand: its goal, confirmed findings and open hypotheses.

            Args:
                section: To confirm a hypothesis, record a finding under its name.
                name: A short name. It replaces the entry of that name. The goal needs none.
                text: The entry. Empty text removes it.
            """
            try:
                inputs.choice(section, "section", ("goal", "finding", "hypothesis"))
                await self._runtime.call(self._note, section, name, text or None)
            except InvalidInputError as error:
                return f"Not recorded. {error}"
            return "Recorded." if text else "Removed."

        return update_working_memory

    # Ending

    async def end(self, *, save: bool = True) -> Remembered:
        """Remove the session and, in the same transaction, save its talk as `remember` does."""
        saved = await self._runtime.call(self._remove, save=inputs.flag(save, "save"))
        if saved:
            self._background.start([self.scope])
        await self._runtime.call(rows.sweep_or_warn, self.scope)
        return saved

    async def clear(self) -> None:
        """Remove the messages and the working memory, saving nothing."""
        await self._runtime.call(self._remove, save=False)
        await self._runtime.call(rows.sweep, self.scope)

    def _read(self, store: Store) -> Entries:
        return rows.read(store, self._wanted, self._stored_id)

    def _append(self, store: Store, name: str, batch: list[Message]) -> tuple[str, ...]:
        policy = store.policy(self._wanted)
        if results := [messages.screened(message, policy) for message in batch]:
            change = Change(add={_MESSAGES + name: [message for message, _ in results]})
            rows.apply(store, self._wanted, self._stored_id, change, self._ttl)
        return privacy.in_order({category for _, found in results for category in found})

    def _note(self, store: Store, section: str, name: str, text: str | None) -> None:
        policy = store.policy(self._wanted)
        if section == "goal":
            name = entry = fixed = _GOAL
        else:
            name = inputs.label(name, "The name").strip()
            entry = _NOTE + privacy.screen_key(name, policy).text
            fixed = _NOTE + privacy.fixed_key(name, policy).text
        new = {}
        if text is not None:
            # With its name, which is what shows that {"password": "..."} is a secret.
            named = {name: inputs.text(text, f"The {section}", _MAX_NOTE)}
            [screened] = privacy.screen_data(named, policy)[0].values()
            new[entry] = {"section": section, "text": screened}
        change = Change(replace=new, drop=tuple({entry, fixed} - new.keys()))
        rows.apply(store, self._wanted, self._stored_id, change, self._ttl)

    def _remove(self, store: Store, *, save: bool) -> Remembered:
        with store.database.sessions(self.scope):
            appends = _in_order(self._read(store), _MESSAGES) if save else []
            said = [each | {"at": inputs.moment(at / 1e6)} for _, (at, batch) in appends for each in batch]
            save_talk = remembering.prepare(store, self._runtime.index, said, self._wanted, self.id)
            with store.database.write(self.scope) as connection:
                saved = save_talk(connection)
                rows.SessionRows(store, connection).remove(self.scope, self._stored_id)
        return saved


def _in_order(entries: Entries, prefix: str) -> list[tuple[str, Entry]]:
    """The entries of one sort, oldest first, each with the rest of its name."""
    found = [(name.removeprefix(prefix), entry) for name, entry in entries.items() if name.startswith(prefix)]
    return sorted(found, key=lambda pair: (pair[1].at, pair[0]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
