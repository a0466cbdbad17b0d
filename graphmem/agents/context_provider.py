"""Long-term memory around each run of an agent: recall before it, save after it."""

from __future__ import annotations

import asyncio
import functools
import inspect
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, Literal, TypeAlias, get_args

from agent_framework import (
    AgentSession,
    ContextProvider,
    HistoryProvider,
    InMemoryHistoryProvider,
    Message,
    SessionContext,
)

from graphmem import GraphMemory, GraphMemoryError, InvalidInputError, Scope
from graphmem.agents.binding import OnError, log_fault, log_redaction, scope_of
from graphmem.agents.middleware import NotStored, OptionalTools, would_be_stored
from graphmem.agents.preface import Preface
from graphmem.ledger import inputs
from graphmem.tool_calls import Answer
from graphmem.values import Tool

Save: TypeAlias = Literal["exchange", "user", "tool", "none"]
_FALLBACK_QUERY = "What is known about the user?"
_TOOL_TURNS = 3
_TURNS_LEFT, _RELAYED, _HISTORY = "tool_turns_left", "relayed", "history"
_ANOTHER_AGENT = "Another agent"
_UNAVAILABLE = (
    "Long-term memory could not be read for this turn. "
    "If that matters to your answer, say so; do not say that nothing is remembered."
)


class GraphMemoryContextProvider(ContextProvider):
    """Gives the model what is remembered about one user and in the shared `scopes`.

    `save` is what goes to the user's scope: each "exchange", the "user"'s side of it, what the model passes
    to the save "tool", or "none". `tools` offers the memory tools: True always, False never, and None after
    the user asks to forget something. A turn sees the latest saves, and waits up to `wait` seconds for their
    build. A fault goes to `on_error`, and the turn goes on unless that raises.
    """

    after_run_once_per_turn = True

    def __init__(
        self,
        memory: GraphMemory,
        *,
        user: Scope | str,
        scopes: Scope | str | Iterable[Scope | str] = (),
        max_tokens: int = 1000,
        save: Save = "exchange",
        wait: float | None = None,
        on_error: OnError = log_fault,
        source_id: str = "graphmem",
        tools: bool | None = None,
        on_redaction: Callable[[tuple[str, ...]], object] = log_redaction,
    ) -> None:
        super().__init__(source_id)
        self._memory = memory
        self._history = InMemoryHistoryProvider(f"{source_id}_in_memory")
        self._user = scope_of(user)
        listed = [scopes] if isinstance(scopes, Scope | str) else scopes
        self._shared = [scope if isinstance(scope, Scope) else Scope(scope) for scope in listed]
        self._max_tokens = inputs.count(max_tokens, "max_tokens")
        self._save = inputs.choice(save, "save", get_args(Save))
        self._wait = inputs.wait(wait)
        self._on_error, self._on_redaction = on_error, on_redaction
        self._tools = None if tools is None else inputs.flag(tools, "tools")
        if tools is False and save == "tool":
            raise InvalidInputError('save="tool" needs the tools. Leave out tools=False.')

    async def before_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        scopes, background = [self._user, *self._shared], self._memory.background
        state[_RELAYED] = _is_relayed()
        if would_be_stored(agent, context):  # The service would keep recalled text, out of reach of `forget`.
            context.extend_middleware(self.source_id, NotStored())
            if not any(each.load_messages for each in _histories(agent)):
                kept = state.setdefault(_HISTORY, {})
                await self._history.before_run(agent=agent, session=session, context=context, state=kept)
        try:
            build_error = await background.wait(scopes, self._wait) if self._wait else None
            recalling = self._memory.context(
                _query(context), scope=scopes, max_tokens=self._max_tokens, on_pending="include"
            )
            # Each runs a model, so neither waits for the other.
            _, recalled = await asyncio.gather(self._offer_tools(context, state), recalling)
            build_error = build_error or await background.wait(scopes, 0)
        except GraphMemoryError as error:
            context.extend_instructions(self.source_id, _UNAVAILABLE)
            self._on_error(error)
            return
        if recalled:
            Preface(recalled, state).add_to(agent, context, self.source_id)
        if build_error:
            self._on_error(build_error)

    async def after_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        if (kept := state.get(_HISTORY)) is not None:
            await self._history.after_run(agent=agent, session=session, context=context, state=kept)
        is_relayed = state.pop(_RELAYED, False)
        if self._save not in ("exchange", "user"):
            return
        said = [*context.input_messages, *(context.response.messages if context.response else [])]
        # The model has seen its history too, which may hold what was erased since.
        earlier = context.get_messages(sources={p.source_id for p in (self._history, *_histories(agent))})
        # A caller that sends its own history has a new session for each run, and one conversation.
        thread = None if any(m.role == "assistant" for m in context.input_messages) else context.session_id
        try:
            saved = await self._memory.listener.remember(
                _plain(said, _ANOTHER_AGENT if is_relayed else None),
                self._user,
                thread,
                "user" if is_relayed else None,
                earlier=_plain(earlier),
                with_replies=self._save == "exchange",
            )
            self._memory.background.start([self._user])
            self._tell_redacted(category for each in saved for category in each.redacted)
        except GraphMemoryError as error:
            self._on_error(error)

    async def _offer_tools(self, context: SessionContext, state: dict[str, Any]) -> None:
        unasked = self._tools is None and self._save in ("exchange", "user")
        if unasked:  # They stay for a few turns, since a model may ask "are you sure?" first.
            asks = await self._memory.listener.asks_to_forget(_query(context))
            state[_TURNS_LEFT] = _TOOL_TURNS if asks else max(0, state.get(_TURNS_LEFT, 0) - 1)
        if not (self._tools or self._save == "tool" or (unasked and state[_TURNS_LEFT])):
            return
        tools = await self._memory.tools(write_to=self._user, on_pending="stale", wait=self._wait)
        context.extend_tools(self.source_id, [self._watched(tool) for tool in tools])
        context.extend_instructions(self.source_id, tools.instructions)
        if unasked:
            context.extend_middleware(self.source_id, OptionalTools(tools))

    def _watched(self, tool: Tool) -> Tool:
        @functools.wraps(tool)
        async def watched(**arguments: Any) -> str:
            answer = await tool(**arguments)
            self._tell_redacted(Answer.of(answer).redacted)
            return str(answer)

        return watched

    def _tell_redacted(self, categories: Iterable[str]) -> None:
        if found := tuple(dict.fromkeys(categories)):
            self._on_redaction(found)


