"""Long-term memory around each run of an agent: recall before it, save after it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Literal, TypeAlias, get_args

from agent_framework import (
    AgentSession,
    ChatContext,
    ChatMiddleware,
    ContextProvider,
    Message,
    SessionContext,
)

from graphmem import GraphMemory, GraphMemoryError, InvalidInputError, Scope
from graphmem.agents.binding import OnError, log_fault, scope_of
from graphmem.ledger import inputs
from graphmem.sessions import exchanges

Save: TypeAlias = Literal["exchange", "user", "tool", "none"]
_FALLBACK_QUERY = "What is known about the user?"
_UNAVAILABLE = (
    "Long-term memory could not be read for this turn. "
    "If that matters to your answer, say so; do not say that nothing is remembered."
)


class GraphMemoryContextProvider(ContextProvider):
    """Gives the model what is remembered about one user and in the shared `scopes`.

    `save` is what goes to the user's scope: each "exchange", the "user"'s side of it, what the model passes
    to the save "tool", or "none". A fault goes to `on_error`, and the turn goes on unless that raises.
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
    ) -> None:
        super().__init__(source_id)
        self._memory = memory
        self._user = scope_of(user)
        listed = [scopes] if isinstance(scopes, Scope | str) else scopes
        self._shared = [scope if isinstance(scope, Scope) else Scope(scope) for scope in listed]
        self._max_tokens = inputs.count(max_tokens, "max_tokens")
        self._save = inputs.choice(save, "save", get_args(Save))
        self._wait = memory.settings.tool_wait if wait is None else wait
        if not isinstance(self._wait, int | float) or not self._wait >= 0:
            raise InvalidInputError(f"wait must be a number of seconds, 0 or more, not {wait!r}.")
        self._on_error = on_error

    async def before_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        try:
            if self._save == "tool":
                tools = await self._memory.tools(write_to=self._user, on_pending="stale")
                context.extend_tools(self.source_id, tools)
                context.extend_instructions(self.source_id, tools.instructions)
            build_error = await self._await_build()
            recalled = await self._memory.context(
                _query(context),
                scope=[self._user, *self._shared],
                max_tokens=self._max_tokens,
                on_pending="stale",
            )
        except GraphMemoryError as error:
            context.extend_instructions(self.source_id, _UNAVAILABLE)
            self._on_error(error)
            return
        if recalled:
            self._inject(context, recalled)
            if getattr(agent, "require_per_service_call_history_persistence", False):
                context.extend_middleware(
                    self.source_id, _Resend(context.context_messages[self.source_id][-1])
                )
        if isinstance(build_error, GraphMemoryError):
            self._on_error(build_error)

    async def after_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        if self._save not in ("exchange", "user"):
            return
        replies = context.response.messages if context.response and self._save == "exchange" else []
        now = time.time()
        said = [(now, {"role": m.role, "content": m.text}) for m in [*context.input_messages, *replies]]
        # Undated, so that the same words again in one session are one memory.
        rows = [row | {"at": None} for row in exchanges.as_rows(said, context.session_id)]
        try:
            if rows:
                await self._memory.add_many(rows, scope=self._user)
                self._memory.background.start([self._user])
        except GraphMemoryError as error:
            self._on_error(error)

    def _inject(self, context: SessionContext, recalled: str) -> None:
        """As a message and not as instructions, whose authority stored text must not gain."""
        parts = (part for message in context.input_messages for part in message.contents)
        if any(part.type in ("function_approval_response", "function_result") for part in parts):
            # Before the history: nothing may stand between its last call and that call's result.
            context.context_messages = {self.source_id: []} | context.context_messages
        context.extend_messages(self, [Message("user", [recalled])])

    async def _await_build(self) -> BaseException | None:
        """Give pending memories a bounded time. The context counts those that are still not built."""
        build = self._memory.background.start([self._user, *self._shared])
        await asyncio.wait([build], timeout=self._wait)
        return build.exception() if build.done() and not build.cancelled() else None


class _Resend(ChatMiddleware):
    """An agent that reloads its history for each model call drops other context after the first."""

    def __init__(self, recalled: Message) -> None:
        self._recalled = recalled

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        store = (context.options or {}).get("store")
        service_has_it = getattr(context.client, "STORES_BY_DEFAULT", False) if store is None else store
        if not service_has_it and all(message.text != self._recalled.text for message in context.messages):
            context.messages = [self._recalled, *context.messages]
        await call_next()


def _query(context: SessionContext) -> str:
    asked = [message.text for message in context.input_messages if message.role == "user"]
    latest = "\n".join(asked)[-inputs.MAX_QUERY :]
    try:
        return inputs.query(latest)
    except InvalidInputError:  # Only a picture, say, or an approval.
        return _FALLBACK_QUERY
