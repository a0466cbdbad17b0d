"""Slack's export: a folder for each channel, with a file for each day, and `users.json` beside those."""

from __future__ import annotations

import functools
import html
import re
from collections.abc import Iterator, Mapping
from json import loads
from typing import Any

from graphmem.errors import InvalidInputError
from graphmem.files.chats.turns import Turn
from graphmem.files.decoding import decode
from graphmem.files.json_stream import JsonStream
from graphmem.files.limits import MAX_BYTES

# Other subtypes say who joined, left, pinned or renamed something.
_SAID = (None, "bot_message", "file_share", "thread_broadcast", "me_message", "file_comment")
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


def read(json: JsonStream) -> Iterator[Turn]:
    folder: Any = json.where.parent
    messages, channel = list(json.items()), folder.name
    names = {m["user"]: _name(m["user_profile"]) for m in messages if m.get("user_profile") and m.get("user")}
    for listed in ("users.json", "org_users.json"):
        if (path := folder.parent / listed).is_file():
            with path.open("rb") as file:
                names |= _users(file.read(MAX_BYTES))
    for message in messages:
        user = message.get("user") or ""
        speaker = (
            names.get(user)
            or message.get("username")
            or (message.get("bot_profile") or {}).get("name")
            or user
        )
        text = _plain(message.get("text") or "", names) if message.get("subtype") in _SAID else ""
        thread = " ".join(
            filter(None, [f"#{channel}", message.get("thread_ts") and _clock(message["thread_ts"])])
        )
        yield Turn(text, speaker, message.get("ts"), thread, among_people=True)


def _clock(ts: str) -> str:
    """A thread's id, which as ten digits could be redacted as a phone number."""
    return "thread-" + format(round(float(ts) * 1e6), "x").translate(
        str.maketrans("0123456789", "ghijklmnop")
    )


def _name(profile: Mapping[str, Any]) -> str:
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


@functools.lru_cache(maxsize=1)
def _users(data: bytes) -> dict[str, str]:
    try:
        return {user["id"]: _name({**user, **(user.get("profile") or {})}) for user in loads(decode(data)[0])}
    except (ValueError, TypeError, KeyError):
        raise InvalidInputError(
            "Its export's users.json is damaged, so its authors are unknown. Export again."
        ) from None


def _plain(text: str, names: Mapping[str, str]) -> str:
    def spelled(match: re.Match[str]) -> str:
        mark, target, label = match.groups("")
        if mark:
            return ("#" if mark == "#" else "@") + (names.get(target) or label.lstrip("@") or target)
        return f"{label} ({target})" if label and label not in target else target.removeprefix("mailto:")

    return re.sub("&(?:amp|lt|gt);", lambda found: html.unescape(found[0]), _MARKUP.sub(spelled, text))
