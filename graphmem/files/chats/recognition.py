"""Tells which program wrote a file, and what the other files of its export are."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path, PurePath
from typing import Literal, TypeVar

from graphmem.files.chats import assistants, coding_agents, gemini, messengers
from graphmem.files.chats.turns import Turn, history
from graphmem.files.documents.html import parse_page
from graphmem.files.json_parsing import JsonStream
from graphmem.files.values import Contents, Piece

P = TypeVar("P", bound=PurePath)
Extra = Literal["bookkeeping", "attachment"]
# A shape has patterns for lines of `JsonStream.outline`, all of which must match. Their dots are literal.
_SHAPES: dict[Callable[[JsonStream], Iterable[Turn | Piece]], tuple[str, ...]] = {
    assistants.chatgpt: ("ChatGPT's export", r".mapping .current_node|.mapping.[^=\n]+.message"),
    assistants.claude: ("Claude's export", ".chat_messages .uuid|.chat_messages.item.uuid"),
    assistants.claude_memories: ("Claude's memory", ".conversations_memory"),
    coding_agents.gemini_cli: ("a Gemini CLI session", ".sessionId .projectHash"),
    coding_agents.claude_code: (
        "a Claude Code session",
        ".type .sessionId .parentUuid|.type=queue-operation",
        ".type .leafUuid|.isSnapshotUpdate",
    ),
    coding_agents.codex: (
        "a Codex session",
        ".type=(session_meta|response_item|event_msg) .payload",
        ".record_type=state",
    ),
    gemini.read: ("Gemini's activity", r".header=[^\n]*Gemini[^\n]* .title .time"),
    messengers.slack: ("Slack's export", ".type=message .ts"),
    messengers.telegram: (
        "a Telegram chat",
        ".messages.item.(from|actor)_id .messages.item.type .messages.item.date",
    ),
    messengers.telegram_account: (
        "Telegram's export",
        ".(chats|contacts).about|.personal_information.user_id|.chats.list.item.messages.item.from_id",
    ),
    messengers.discord: ("a Discord channel", ".guild.id .channel.id .messages"),
    assistants.letta: (
        "a Letta agent",
        ".agents.item.(block_ids|llm_config|agent_type)|.core_memory.item.label",
    ),
}
_PAGES = {
    gemini.read_page: ("Gemini's activity", r"mdl-typography--title\W[^<]{0,60}Gemini"),
    messengers.telegram_page: ("a Telegram chat", '<div class="message default'),
    messengers.discord_page: ("a Discord channel", 'class="?chatlog__message-container'),
}
_ACCOUNT = (
    "users?|user_settings|message_feedback|model_comparisons|(shared|sectioned)_conversations|(export_)?manifest"
    "|sora|shopping|tool_messages|projects|conversation_asset_file_names|library.files|ads|login_history"
)
# The paths that mark an export's folder. Then, from that folder, its bookkeeping, and where attachments are.
_LAYOUTS = [
    ([r"/conversations(-\d+)?\.json"], rf"chat\.html|projects/[^/]*\.json|(.*/)?({_ACCOUNT})\.json", ".*"),
    ([r"/channels\.json", r"/(org_)?users\.json"], r"[^/]*\.json", ".*"),
    ([r"/(_chat|[^/]*WhatsApp[^/]*)\.txt"], "", "[^/]*"),
    ([r"/(result\.json|messages\.html)"], "", "(chats|files)/.*"),
    ([r"/export_results\.html"], r"export_results\.html|lists/.*", "chats/.*"),
    ([r"\.(json|html)_Files/[^/]*"], "", ".*"),
    ([r"(/Takeout/.*Gemini[^/]*/[^/]*|/My ?Activity\.\w+)"], "", ".*"),
    ([r"/[-0-9a-f]{36}\.jsonl"], "", "memory/.*"),
    ([r"/\.(claude|codex|gemini)/[^/]*"], r"[^/]*\.jsonl?", r".*\.json"),
]
_CHAT = re.compile(
    r"(conversations(-\d+)?|\d{4}-\d\d-\d\d)\.json|(_chat|.*WhatsApp.*)\.txt"
    r"|My ?Activity\.\w+|messages\d*\.html"
)
_BOOKKEEPING = re.compile(
    r"/(sessions-index\.json|archive_browser\.html|(subagents/(.*/)?agent-|tool-results/)[^/]*"
    r"|logseq/(bak|version-files)/.*)\Z"
)


def read_json(json: JsonStream, date_order: str | None) -> Iterator[Contents] | None:
    """None for JSON that is no program's history."""
    outline = json.outline()

    def parts(program: str, turns: Iterable[Turn | Piece]) -> Iterator[Contents]:
        yield from (replace(part, has_chat_ids=True) for part in history(program, turns, date_order))
        if lines := json.damaged:
            remark = f"Left out {len(lines):,} lines that are not valid JSON, the first at line {lines[0]}."
            yield Contents(remarks=(remark,), is_history=True)

    for read, (program, *shapes) in _SHAPES.items():
        for shape in shapes:
            if all(re.search(f"(?m)^(?:{line})$", outline) for line in shape.replace(".", r"\.").split()):
                return parts(program, read(json))
    return None


def read_page(text: str, date_order: str | None) -> Iterator[Contents] | None:
    for read, (program, sign) in _PAGES.items():
        if re.search(sign, text):
            return history(program, read(parse_page(text)), date_order)
    return None


def _is_note_about_whatsapp(path: PurePath) -> bool:
    """A note such as "WhatsApp tips.txt" does not open with a date."""
    if not (isinstance(path, Path) and path.suffix == ".txt" and "WhatsApp" in path.name and path.is_file()):
        return False
    with suppress(OSError), path.open(encoding="utf-8", errors="ignore") as file:  # Reading it reports that.
        return not re.match(r"\W*\d", file.read(20))
    return False


def extras(paths: Collection[P]) -> dict[P, Extra]:
    """The files that came with a chat's export: attachments, and bookkeeping such as accounts and ratings."""
    beside = defaultdict(list)
    for path in filterfalse(_is_note_about_whatsapp, paths):
        beside[path.parent].append(f"/{path.as_posix()}")
    layouts = {
        folder: [
            rest
            for marks, *rest in _LAYOUTS
            if all(any(re.search(rf"{mark}\Z", name) for name in names) for mark in marks)
        ]
        for folder, names in beside.items()
    }
    found: dict[P, Extra] = {}
    for path in paths:
        for folder in path.parents:
            for bookkeeping, attachments in layouts.get(folder, ()):
                if re.fullmatch(bookkeeping, below := path.relative_to(folder).as_posix()):
                    found[path] = "bookkeeping"
                elif re.fullmatch(attachments, below) and not _CHAT.fullmatch(path.name):
                    found.setdefault(path, "attachment")
        if _BOOKKEEPING.search(f"/{path.as_posix()}"):
            found[path] = "bookkeeping"
    return found