def _histories(agent: Any) -> list[HistoryProvider]:
    return [each for each in getattr(agent, "context_providers", ()) if isinstance(each, HistoryProvider)]


def _plain(messages: Iterable[Message], author: str | None = None) -> list[dict[str, Any]]:
    spoken = (m for m in messages if m.role in ("user", "assistant"))
    return [{"role": m.role, "content": m.text, "name": author or m.author_name} for m in spoken]


def _is_relayed() -> bool:
    """Whether another agent or a workflow's executor wrote this run's input, and not the user.

    The framework gives such input the user's role and no mark, so only the caller tells. These names are
    private to it: `tests/agents/test_whose_turn.py` fails if they change.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        caller = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}"
        if caller == "agent_framework._agents._agent_wrapper":
            return True
        if caller == "agent_framework._workflows._agent_executor._run_agent_and_emit":
            return not all(id.startswith("internal:") for id in frame.f_locals["ctx"].source_executor_ids)
    return False


def _query(context: SessionContext) -> str:
    """The user's words since the assistant last spoke, since a caller may send its whole history."""
    said = (m for m in context.input_messages if m.role in ("user", "assistant") and m.text)
    latest = ""
    for role, turn in groupby(said, key=lambda m: m.role):
        if role == "user":
            latest = "\n".join(m.text for m in turn)[-inputs.MAX_QUERY :]
    try:
        return inputs.query(latest)
    except InvalidInputError:  # Only a picture, say, or an approval.
        return _FALLBACK_QUERY
