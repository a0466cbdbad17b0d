"""The exports of Slack and Telegram Desktop, and of Discord as DiscordChatExporter writes them."""

from __future__ import annotations

import functools
import html
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta, timezone
from json import loads
from typing import Any

from lxml.html import HtmlElement

from graphmem.errors import InvalidInputError
from graphmem.files.chats.turns import Turn, thread_name
from graphmem.files.decoding import decode
from graphmem.files.documents.html import visible_text
from graphmem.files.json_parsing import JsonStream
from graphmem.files.limits import MAX_BYTES

_post = functools.partial(Turn, among_people=True)
# Other types say who joined, left, called, pinned or renamed. Discord's numbers are replies to commands.
_SLACK_SAID = (None, "bot_message", "file_share", "thread_broadcast", "me_message", "file_comment")
_DISCORD_SAID = ("Default", "Reply", "20", "21", "23")
_DISCORD_EPOCH = 1_420_070_400_000
_SLACK_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
# A long run of digits could be redacted as a phone number. So ids are shortened, or spelled in letters.
_SHORT_ID = slice(-5, None)
_LETTERS = str.maketrans("0123456789", "ghijklmnop")


def slack(json: JsonStream) -> Iterator[Turn]:
    """One day of a channel. Its folder has the channel's name, and `users.json` is beside that."""
    folder: Any = json.where.parent
    messages = list(json.items())
    names = {m["user"]: _name(m["user_profile"]) for m in messages if m.get("user_profile") and m.get("user")}
    for listed in ("users.json", "org_users.json"):
        if (path := folder.parent / listed).is_file():
            with path.open("rb") as file:
                names |= _slack_users(file.read(MAX_BYTES))
    for message in messages:
        user, thread = message.get("user") or "", f"#{folder.name}"
        bot = message.get("username") or (message.get("bot_profile") or {}).get("name")
        text = _slack_text(message.get("text") or "", names) if message.get("subtype") in _SLACK_SAID else ""
        if started := message.get("thread_ts"):
            thread += " thread-" + f"{round(float(started) * 1e6):x}".translate(_LETTERS)
        yield _post(text, names.get(user) or bot or user, message.get("ts"), thread)


def _name(profile: Mapping[str, Any]) -> str:
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


@functools.lru_cache(maxsize=1)
def _slack_users(data: bytes) -> dict[str, str]:
    try:
        return {user["id"]: _name({**user, **(user.get("profile") or {})}) for user in loads(decode(data)[0])}
    except (ValueError, TypeError, KeyError):
        raise InvalidInputError(
            "Its export's users.json is damaged, so its authors are unknown. Export again."
        ) from None


def _slack_text(text: str, names: Mapping[str, str]) -> str:
    def spelled(match: re.Match[str]) -> str:
        mark, target, label = match.groups("")
        if mark:
            return ("#" if mark == "#" else "@") + (names.get(target) or label.lstrip("@") or target)
        return f"{label} ({target})" if label and label not in target else target.removeprefix("mailto:")

    return re.sub("&(?:amp|lt|gt);", lambda found: html.unescape(found[0]), _SLACK_MARKUP.sub(spelled, text))


def telegram(json: JsonStream, path: str = "") -> Iterator[Turn]:
    for chat, message in json.messages(path, "name"):
        text = _telegram_text(message.get("text") or "") if message["type"] == "message" else ""
        speaker = message.get("forwarded_from", message.get("from"))
        thread = thread_name(chat.get("name") or chat.get("type"), str(chat.get("id"))[_SHORT_ID])
        yield _post(text, speaker, text and _telegram_time(message), thread)


def telegram_account(json: JsonStream) -> Iterator[Turn]:
    yield from telegram(json, "chats.list.item")
    yield from telegram(json, "left_chats.list.item")


def _telegram_text(part: Any) -> str:
    if not isinstance(part, dict):
        return part if isinstance(part, str) else "".join(map(_telegram_text, part))
    if part["type"] == "blockquote":
        return "> " + str(part["text"]).replace("\n", "\n> ")
    return f"{part['text']} ({part['href']})" if part.get("href") else str(part["text"])


def _telegram_time(message: dict[str, Any]) -> object:
    """`date` is on the exporting computer's clock, so the two together give its zone."""
    if "date_unixtime" not in message:
        return message["date"]
    moment = datetime.fromtimestamp(int(message["date_unixtime"]), UTC)
    ahead = datetime.fromisoformat(message["date"]).replace(tzinfo=UTC) - moment
    is_zone = abs(ahead) <= timedelta(hours=14) and not ahead % timedelta(minutes=15)
    return moment.astimezone(timezone(ahead)) if is_zone else moment


def telegram_page(page: HtmlElement) -> Iterator[Turn]:
    """The page leaves out a name that is the same as before."""

    def name_in(body: HtmlElement) -> str:
        return (body.findtext("div[@class='from_name']") or "").strip()

    thread, sender, author = "".join(map(visible_text, page.find_class("page_header"))), "", ""
    for message in page.find_class("message"):
        if not (bodies := message.find_class("body")) or "default" not in message.classes:
            continue
        sender = name_in(bodies[0]) or sender
        forwarded = [body for body in bodies if "forwarded" in body.classes]
        author = (name_in(forwarded[0]) or author) if forwarded else ""
        text = "\n".join(map(visible_text, (forwarded or bodies)[0].findall("div[@class='text']")))
        yield _post(text, author if forwarded else sender, message.find_class("date")[0].get("title"), thread)


def discord(json: JsonStream) -> Iterator[Turn]:
    for head, message in json.messages("", "channel.name"):
        text, author = message["content"] if message["type"] in _DISCORD_SAID else "", message["author"]
        thread = thread_name(f"#{head.get('channel.name')}", str(head.get("channel.id"))[_SHORT_ID])
        yield _post(text, author.get("nickname") or author["name"], message["timestamp"], thread)


def discord_page(page: HtmlElement) -> Iterator[Turn]:
    """Only the first message of a group has a name. An id holds its time, which the page shows rounded."""
    thread, speaker = (page.findtext(".//title") or "").strip(), ""
    for message in page.find_class("chatlog__message-container"):
        speaker = next(map(visible_text, message.find_class("chatlog__author")), speaker)
        contents = message.find_class("chatlog__content")
        bodies = [body for each in contents for body in each.find_class("chatlog__markdown-preserve")]
        for line_break in message.iter("br"):
            line_break.text = "\n"
        at = (int(message.get("data-message-id", "")) >> 22) + _DISCORD_EPOCH
        yield _post("\n".join(body.text_content() for body in bodies), speaker, at, thread)
