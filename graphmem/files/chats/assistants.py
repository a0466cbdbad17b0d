"""The exports of ChatGPT, Claude and Letta. In the first two, edits and retries make a chat a tree."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from graphmem.files.chats.turns import Turn, thread_name
from graphmem.files.documents.blocks import Block, to_pieces
from graphmem.files.documents.markdown import markdown_blocks
from graphmem.files.json_parsing import JsonStream
from graphmem.files.values import Piece, Place
from graphmem.ledger.inputs import as_json
from graphmem.talk.exchanges import as_said, spoken

# ChatGPT marks citations with characters of Unicode's private area or, in older chats, with these brackets.
_CITATION = re.compile(
    " ?\ue200(?!entity)[^\ue201]{0,2000}\ue201| ?【[^】]{0,40}†[^】]{0,200}】|[\ue203\ue204\ue206]"
)
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue201]{0,500}\ue201')
_CLAUDE_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}


def chatgpt(json: JsonStream) -> Iterator[Turn]:
    for chat in json.items():
        at, nodes, leaf = chat.get("create_time"), chat["mapping"], chat.get("current_node")
        thread = thread_name(chat.get("title"), chat.get("conversation_id") or chat.get("id") or at)
        if leaf not in nodes:
            times = {id: (node.get("message") or {}).get("create_time") or 0 for id, node in nodes.items()}
            leaf = max(reversed(times), key=times.__getitem__, default=None)
        branch = _branch({id: node.get("parent") for id, node in nodes.items()}, leaf)
        for message in filter(None, (nodes[id].get("message") for id in branch)):
            role, at = message["author"]["role"], message.get("create_time") or at
            is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
            is_tool_call = message.get("recipient") not in (None, "all")
            is_said = role in ("user", "assistant") and not is_tool_call and not is_hidden
            text = spoken(message.get("content")) if is_said else ""
            yield Turn(_CITATION.sub("", _ENTITY.sub(r"\1", text)), role, at, thread)


def claude(json: JsonStream) -> Iterator[Turn]:
    for chat in json.items():
        thread = thread_name(chat.get("name"), chat["uuid"])
        for message in _claude_branch(chat["chat_messages"], chat.get("current_leaf_message_uuid")):
            role = _CLAUDE_ROLES.get(message["sender"], "")
            # `text` has the reasoning too, and a placeholder for each tool call.
            text = spoken(message.get("content") or message.get("text")) if role else ""
            yield Turn(text, role, message.get("created_at") or chat.get("created_at"), thread)


def _claude_branch(messages: list[dict[str, Any]], leaf: str | None) -> list[dict[str, Any]]:
    """By default it ends in the latest message. One with no known parent follows the one before it."""
    if not any(message.get("parent_message_uuid") for message in messages):
        return messages
    messages = sorted(messages, key=lambda message: message.get("created_at") or "")
    places = {message["uuid"]: place for place, message in enumerate(messages)}
    root = next((p for m in messages if (p := m.get("parent_message_uuid")) not in places), None)
    named = enumerate(message.get("parent_message_uuid", ...) for message in messages)
    parents = {place: None if parent == root else places.get(parent, place - 1) for place, parent in named}
    return [messages[place] for place in _branch(parents, places.get(leaf, len(messages) - 1))]


def _branch(parents: Mapping[Any, Any], leaf: Any) -> list[Any]:
    """The path from the root to a leaf."""
    path: dict[Any, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf], leaf = None, parents[leaf]
    return list(reversed(path))


def claude_memories(json: JsonStream) -> Iterator[Piece]:
    for account in json.items():
        texts = [account["conversations_memory"], *dict(account.get("project_memories") or {}).values()]
        texts += (file["content"] for file in account.get("memory_files") or ())
        for number, text in enumerate(texts, 1):
            yield from _notes("", spoken(text), Place(number, "item"), "assistant")


def letta(json: JsonStream) -> Iterator[Turn | Piece]:
    for file in json.items():
        agents = file.get("agents") or [file]  # The first format has one agent, with its blocks inside.
        inside = (each.get("core_memory") or each.get("memory_blocks") or () for each in agents)
        blocks = [*(file.get("blocks") or ()), *(block for own in inside for block in own)]
        for number, block in enumerate(blocks, 1):
            # In the other blocks, "I" is the agent.
            speaker = None if block["label"] == "human" else "assistant"
            yield from _notes(block["label"], block.get("value") or "", Place(number, "block"), speaker)
        for agent in agents:
            thread = agent.get("name") or "Letta"
            for message in agent.get("messages") or ():
                yield Turn(_letta_text(message, agent), message["role"], message.get("created_at"), thread)


def _letta_text(message: dict[str, Any], agent: dict[str, Any]) -> str:
    text = spoken(message.get("content"))
    if message["role"] == "user":
        match packed := as_json(text):  # Logins and heartbeats are in the user's role too, as JSON.
            case {"type": kind} if "time" in packed or "message" in packed:
                return spoken(packed["message"]) if kind == "user_message" else ""
        return text
    if message["role"] != "assistant":
        return ""
    # Earlier kinds of agent think in their text, and speak through a tool.
    calls = [call["function"] for call in message.get("tool_calls") or ()]
    sent = [as_json(call["arguments"]) or {} for call in calls if call["name"] == "send_message"]
    is_thought = calls and agent.get("agent_type") != "letta_v1_agent"
    return spoken([each.get("message") for each in sent]) or ("" if is_thought else text)


def _notes(title: str, text: str, place: Place, speaker: str | None) -> Iterator[Piece]:
    """What an assistant has written down for itself."""
    if blocks := list(markdown_blocks(as_said(text, ""))):
        for piece in to_pieces([Block("heading", as_said(title, ""), place, -1), *blocks]):
            yield Piece({**piece.row, "speaker": speaker}, place)
