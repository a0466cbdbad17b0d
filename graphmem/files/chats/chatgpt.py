"""ChatGPT's `conversations.json`. A conversation is a tree, since edits and retries branch."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from graphmem.files.chats.turns import Turn, thread_name
from graphmem.files.json_stream import JsonStream
from graphmem.talk.exchanges import spoken

# Citations are marked with characters of Unicode's private area or, in older chats, with these brackets.
_CITATION = re.compile(
    " ?\ue200(?!entity)[^\ue201]{0,2000}\ue201| ?【[^】]{0,40}†[^】]{0,200}】|[\ue203\ue204\ue206]"
)
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue201]{0,500}\ue201')


def read(json: JsonStream) -> Iterator[Turn]:
    for conversation in json.items():
        yield from _turns(conversation)


def _turns(conversation: dict[str, Any]) -> Iterator[Turn]:
    id = conversation.get("conversation_id") or conversation.get("id") or conversation.get("create_time")
    thread, at = thread_name(conversation.get("title"), id), conversation.get("create_time")
    for message in filter(None, (node.get("message") for node in _current_branch(conversation))):
        role, at = message["author"]["role"], message.get("create_time") or at
        is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        # An assistant's call to a tool is a message to that tool.
        is_said = (
            role in ("user", "assistant") and message.get("recipient") in (None, "all") and not is_hidden
        )
        text = spoken(message.get("content")) if is_said else ""
        yield Turn(_CITATION.sub("", _ENTITY.sub(r"\1", text)), role, at, thread)


def _current_branch(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    nodes = conversation["mapping"]
    id: Any = conversation.get("current_node")
    if id not in nodes:
        id = max(
            reversed(nodes),
            key=lambda id: (nodes[id].get("message") or {}).get("create_time") or 0,
            default=None,
        )
    branch: dict[str, dict[str, Any]] = {}
    while id in nodes and id not in branch:
        branch[id], id = nodes[id], nodes[id].get("parent")
    return list(reversed(branch.values()))
