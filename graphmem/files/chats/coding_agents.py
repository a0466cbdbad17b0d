"""The session files of Claude Code, Codex and Gemini CLI. Each is a log, in which turns can be taken back."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from graphmem.files.chats.turns import Turn
from graphmem.files.json_parsing import JsonStream
from graphmem.talk.exchanges import spoken

_TAG = r"<((?:local-)?command-\w+|bash-\w+|ide_\w+|[\w-]+-(?:notification|message|hook))(?: [^<>]*)?>"
# A tag that is left open within a line is a person's, as in "Make <error-message> red".
_BY_CLAUDE_CODE = re.compile(
    rf"{_TAG}.*?</\1>|(?<![^\n>]){_TAG}.*|^\[Request interrupted by user[^\]]*\]$",
    re.DOTALL,
)
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
# Codex and Gemini CLI send settings and files as parts of the user's message, each wrapped whole.
_WRAPPED = re.compile(r"\s*(?:# AGENTS\.md instructions|<(\w+)[^<>]*>.*</\1>\s*\Z|</?image\b)", re.DOTALL)
# People wrap prompts too, but in plain words, such as <task>.
_PERSONS_TAG = re.compile(r"\s*<(?!image|skill)[a-z]+[ >]")
_BY_GEMINI_CLI = re.compile(
    r"<hook_context>.*?(?:</hook_context>|\Z)|--- Content from referenced files ---.*", re.DOTALL
)
_EDITORS_CONTEXT = re.compile(r"\A\s*# .*?^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)


def typed(prompt: str) -> str:
    """A prompt as a hook gets it, less what any of the three programs has put in."""
    text = _BY_CLAUDE_CODE.sub("", _BY_GEMINI_CLI.sub("", prompt))
    return "" if _is_injected(text) else _EDITORS_CONTEXT.sub("", text)


def _is_injected(text: str) -> bool:
    return bool(_WRAPPED.match(text)) and not _PERSONS_TAG.match(text)


def claude_code(json: JsonStream) -> Iterator[Turn]:
    turns, queued = dict[object, Turn](), dict[str, Turn]()
    parents, prompts, taken_back, delivered = dict[object, object](), dict[object, object](), set(), []
    for line, place in json.lines():
        id, parent, role = line.get("uuid") or place, line.get("parentUuid"), line.get("type")
        message, attached = line.get("message") or {}, line.get("attachment") or {}
        parents[id], content = parent, None
        if attached.get("type") == "queued_command":  # Typed while the agent was at work.
            role, content, line = "user", attached.get("prompt"), line | attached
        elif role == "queue-operation":
            content = line.get("content")
        elif role in ("user", "assistant") and message.get("model") != "<synthetic>":
            content = message.get("content")
        text = _BY_CLAUDE_CODE.sub("", spoken(content)).strip()
        turn = Turn(text, role, line.get("timestamp"), str(line.get("sessionId") or ""), place)
        if line.get("operation") == "enqueue" and not text.startswith(("/", "!")):
            queued[text] = turn._replace(speaker="user")
        elif text and (role == "user" or line.get("operation") == "popAll"):
            delivered.append(text)
        is_human = (line.get("origin") or {}).get("kind", "human") == "human"
        is_prompt = is_human and line.get("commandMode", "prompt") == "prompt"
        if role not in ("user", "assistant") or not is_prompt or any(map(line.get, _NOT_TYPED)):
            continue
        turns[line.get("source_uuid") or id] = turn
        if text and parent and role == "user" and not attached:  # After a rewind, two prompts share a parent.
            taken_back |= {prompts.get(parent, id)} - {id}
            prompts[parent] = id
    for id, parent in parents.items():
        if parent in taken_back:
            taken_back.add(id)
    said = [turn._replace(text="") if id in taken_back else turn for id, turn in turns.items()]
    # Some releases write a queued prompt nowhere but in the queue's own log.
    said += (turn for text, turn in queued.items() if not any(text in each for each in delivered))
    yield from sorted(said, key=_line)


def codex(json: JsonStream) -> Iterator[Turn]:
    """A message is logged twice: as the event that was shown, and among the items sent to the model."""
    logs, thread, started = defaultdict[tuple[str, bool], list[Turn]](list), "", None
    for line, place in json.lines():
        item = line.get("payload") or line
        if not thread and "id" in item and (line.get("type") or "session_meta") == "session_meta":
            thread, started = str(item["id"]), item.get("timestamp")
            if isinstance(item.get("source"), dict) and "subagent" in item["source"]:
                return
        item = item["item"] if item.get("type") == "item_completed" else item
        kind = str(item.get("type")).replace("_", "").lower()
        role = {"usermessage": "user", "agentmessage": "assistant", "message": item.get("role")}.get(kind)
        is_event = kind != "message"
        if role in ("user", "assistant") and item.get("kind") in (None, "plain"):
            parts = _parts(item.get("message") or item.get("content"))
            text = "\n".join(p for p in parts if is_event or role != "user" or not _is_injected(p))
            text = _EDITORS_CONTEXT.sub("", text) if role == "user" else text
            if text:
                logs[role, is_event].append(Turn(text, role, line.get("timestamp") or started, thread, place))
        elif kind == "threadrolledback" and (count := item["num_turns"]):
            for first in (logs["user", True] or logs["user", False])[-count:][:1]:
                for log in logs.values():
                    log[:] = [turn for turn in log if _line(turn) < _line(first)]
    asked = logs["user", True] or logs["user", False]
    yield from sorted(asked + (logs["assistant", False] or logs["assistant", True]), key=_line)


def gemini_cli(json: JsonStream) -> Iterator[Turn]:
    """Earlier releases write one object with all messages. Later ones append a message again to change it."""
    turns, thread = dict[object, Turn](), ""
    for line, place in json.lines():
        if line.get("kind") == "subagent":
            return
        thread = thread or str(line.get("sessionId") or "")
        while line.get("$rewindTo") in turns:
            turns.popitem()
        for id in (line.get("$patch") or {}).get("removeIds") or ():
            turns.pop(id, None)
        listed = (line.get("$set") or line).get("messages")
        for message in listed or [line]:
            if role := {"user": "user", "gemini": "assistant"}.get(message.get("type")):
                parts = _parts(message.get("displayContent") or message.get("content"))
                text = "".join(part for part in parts if role != "user" or not _is_injected(part))
                text = _BY_GEMINI_CLI.sub("", text)
                turn = Turn(text, role, message.get("timestamp"), thread, None if listed else place)
                turns[message.get("id") or len(turns)] = turn
    yield from turns.values()


def _line(turn: Turn) -> int:
    return turn.place.number if turn.place else 0


def _parts(content: Any) -> list[str]:
    parts = content if isinstance(content, list) else [content]
    # Codex's events spell the type with a capital.
    texts = (p.get("text") if isinstance(p, dict) and p.get("type") == "Text" else p for p in parts)
    return list(filter(None, map(spoken, texts)))
