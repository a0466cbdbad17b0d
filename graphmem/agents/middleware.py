"""What the providers do around each call of the chat model."""

from __future__ import annotations

import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from agent_framework import ChatContext, ChatMiddleware, ResponseStream, SessionContext

from graphmem import Tools

_log = logging.getLogger("graphmem")


def would_be_stored(agent: Any, context: SessionContext) -> bool:
    """Whether the model's service would keep this conversation, although the program never asked it to."""
    options = {**getattr(agent, "default_options", {}), **context.options}
    return getattr(getattr(agent, "client", None), "STORES_BY_DEFAULT", False) and not (
        options.get("store") is not None
        or options.get("conversation_id")
        or context.service_session_id
        or getattr(agent, "require_per_service_call_history_persistence", False)
    )


class NotStored(ChatMiddleware):
    """Has the model's service keep no history of the call."""

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        context.options = {**(context.options or {}), "store": False}
        await call_next()


class OptionalTools(ChatMiddleware):
    """For tools that the program did not ask for. If the model refuses them, it is called without."""

    # An error can quote the prompt, which mentions tools, so the word alone is not enough.
    _REFUSAL = re.compile(
        r"(support|unrecognized|unknown)[\w :'\"]{0,30}(tool|function)"
        r"|(tool|function)[\w :'\"]{0,30}(not.(supported|enabled|allowed)|unsupported|requires)",
        re.IGNORECASE,
    )

    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        called = any(part.type == "function_result" for each in context.messages for part in each.contents)
        if called or len((context.options or {}).get("tools") or ()) != len(self._tools):
            return await call_next()  # The model does take tools.
        try:
            await call_next()
        except Exception as error:  # Clients share no exception type. All but a refusal is raised again.
            return await self._without_tools(context, call_next, error)
        if context.stream:
            context.result = self._guarded(context, call_next)

    async def _without_tools(
        self, context: ChatContext, call_next: Callable[[], Awaitable[None]], error: Exception
    ) -> None:
        if not self._is_refusal(error):
            raise error
        _log.warning("The chat model refused the memory tools, so this turn goes without.")
        options = {k: v for k, v in (context.options or {}).items() if k not in ("tools", "tool_choice")}
        instructions = (options.pop("instructions", None) or "").replace(self._tools.instructions, "").strip()
        context.options = options | ({"instructions": instructions} if instructions else {})
        await call_next()

    def _is_refusal(self, error: Exception) -> bool:
        """Each client has its own exceptions, and the framework wraps some, so this goes by the reply."""
        cause = error if hasattr(error, "status_code") else error.__cause__ or error
        status = getattr(cause, "status_code", None)
        # OpenRouter refuses with a 404, and llama.cpp with a 500, which only its words tell from an outage.
        return status in (None, 400, 404, 422, 500) and bool(self._REFUSAL.search(str(cause)))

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
