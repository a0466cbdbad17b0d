"""A channel as DiscordChatExporter writes it, in JSON or as a page."""

from __future__ import annotations

from collections.abc import Iterator

from lxml.html import HtmlElement

from graphmem.files.chats.turns import Turn, thread_name
from graphmem.files.html import visible_text
from graphmem.files.json_stream import JsonStream

# The other kinds say who joined, called or pinned. Those with no name are replies to commands, and the like.
_SAID = ("Default", "Reply", "20", "21", "23")
_EPOCH = 1_420_070_400_000


def read(json: JsonStream) -> Iterator[Turn]:
    for head, message in json.messages("", "channel.name"):
        text, author = message["content"] if message["type"] in _SAID else "", message["author"]
        thread = thread_name(f"#{head.get('channel.name')}", str(head.get("channel.id"))[-5:])
        speaker = author.get("nickname") or author["name"]
        yield Turn(text, speaker, message["timestamp"], thread, among_people=True)


def read_page(page: HtmlElement) -> Iterator[Turn]:
    """Only the first message of a group has a name. An id holds its time, which the page shows rounded."""
    thread, speaker = (page.findtext(".//title") or "").strip(), ""
    for message in page.find_class("chatlog__message-container"):
        speaker = next(map(visible_text, message.find_class("chatlog__author")), speaker)
        bodies = (
            each
            for c in message.find_class("chatlog__content")
            for each in c.find_class("chatlog__markdown-preserve")
        )
        at = (int(message.get("data-message-id", "")) >> 22) + _EPOCH
        yield Turn(
            "\n".join(visible_text(body, keep_lines=True) for body in bodies),
            speaker,
            at,
            thread,
            among_people=True,
        )
