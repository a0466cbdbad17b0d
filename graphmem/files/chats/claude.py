"""Claude's export: `conversations.json`, where edits and retries branch, and `memories.json`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphmem.files.chats.turns import Turn, notes, thread_name
from graphmem.files.json_stream import JsonStream
from graphmem.files.values import Piece, Place
from graphmem.talk.exchanges import spoken

_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}


def read(json: JsonStream) -> Iterator[Turn]:
    for conversation in json.items():
        thread = thread_name(conversation.get("name"), conversation["uuid"])
        for message in _current_branch(conversation["chat_messages"], conversation):
            role = _ROLES.get(message["sender"], "")
            # `text` has the reasoning too, and a placeholder for each tool call.
            text = spoken(message.get("content") or message.get("text")) if role else ""
            yield Turn(text, role, message.get("created_at") or conversation.get("created_at"), thread)


def _current_branch(messages: list[dict[str, Any]], conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """It ends in the latest message. One whose parent is not given, as in older exports, follows the last."""
    if not any(message.get("parent_message_uuid") for message in messages):
        return messages
    messages = sorted(messages, key=lambda message: message.get("created_at") or "")
    places = {message["uuid"]: place for place, message in enumerate(messages)}
    root = next((p for m in messages if (p := m.get("parent_message_uuid")) not in places), None)
    place, branch = places.get(conversation.get("current_leaf_message_uuid"), len(messages) - 1), {}
    while place >= 0 and place not in branch:
        branch[place] = messages[place]
        parent = messages[place].get("parent_message_uuid", ...)
        place = -1 if parent == root else places.get(parent, place - 1)
    return list(reversed(branch.values()))


def read_memories(json: JsonStream) -> Iterator[Piece]:
    for account in json.items():
        texts = [account["conversations_memory"], *dict(account.get("project_memories") or {}).values()]
        texts += (file["content"] for file in account.get("memory_files") or ())
        for number, text in enumerate(texts, 1):
            yield from notes("", spoken(text), Place(number, "item"))
