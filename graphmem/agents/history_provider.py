"""An agent's message history, kept in graphmem's sessions."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from agent_framework import AgentSession, HistoryProvider, Message, SessionContext

from graphmem import GraphMemory, GraphMemoryError, InvalidInputError, Scope
from graphmem.agents.binding import OnError, log_fault, scope_of
from graphmem.agents.middleware import NotStored, would_be_stored
from graphmem.agents.preface import Preface
from graphmem.ledger import inputs
from graphmem.sessions.session import DEFAULT_MAX_TOKENS, Session

_UNAVAILABLE = "The earlier messages of this conversation could not be loaded. Say so if you need them."
_WORKING_MEMORY = "In a task of several steps, keep its state up to date with update_working_memory."
_MESSAGE_FIELDS = ("role", "author_name", "message_id", "additional_properties")


class GraphMemoryHistoryProvider(HistoryProvider):
    """Loads and stores one user's conversations, and shows the model each one's working memory.

    With `working_memory`, the model also gets the tool that changes it. A fault goes to `on_error`, and
    the turn goes on unless that raises. Other options are `HistoryProvider`'s.
    """

    def __init__(
        self,
        memory: GraphMemory,
        *,
        user: Scope | str,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        ttl: inputs.Duration | None = None,
        working_memory: bool = False,
        on_error: OnError = log_fault,
        source_id: str = "graphmem_history",
        **options: Any,
    ) -> None:
        super().__init__(source_id, **options)
        self._memory = memory
        self._user = scope_of(user)
        self._max_tokens = inputs.count(max_tokens, "max_tokens")
        self._ttl = None if ttl is None else inputs.duration(ttl)
        self._offers_tool = working_memory
        self._on_error = on_error

    def session(self, session: AgentSession | str | None) -> Session:
        """The graphmem session behind the framework's, to `end` it or to set its working memory."""
        id = session.session_id if isinstance(session, AgentSession) else session
        if id is None:
            raise InvalidInputError("History needs a session: pass session=agent.create_session() to run.")
        return self._memory.session(id, scope=self._user, max_tokens=self._max_tokens, ttl=self._ttl)

    async def get_messages(
        self, session_id: str | None, *, state: dict[str, Any] | None = None, **kwargs: Any
    ) -> list[Message]:
        return [_restored(message) for message in await self.session(session_id).messages()]

    async def save_messages(
        self,
        session_id: str | None,
        messages: Sequence[Message],
        *,
        state: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        await self.session(session_id).append([_stored(message) for message in messages])

    async def before_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        if self.load_messages and would_be_stored(agent, context):  # There it is beyond `erase`.
            context.extend_middleware(self.source_id, NotStored())
        try:
            ours = self.session(context.session_id)
            working = Preface(str(await ours.working()), state, lambda: self._working(ours))
            working.add_to(agent, context, self.source_id)
            if not session.service_session_id:  # Else the model's service has the history, and adds it.
                await super().before_run(agent=agent, session=session, context=context, state=state)
        except GraphMemoryError as error:
            context.extend_instructions(self.source_id, _UNAVAILABLE)
            self._on_error(error)
            return
        if self._offers_tool:
            context.extend_tools(self.source_id, [ours.tool()])
            context.extend_instructions(self.source_id, _WORKING_MEMORY)

    async def after_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        try:
            await super().after_run(agent=agent, session=session, context=context, state=state)
        except GraphMemoryError as error:
            self._on_error(error)

    async def _working(self, session: Session) -> str:
        """Between two model calls, where a fault must not end the turn."""
        try:
            return str(await session.working())
        except GraphMemoryError as error:
            self._on_error(error)
            return ""


def _stored(message: Message) -> dict[str, Any]:
    fields = json.loads(json.dumps(message.to_dict(), default=str))
    parts = [_without_copies(part) for part in fields.get("contents", [])]
    return {name: fields[name] for name in _MESSAGE_FIELDS if fields.get(name)} | {"content": parts}


def _without_copies(part: dict[str, Any]) -> dict[str, Any]:
    """The framework holds a tool's text twice, and the second would count against the budget."""
    items = [
        (item.get("type"), item.get("text"), item.get("additional_properties"))
        for item in part.get("items", [])
    ]
    if part.get("type") == "function_result" and items == [("text", part.get("result"), {})]:
        return {name: value for name, value in part.items() if name != "items"}
    return part


def _restored(message: dict[str, Any]) -> Message:
    """Also for a message that code appended to the session in OpenAI's form."""
    content = message.get("content") or []
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if "tool_call_id" in message:
        result = content if isinstance(content, str) else json.dumps(content)
        parts = [{"type": "function_result", "call_id": message["tool_call_id"], "result": result}]
    for call in message.get("tool_calls") or ():
        parts = [*parts, {"type": "function_call", "call_id": call["id"], **call["function"]}]
    fields = {name: message[name] for name in _MESSAGE_FIELDS if name in message}
    return Message.from_dict(fields | {"contents": [_with_copies(part) for part in parts]})


def _with_copies(part: dict[str, Any]) -> dict[str, Any]:
    if part.get("type") == "function_result" and isinstance(part.get("result"), str):
        return {"items": [{"type": "text", "text": part["result"]}]} | part
    return part
