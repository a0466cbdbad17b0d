"""Telegram Desktop's export of one chat or of all, as `result.json` or as pages."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from lxml.html import HtmlElement

from graphmem.files.chats.turns import Turn, thread_name
from graphmem.files.html import visible_text
from graphmem.files.json_stream import JsonStream


def read(json: JsonStream, paths: tuple[str, ...] = ("",)) -> Iterator[Turn]:
    for chat, message in (each for path in paths for each in json.messages(path, "name")):
        text = message.get("text") or "" if message["type"] == "message" else ""
        text = text if isinstance(text, str) else "".join(map(_plain, text))
        speaker = message.get("forwarded_from", message.get("from"))
        # A whole id could be redacted as a phone number.
        thread = thread_name(chat.get("name") or chat.get("type"), str(chat.get("id"))[-5:])
        yield Turn(text, speaker, text and _time(message), thread, among_people=True)


def read_account(json: JsonStream) -> Iterator[Turn]:
    return read(json, ("chats.list.item", "left_chats.list.item"))


def _plain(part: Any) -> str:
    if isinstance(part, str):
        return part
    if part["type"] == "blockquote":
        return "> " + str(part["text"]).replace("\n", "\n> ")
    return f"{part['text']} ({part['href']})" if part.get("href") else str(part["text"])


def _time(message: dict[str, Any]) -> object:
    """`date` is on the exporting computer's clock, so the two together give its zone."""
    if "date_unixtime" not in message:
        return message["date"]
    moment = datetime.fromtimestamp(int(message["date_unixtime"]), UTC)
    ahead = datetime.fromisoformat(message["date"]).replace(tzinfo=UTC) - moment
    is_zone = abs(ahead) <= timedelta(hours=14) and not ahead % timedelta(minutes=15)
    return moment.astimezone(timezone(ahead)) if is_zone else moment


def read_page(page: HtmlElement) -> Iterator[Turn]:
    """A name is left out where it is the same as before."""
    thread, sender, author = "".join(map(visible_text, page.find_class("page_header"))), "", ""
    for message in page.find_class("message"):
        if not (bodies := message.find_class("body")) or "default" not in message.classes:
            continue
        sender = _name(bodies[0]) or sender
        forwarded = [body for body in bodies if "forwarded" in body.classes]
        author = (_name(forwarded[0]) or author) if forwarded else ""
        text = "\n".join(map(visible_text, (forwarded or bodies)[0].findall("div[@class='text']")))
        at = message.find_class("date")[0].get("title")
        yield Turn(text, author if forwarded else sender, at, thread, among_people=True)


def _name(body: HtmlElement) -> str:
    return (body.findtext("div[@class='from_name']") or "").strip()
