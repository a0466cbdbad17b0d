"""Tells which program wrote some JSON, and which files of its export are only bookkeeping."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from graphmem.errors import InvalidInputError
from graphmem.files.chats import chatgpt, claude, coding_agents, slack
from graphmem.files.chats.turns import Turn, contents_of
from graphmem.files.values import Contents, Place, Where

_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
_BESIDE_CONVERSATIONS = frozenset(
    f"{name}.json"
    for name in (
        *("user", "user_settings", "message_feedback", "model_comparisons", "shared_conversations"),
        *("export_manifest", "sora", "shopping", "tool_messages", "users", "projects", "manifest"),
    )
) | {"chat.html"}


def read_chats(values: Sequence[tuple[Any, Place]], where: Where | None) -> Contents | None:
    """None for JSON that is no program's history."""
    items = [item for value, _ in values for item in (value if isinstance(value, list) else [value])]
    names = {name for value, _ in values if isinstance(value, dict) for name in value}
    turns: Iterator[Turn]
    if any(map(chatgpt.is_conversation, items)):
        program, turns = "ChatGPT's export", (turn for item in items for turn in chatgpt.turns(item))
    elif any(map(claude.is_conversation, items)):
        program, turns = "Claude's export", (turn for item in items for turn in claude.turns(item))
    elif {"sessionId", "projectHash"} <= names:
        program, turns = "a Gemini CLI session", coding_agents.gemini_cli(values)
    elif {"sessionId", "parentUuid"} <= names or not names.isdisjoint(("leafUuid", "isSnapshotUpdate")):
        program, turns = "a Claude Code session", coding_agents.claude_code(values)
    elif "record_type" in names or ("payload" in names and values[0][0].get("type") == "session_meta"):
        program, turns = "a Codex session", coding_agents.codex(values)
    elif any(map(slack.is_message, items)):
        program, turns = "Slack's export", slack.turns(items, where)
    else:
        return None
    try:
        return contents_of(program, turns)
    except InvalidInputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise InvalidInputError(
            f"It looks like {program}, but part of it is not as that is written. Export again."
        ) from None


def is_bookkeeping(where: Where, beside: Collection[str]) -> bool:
    """`beside` has the names in the file's folder. Accounts, ratings and copies are not what anyone said."""
    name = where.name
    if "channels.json" in beside and not {"users.json", "org_users.json"}.isdisjoint(beside):
        return name.endswith(".json")
    if name in _BESIDE_CONVERSATIONS:
        return any(map(_CONVERSATIONS.fullmatch, beside))
    of_an_agent = where.parent.name == "subagents" and name.startswith("agent-")
    return name == "sessions-index.json" or where.parent.name == "tool-results" or of_an_agent
