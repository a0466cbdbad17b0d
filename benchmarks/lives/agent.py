"""A real Agent Framework agent with graphmem's provider. Only the chat model is stood in for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from agent_framework import (
    Agent,
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    FunctionInvocationLayer,
    Message,
)

from graphmem import GraphMemory, Scope
from graphmem.agents import GraphMemoryContextProvider

_SITTING = 10  # Exchanges in one session.


class ScriptedClient(FunctionInvocationLayer, ChatMiddlewareLayer, BaseChatClient):
    """Answers with `reply`, and keeps in `heard` the instructions and messages of the latest call."""

    reply = "Noted."
    heard: Sequence[str] = ()

    async def _inner_get_response(
        self, *, messages: Sequence[Message], options: Mapping[str, Any], **_: Any
    ) -> ChatResponse:
        self.heard = [options.get("instructions") or "", *(message.text for message in messages)]
        return ChatResponse(messages=[Message("assistant", [self.reply])])


class _SavingOnly(GraphMemoryContextProvider):
    """Scripted replies need no recall."""

    async def before_run(self, **_: Any) -> None:
        pass


async def live(
    memory: GraphMemory, user: Scope, exchanges: Sequence[Sequence[str]], turn_by_turn: bool
) -> None:
    """Hold the whole conversation, and return when all of it can be found."""
    if user in await memory.scopes(private=True):  # From a run that was cut short.
        await memory.erase(user)
    client, provider = ScriptedClient(), GraphMemoryContextProvider if turn_by_turn else _SavingOnly
    agent = Agent(client, context_providers=[provider(memory, user=user, on_error=fail)])
    for start in range(0, len(exchanges), _SITTING):
        session = agent.create_session(session_id=f"sitting-{start // _SITTING}")
        for said, reply in exchanges[start : start + _SITTING]:
            client.reply = reply
            await agent.run(said, session=session)
    await memory.build(scope=user)


async def told(memory: GraphMemory, user: Scope, question: str, budget: int) -> str:
    """All the text that reaches the model in a new session, besides the question. Nothing is saved."""
    client = ScriptedClient()
    provider = GraphMemoryContextProvider(memory, user=user, save="none", max_tokens=budget, on_error=fail)
    await Agent(client, context_providers=[provider]).run(question)
    return "\n".join(filter(None, (text.removesuffix(question).strip() for text in client.heard)))


def fail(error: Exception) -> None:
    """A fault must stop the run, and not pass for poor recall."""
    raise error
