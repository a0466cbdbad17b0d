"""Opens the user's latest message with stored text, for the model alone: no history keeps it.

So roles alternate, as some chat templates demand, and stored text gains no instruction's authority.
"""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from agent_framework import ChatContext, ChatMiddleware, ChatMiddlewareLayer, Message, SessionContext

_TYPED = ("text", "data", "uri", "hosted_file")
_SENT = "sent"


class Preface(ChatMiddleware):
    """`state` is a provider's, in its session. `refresh` gives the text anew for each later model call."""

    def __init__(
        self, text: str, state: dict[str, Any], refresh: Callable[[], Awaitable[str]] | None = None
    ) -> None:
        self._text, self._state, self._refresh = text, state, refresh
        self._is_first_call = True

    def add_to(self, agent: Any, context: SessionContext, source_id: str) -> None:
        if isinstance(getattr(agent, "client", None), ChatMiddlewareLayer):
            context.extend_middleware(source_id, self)
            return
        # This client runs no middleware. The agent asks for its prompt in this way, and a history does not.
        plain = context.get_messages

        def get_messages(**which: Any) -> list[Message]:
            is_prompt = which == {"include_input": True} and self._text
            return _prefaced(plain(**which), self._text) if is_prompt else plain(**which)

        context.get_messages = get_messages  # type: ignore[method-assign]

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        if self._refresh and not self._is_first_call:
            self._text = await self._refresh()
        self._is_first_call = False
        given, digest = context.messages, hashlib.sha256(self._text.encode()).hexdigest()[:16]
        # A service that keeps the conversation is not sent the same text again, nor any amid tool calls.
        is_kept = (context.options or {}).get("conversation_id")
        if not self._text or (is_kept and (self._state.get(_SENT) == digest or _latest(given) is None)):
            return await call_next()
        context.messages = _prefaced(given, self._text)
        try:
            await call_next()
            self._state[_SENT] = digest
        finally:  # A history that is stored for each call takes the messages from here.
            context.messages = given


def _latest(messages: Sequence[Message]) -> int | None:
    """The place of the last message that the user wrote, as against an approval."""
    typed = (
        n for n, m in enumerate(messages) if m.role == "user" and any(p.type in _TYPED for p in m.contents)
    )
    return max(typed, default=None)


def _prefaced(given: Sequence[Message], text: str) -> list[Message]:
    messages = list(given)
    if (place := _latest(messages)) is None:
        messages.insert(sum(m.role == "system" for m in messages[:1]), Message("user", [text]))
        return messages
    message = messages[place] = copy.copy(messages[place])
    # A client may send each part as a message of its own.
    first, *rest = sorted(message.contents, key=lambda part: part.type != "text")
    opening: list[Any] = [f"{text}\n\n{first.text}"] if first.type == "text" else [text, first]
    message.contents = [*Message("user", opening).contents, *rest]
    return messages
