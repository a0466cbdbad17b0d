"""What the context provider does around each call of the chat model."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from agent_framework import ChatContext, ChatMiddleware, Message, ResponseStream

from graphmem import Tools

_log = logging.getLogger("graphmem")


class Resend(ChatMiddleware):
    """An agent that reloads its history for each model call drops other context after the first."""

    def __init__(self, recalled: Message) -> None:
        self._recalled = recalled

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        store = (context.options or {}).get("store")
        service_has_it = getattr(context.client, "STORES_BY_DEFAULT", False) if store is None else store
        if not service_has_it and all(message.text != self._recalled.text for message in context.messages):
            context.messages = [self._recalled, *context.messages]
        await call_next()


class OptionalTools(ChatMiddleware):
    """For tools that the program did not ask for. A call that fails with them is made again without."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        called = any(
            part.type == "function_result" for message in context.messages for part in message.contents
        )
        if called or len((context.options or {}).get("tools") or ()) != len(self._tools):
            return await call_next()  # The model does take tools.
        try:
            await call_next()
        except Exception as error:
            return await self._without_tools(context, call_next, error)
        if context.stream:
            context.result = self._guarded(context, call_next)

    async def _without_tools(
        self, context: ChatContext, call_next: Callable[[], Awaitable[None]], error: Exception
    ) -> None:
        _log.warning(
            "The chat model failed with memory tools (%s), so this turn goes without.", type(error).__name__
        )
        options = {k: v for k, v in (context.options or {}).items() if k not in ("tools", "tool_choice")}
        instructions = (options.pop("instructions", None) or "").replace(self._tools.instructions, "").strip()
        context.options = options | ({"instructions": instructions} if instructions else {})
        await call_next()

    def _guarded(
        self, context: ChatContext, call_next: Callable[[], Awaitable[None]]
    ) -> ResponseStream[Any, Any]:
        """A stream's request is made only when it is first read."""
        stream: Any = context.result

        async def updates() -> AsyncIterator[Any]:
            nonlocal stream
            try:
                first = await anext(stream, None)
            except Exception as error:
                await self._without_tools(context, call_next, error)
                stream = context.result
                first = await anext(stream, None)
            if first is not None:
                yield first
                async for update in stream:
                    yield update

        return ResponseStream(updates(), finalizer=lambda _: stream.get_final_response())
