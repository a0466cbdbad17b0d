"""Letta's agent files: the memory blocks, and what was said."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphmem.files.chats.turns import Turn, notes
from graphmem.files.json_stream import JsonStream
from graphmem.files.values import Piece, Place
from graphmem.ledger.inputs import as_json
from graphmem.talk.exchanges import spoken


def read(json: JsonStream) -> Iterator[Turn | Piece]:
    for file in json.items():
        agents = file.get("agents") or [file]  # The first format has one agent, with its blocks inside.
        inside = (each.get("core_memory") or each.get("memory_blocks") or () for each in agents)
        blocks = [*(file.get("blocks") or ()), *(block for own in inside for block in own)]
        for number, block in enumerate(blocks, 1):
            # In the other blocks, "I" is the agent.
            speaker = None if block["label"] == "human" else "assistant"
            yield from notes(block["label"], block.get("value") or "", Place(number, "block"), speaker)
        for agent in agents:
            for message in agent.get("messages") or ():
                thread = agent.get("name") or "Letta"
                yield Turn(_said(message, agent), message["role"], message.get("created_at"), thread)


def _said(message: dict[str, Any], agent: dict[str, Any]) -> str:
    text, calls = (
        spoken(message.get("content")),
        [call["function"] for call in message.get("tool_calls") or ()],
    )
    if message["role"] == "user":  # Logins and heartbeats are in the user's role too, as JSON.
        packed = as_json(text)
        is_packed = (
            isinstance(packed, dict)
            and "type" in packed
            and not packed.keys().isdisjoint(("time", "message"))
        )
        return spoken(packed["message"] if packed["type"] == "user_message" else "") if is_packed else text
    if message["role"] != "assistant":
        return ""
    # Earlier kinds of agent think in their text, and speak through a tool.
    sent = [as_json(call["arguments"]) or {} for call in calls if call["name"] == "send_message"]
    is_thought = calls and agent.get("agent_type") != "letta_v1_agent"
    return spoken([each.get("message") for each in sent]) or ("" if is_thought else text)
