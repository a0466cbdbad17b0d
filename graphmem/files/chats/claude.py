"""Claude's `conversations.json`, and Claude Code's session files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from graphmem.files.chats.turns import Turn, thread_name
from graphmem.files.values import Place
from graphmem.talk.exchanges import spoken

_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
# What Claude Code itself writes into the user's messages.
_INSERTED = re.compile(
    r"<((?:local-)?command-\w+|bash-\w+|ide_\w+|task-notification|user-prompt-submit-hook)>"
    r".*?(?:</\1>|\Z)|^\[Request interrupted by user[^\]]*\]$",
    re.DOTALL,
)
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")


def is_conversation(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("chat_messages"), list) and "uuid" in value


def turns(conversation: dict[str, Any]) -> Iterator[Turn]:
    thread = thread_name(conversation.get("name"), conversation["uuid"])
    for message in conversation["chat_messages"]:
        role = _ROLES.get(message["sender"], "")
        # `text` has the reasoning too, and a placeholder for each tool call.
        text = spoken(message.get("content") or message.get("text")) if role else ""
        yield Turn(text, role, message.get("created_at") or conversation.get("created_at"), thread)


def is_session_line(value: Any) -> bool:
    if not isinstance(value, dict) or "type" not in value:
        return False
    return {"sessionId", "parentUuid"} <= value.keys() or "leafUuid" in value or "isSnapshotUpdate" in value


def session_turn(line: dict[str, Any], place: Place) -> Turn:
    role, message = line.get("type"), line.get("message")
    if role not in ("user", "assistant") or not isinstance(message, dict) or any(map(line.get, _NOT_SAID)):
        return Turn("")
    text = "" if message.get("model") == "<synthetic>" else spoken(message.get("content"))
    return Turn(_INSERTED.sub("", text), role, line.get("timestamp"), str(line.get("sessionId") or ""), place)
