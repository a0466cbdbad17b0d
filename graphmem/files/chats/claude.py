"""Claude's `conversations.json`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphmem.files.chats.turns import Turn, thread_name
from graphmem.talk.exchanges import spoken

_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}


def is_conversation(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("chat_messages"), list) and "uuid" in value


def turns(conversation: dict[str, Any]) -> Iterator[Turn]:
    thread = thread_name(conversation.get("name"), conversation["uuid"])
    for message in conversation["chat_messages"]:
        role = _ROLES.get(message["sender"], "")
        # `text` has the reasoning too, and a placeholder for each tool call.
        text = spoken(message.get("content") or message.get("text")) if role else ""
        yield Turn(text, role, message.get("created_at") or conversation.get("created_at"), thread)
