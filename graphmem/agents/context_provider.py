"""Long-term memory around each run of an agent: recall before it, save after it."""

from __future__ import annotations

import functools
import re
import time
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias, get_args

from agent_framework import (
    AgentSession,
    ContextProvider,
    Message,
    SessionContext,
)

from graphmem import GraphMemory, GraphMemoryError, InvalidInputError, Scope
from graphmem.agents.binding import OnError, log_fault, log_redaction, scope_of
from graphmem.agents.middleware import OptionalTools, Resend
from graphmem.extraction import speech
from graphmem.ledger import inputs
from graphmem.sessions import exchanges
from graphmem.tools import Answer
from graphmem.values import Tool

Save: TypeAlias = Literal["exchange", "user", "tool", "none"]
_FALLBACK_QUERY = "What is known about the user?"
_ABOUT_MEMORY = re.compile(
    r"(?<!\bi )(?<!always )(?<!n't )\b(?:forget|unpin)\b"
    r"|\b(?:(?:don'?t|do not|stop) (?:remember|stor|sav)|pin (?:that|this))"
    r"|\b(?:delete|erase|remove|wipe|clear|correct|update|fix)\b.{0,60}"
    r"\b(?:memor|remember|i (?:said|told)|about me|you know)"
    r"|忘[掉了记]|删[掉除了]|别记|不要记|清除|\b(?:olvid|oubli|vergiss|esque[cç]|dimentic|забуд)|忘れて|잊어",
    re.IGNORECASE,
)
_TOOL_TURNS = 3
_TURNS_LEFT, _FORGOT = "tool_turns_left", "forgot"
_UNAVAILABLE = (
    "Long-term memory could not be read for this turn. "
    "If that matters to your answer, say so; do not say that nothing is remembered."
)


class GraphMemoryContextProvider(ContextProvider):
    """Gives the model what is remembered about one user and in the shared `scopes`.

    `save` is what goes to the user's scope: each "exchange", the "user"'s side of it, what the model passes
    to the save "tool", or "none". A fault goes to `on_error`, and the turn goes on unless that raises.

    A turn gets what was just saved from the ledger, and waits for no build unless `wait` gives it seconds to.

    `tools` gives the model the tools to correct, pin, list and forget: True always, False never, and None
    when the user asks to forget something. `on_redaction` is told what the privacy screen took from a save.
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
        try:
            await self._offer_tools(context, state)
            build_error = await background.wait(scopes, self._wait) if self._wait else None
            recalled = await self._memory.context(
                _query(context),
                scope=scopes,
                max_tokens=self._max_tokens,
                on_pending="include",
            )
            build_error = build_error or await background.wait(scopes, 0)
        except GraphMemoryError as error:
            context.extend_instructions(self.source_id, _UNAVAILABLE)
            self._on_error(error)
            return
        if recalled:
            self._inject(context, recalled)
            if getattr(agent, "require_per_service_call_history_persistence", False):
                context.extend_middleware(
                    self.source_id, Resend(context.context_messages[self.source_id][-1])
                )
        if build_error:
            self._on_error(build_error)

    async def after_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        forgot = state.pop(_FORGOT, False)
        if self._save not in ("exchange", "user"):
            return
        replies = context.response.messages if context.response and self._save == "exchange" else []
        messages = [{"role": m.role, "content": m.text} for m in [*context.input_messages, *replies]]
        if forgot:  # The request and its answer would bring back what was just forgotten.
            messages = [
                m | {"content": _without_forgetting(m["content"])} for m in messages if m["role"] == "user"
            ]
        said = exchanges.as_rows(
            [(time.time(), m) for m in messages], context.session_id, continued=_continues(context)
        )
        try:
            # Undated, so that the same words again in one session are one memory.
            if rows := [row | {"at": None} for row in said]:
                saved = await self._memory.add_many(rows, scope=self._user)
                self._memory.background.start([self._user])
                self._tell_redacted(category for each in saved for category in each.redacted)
        except GraphMemoryError as error:
            self._on_error(error)

    async def _offer_tools(self, context: SessionContext, state: dict[str, Any]) -> None:
        unasked = self._tools is None and self._save in ("exchange", "user")
        if unasked:  # They stay for a few turns, since a model may ask "are you sure?" first.
            state[_TURNS_LEFT] = (
                _TOOL_TURNS
                if _ABOUT_MEMORY.search(_query(context))
                else max(0, state.get(_TURNS_LEFT, 0) - 1)
            )
        if not (self._tools or self._save == "tool" or (unasked and state[_TURNS_LEFT])):
            return
        tools = await self._memory.tools(write_to=self._user, on_pending="stale", wait=self._wait)
        context.extend_tools(self.source_id, [self._watched(tool, state) for tool in tools])
        context.extend_instructions(self.source_id, tools.instructions)
        if unasked:
            context.extend_middleware(self.source_id, OptionalTools(tools))

    def _watched(self, tool: Tool, state: dict[str, Any]) -> Tool:
        @functools.wraps(tool)
        async def watched(**arguments: Any) -> str:
            answer = await tool(**arguments)
            if isinstance(answer, Answer):
                state[_FORGOT] = state.get(_FORGOT, False) or answer.forgot
                self._tell_redacted(answer.redacted)
            return str(answer)

        return watched

    def _tell_redacted(self, categories: Iterable[str]) -> None:
        if found := tuple(dict.fromkeys(categories)):
            self._on_redaction(found)

    def _inject(self, context: SessionContext, recalled: str) -> None:
        """As a message and not as instructions, whose authority stored text must not gain."""
        if _continues(context):
            # Before the history: nothing may stand between its last call and that call's result.
            context.context_messages = {self.source_id: []} | context.context_messages
        context.extend_messages(self, [Message("user", [recalled])])


def _continues(context: SessionContext) -> bool:
    """Whether this run goes on with a tool call of the last one."""
    parts = (part for message in context.input_messages for part in message.contents)
    return any(part.type in ("function_approval_response", "function_result") for part in parts)


def _without_forgetting(text: str) -> str:
    """What else the user tells in a message that asks to forget: its sentences after that request."""
    sentences = speech.sentences(text, speech.Span(0, len(text)))
    asking = [n for n, sentence in enumerate(sentences) if _ABOUT_MEMORY.search(sentence.of(text))]
    others = sentences[asking[-1] + 1 :] if asking else []
    return " ".join(each.of(text) for each in others if speech.telling(text, each))


def _query(context: SessionContext) -> str:
    asked = [message.text for message in context.input_messages if message.role == "user"]
    latest = "\n".join(asked)[-inputs.MAX_QUERY :]
    try:
        return inputs.query(latest)
    except InvalidInputError:  # Only a picture, say, or an approval.
        return _FALLBACK_QUERY
