"""What the context provider does around each call of the chat model."""

from __future__ import annotations

import copy
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from agent_framework import ChatContext, ChatMiddleware, Message, ResponseStream

from graphmem import Tools

_TYPED = ("text", "data", "uri", "hosted_file")
_log = logging.getLogger("graphmem")


class Prefaced(ChatMiddleware):
    """Opens the user's latest message with some text, for the model alone: no history keeps it.

    So roles alternate, as some chat templates demand, and stored text gains no instruction's authority.
    """

    def __init__(self, text: str) -> None:
        self._text = text

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        messages = list(context.messages)
        typed = (
            n
            for n, m in enumerate(messages)
            if m.role == "user" and any(p.type in _TYPED for p in m.contents)
        )
        if (place := max(typed, default=None)) is not None and self._text not in messages[place].text:
            message = messages[place] = copy.copy(messages[place])
            # A client may send each part as a message of its own.
            first, *rest = sorted(message.contents, key=lambda part: part.type != "text")
            opening: list[Any] = (
                [f"{self._text}\n\n{first.text}"] if first.type == "text" else [self._text, first]
            )
            message.contents = [*Message("user", opening).contents, *rest]
        elif place is None and not (context.options or {}).get("conversation_id"):
            messages.insert(sum(m.role == "system" for m in messages[:1]), Message("user", [self._text]))
        context.messages = messages
        await call_next()


class NotStored(ChatMiddleware):
    """Has the model's service keep no history of the call."""

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        context.options = {**(context.options or {}), "store": False}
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
