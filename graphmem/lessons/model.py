"""A chat client for lessons, which shows what an agent sends to its model."""

from __future__ import annotations

from collections.abc import Awaitable, Mapping, Sequence
from typing import Any

from agent_framework import BaseChatClient, ChatResponse, FunctionInvocationLayer, Message

from graphmem.errors import InvalidInputError
from graphmem.memory import GraphMemory
from graphmem.models import load_chat


class LessonModel(FunctionInvocationLayer, BaseChatClient):
    """Prints each prompt. The store's chat model, if it has one, then answers. It calls no tools."""

    def __init__(self, memory: GraphMemory) -> None:
        super().__init__()
        self._settings = memory.settings

    def _inner_get_response(
        self, *, messages: Sequence[Message], stream: bool, options: Mapping[str, Any], **_: Any
    ) -> Awaitable[ChatResponse]:
        if stream:
            raise InvalidInputError("The lessons' model does not stream. Leave out stream=True.")
        return self._answer(options.get("instructions") or "", messages)

    async def _answer(self, instructions: str, messages: Sequence[Message]) -> ChatResponse:
        transcript = "\n".join(f"[{message.role}] {message.text}" for message in messages)
        print(f"--- The model is sent ---\n[system] {instructions}\n{transcript}")
        if self._settings.llm == "none":
            print("--- No model is configured, so the reply is a placeholder ---\n")
            reply = "Noted."
        else:
            reply = await load_chat(self._settings).reply("answer", instructions, transcript)
            print(f"--- The model answers ---\n{reply}\n")
        return ChatResponse(messages=[Message("assistant", [reply])])
